package main

import (
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/migrations/testdata/release1/app"
)

// after records what release 1 would have done with no upgrade.
func after(pool *pgxpool.Pool, unsubscribeURL string) {
	d := newDriver(must(app.New(pool)))
	var steps []app.Step
	step := func(name string, offset time.Duration, calls func()) {
		s := app.Step{Name: name, At: crash.Add(offset), Drain: offset > 0}
		if check(d.SetClock(ctx, s.At)); s.Drain {
			check(d.Drain(ctx))
		}
		calls()
		s.Sent, s.Calls, *d.calls = d.TakeSent(), *d.calls, nil
		steps = append(steps, s)
	}

	step("everything reads as it did", 0, d.readAll)
	step("interrupted work and retries go out", 2*time.Minute, func() {
		// These come first, so that their ids do not depend on what else takes numbers from the sequence.
		again := event("task", "followed again", "leaver", "no-email", "no-inbox", "daily", "quiet")
		again.SourceID = "followed"
		d.log(again, event("digest", "digest 3", "cleo"), event("alert", "second alert", "cleo"))
		d.call("", "logNotificationEvent", event("news", "unseen", "bob", "cleo")) // a duplicate
		d.call("", strings.TrimPrefix(unsubscribeURL, app.BaseURL), nil)
		d.cancel("cancelled later")
		d.retract("retracted later", "")
	})
	step("old choices, digests and throttles hold for new events", 3*time.Minute, func() {})
	step("a delay ends", 25*time.Minute, func() {})
	step("reminders, digests, snoozes and pauses fall due", 2*time.Hour, func() {})
	step("a daily digest goes out", day, func() { d.call("", "replayNotificationFailures", contract.ReplayInput{Channel: "email"}) })
	step("a replayed message goes out", day+time.Minute, d.readAll)
	step("nothing goes out again", 2*day, func() {})
	check(json.NewEncoder(os.Stdout).Encode(steps))
}

func (d driver) readAll() {
	users := strings.Fields("bob cleo leaver outsider no-email no-inbox daily quiet paused follower muter hanging")
	for _, user := range append(users, member(0), member(399), member(400), member(crowd-1)) {
		for _, state := range []contract.InboxState{contract.StateAll, contract.StateArchived, contract.StateSnoozed} {
			d.list(user, contract.ListNotificationsInput{State: state, Locale: "de"})
		}
		for _, command := range []string{"countNotifications", "getNotificationPreferences", "listNotificationSubscriptions"} {
			d.call(user, command, contract.Empty{})
		}
	}
	d.call("bob", "listNotificationGroups", contract.Empty{})
	first := d.list("bob", contract.ListNotificationsInput{Page: contract.Page{Limit: 2}})
	d.list("bob", contract.ListNotificationsInput{Page: contract.Page{Cursor: first.NextCursor}})
	d.in("globex").list("bob", contract.ListNotificationsInput{})
	d.call("", "listNotificationEvents", contract.ListEventsInput{EventType: "task", FailedDeliveries: true})
	d.call("", "listNotificationEvents", contract.ListEventsInput{Status: contract.EventFailed})

	all := decode[contract.EventList](d.call("", "listNotificationEvents", contract.ListEventsInput{Page: contract.Page{Limit: contract.MaxPageSize}}))
	for _, e := range all.Items {
		if !strings.HasPrefix(e.SourceID, "filler") {
			d.call("", "getNotificationEvent", contract.GetEventInput{ID: e.ID, Page: contract.Page{Limit: 10}})
		}
	}
}
