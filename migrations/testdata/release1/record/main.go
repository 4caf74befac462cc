// Command record drives release 1 for scripts/record-release-1.
//
//	record before    fills the database, and exits with work in flight, as a crash would
//	record after     goes on from there, and prints each step as JSON
//
// "before" prints an unsubscribe link, which "after" takes as its next argument.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/migrations"
	"github.com/belfry/belfry/migrations/testdata/release1/app"
)

var (
	ctx = context.Background()
	// crash is when "before" ends.
	crash = time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)
)

func main() {
	if migrations.Version != 1 {
		log.Fatal("this must be built against release 1")
	}
	pool := must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))
	if os.Args[1] == "before" {
		before(pool)
	} else {
		after(pool, os.Args[2])
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// driver makes calls in one tenant, and notes them.
type driver struct {
	*app.App
	tenant string
	calls  *[]app.Call
}

func newDriver(a *app.App) driver { return driver{a, "acme", new([]app.Call)} }

func (d driver) in(tenant string) driver { return driver{d.App, tenant, d.calls} }

func (d driver) call(user, command string, input any) json.RawMessage {
	c := app.Call{Tenant: d.tenant, User: user, Command: command, Input: must(json.Marshal(input))}
	c.Output = must(d.Do(ctx, c))
	*d.calls = append(*d.calls, c)
	return c.Output
}

func decode[T any](raw json.RawMessage) (v T) {
	check(json.Unmarshal(raw, &v))
	return v
}

// event is about a task that is named as its title, in project 7.
func event(eventType, title string, users ...string) contract.Envelope {
	payload := contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "ada", Name: "Ada"}, Parents: []contract.Source{{Type: "project", ID: "7"}}, Data: map[string]any{"title": title},
	}
	for _, id := range users {
		payload.Recipients = append(payload.Recipients, contract.Recipient{UserID: id})
	}
	return contract.Envelope{EventType: eventType, SourceType: "task", SourceID: title, Payload: must(json.Marshal(payload))}
}

func (d driver) log(events ...contract.Envelope) {
	d.call("", "logNotificationEvents", contract.LogEventsInput{Events: events})
}

func (d driver) cancel(task string) {
	d.call("", "cancelNotificationEvents", contract.CancelInput{SourceType: "task", SourceID: task})
}

func (d driver) retract(task, user string) {
	d.call("", "retractNotifications", contract.RetractInput{SourceType: "task", SourceID: task, UserID: user})
}

func (d driver) list(user string, in contract.ListNotificationsInput) contract.NotificationList {
	return decode[contract.NotificationList](d.call(user, "listNotifications", in))
}

// item returns the id of a user's item about a task.
func (d driver) item(user, task string) string {
	return d.list(user, contract.ListNotificationsInput{SourceType: "task", SourceID: task}).Items[0].ID
}

func (d driver) mark(user, task string, as contract.Mark) {
	d.call(user, "markNotifications", contract.MarkInput{IDs: []string{d.item(user, task)}, As: as})
}

// drainAt drains at a time that is relative to the crash.
func (d driver) drainAt(offset time.Duration) {
	check(d.SetClock(ctx, crash.Add(offset)))
	check(d.Drain(ctx))
}
