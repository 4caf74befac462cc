package belfry_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestEveryQueryExecModeGivesTheSameResults(t *testing.T) {
	t.Parallel()
	want := answersInMode(t, pgx.QueryExecModeCacheStatement)
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		t.Run(mode.String(), func(t *testing.T) {
			t.Parallel()
			testhost.Equal(t, answersInMode(t, mode), want)
		})
	}
}

// answersInMode runs every command, and then both executors, on a pool in one mode.
func answersInMode(t *testing.T, mode pgx.QueryExecMode) map[string]string {
	t.Helper()
	db := testdb.New(t)
	pool := testdb.Pool(t, db.URL, func(c *pgxpool.Config) { c.ConnConfig.DefaultQueryExecMode = mode })
	shared := testhost.On(t, db, pool, withScenes...)
	shared.Check(shared.Migrate(t.Context()))
	shared.SetTime(time.Date(2040, time.May, 1, 12, 0, 0, 0, time.UTC)) // well inside a bucket of the stats

	all := make(map[string]string)
	for _, c := range shared.Commands() {
		h := shared.For(t)
		result, code := inGo(asBob(h, c.Scope), h, c.Name, newScene(h).inputFor(t, c.Name))
		testhost.Equal(t, code, "")
		all[c.Name] = volatile.ReplaceAllString(result, "")
	}

	h := shared.For(t)
	const user, title = `o'brien \ "{NULL}", $1`, `'; -- \x00 😀`
	var batch contract.LogEventsInput
	for _, id := range []string{"1", "2", "NULL"} {
		batch.Events = append(batch.Events, testhost.Event(id, title, user, "opts out"))
	}
	testhost.Call(h, h.System(), h.LogNotificationEvents, batch)
	stop := h.Start()
	h.Eventually("the events are dispatched", func() bool { return len(h.Inbox(user)) == 3 })
	stop()
	h.RequireInbox(user, title, title, title)
	testhost.Call(h, h.As("opts out"), h.SetNotificationPreferences, contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "*", Channel: "email"}}})
	h.Advance(2 * time.Hour)
	h.Start()
	h.Eventually("the digest is sent, and the other is not", func() bool {
		r := h.Trace(h.Inbox(user)[0].EventID, "").Recipients
		return r[0].Deliveries[0].Status == contract.DeliverySent && r[1].Deliveries[0].Status == contract.DeliverySuppressed
	})
	testhost.Equal(t, h.Sent(), []string{user + "@example.com"})
	return all
}
