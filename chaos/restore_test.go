package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func hostOn(t *testing.T, postgres *rig.Postgres, changes ...func(*belfry.Config)) *testhost.Host {
	t.Helper()
	url := postgres.URL(postgres.Addr)
	h := testhost.On(t, testdb.DB{URL: url}, testdb.Pool(t, url), append(changes, withEmail, withDelayed(time.Hour))...)
	h.Check(h.Migrate(t.Context()))
	return h
}

// restore copies a database into a new cluster.
func restore(t *testing.T, from *rig.Postgres) *testhost.Host {
	t.Helper()
	to, dump := newPostgres(t), filepath.Join(from.Dir, "dump")
	must(t, from.Tool("pg_dump", "--format=custom", "--file", dump, from.URL(from.Addr)))
	must(t, to.Tool("pg_restore", "--exit-on-error", "--dbname", to.URL(to.Addr), dump))
	return hostOn(t, to)
}

// spendTransactions uses up transaction ids, as the host's other work does, and returns the last.
func spendTransactions(t *testing.T, h *testhost.Host, count int) (last int) {
	t.Helper()
	for range count {
		last = number(t, h.Pool, "SELECT pg_current_xact_id()::text::bigint")
	}
	return last
}

func TestPendingWorkSurvivesARestore(t *testing.T) {
	t.Parallel()
	inFlight := make(chan string, 1)
	source := newPostgres(t)
	old := hostOn(t, source, func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(ctx context.Context, m channel.Message) error {
			switch m.Items[0].Title {
			case "retrying":
				return errors.New("busy") // not RetryAfter, which would hold bob's other mail too
			case "in flight":
				inFlight <- m.ID
				<-t.Context().Done()
				return ctx.Err()
			}
			return nil
		})
	})
	done := testhost.Event("1", "done", "bob")
	old.Log(done)
	retrying := old.Log(testhost.Event("1", "retrying", "bob"))
	old.Log(delayed("delayed", "bob"))
	old.Log(reminder("reminder", "bob", old.Now().Add(time.Hour)))
	old.Drain()
	old.Log(testhost.Event("1", "in flight", "bob"))
	old.Start()
	firstIDs := []string{<-inFlight, old.Trace(retrying, "bob").Recipients[0].Deliveries[0].MessageID}

	h := restore(t, source)
	if !testhost.Call(h, h.System(), h.LogNotificationEvent, done).Duplicate {
		t.Error("an event from before the dump was not known as a duplicate")
	}
	h.Log(testhost.Event("1", "new", "bob"))
	h.Advance(2 * time.Hour)
	h.Drain()
	requireTitles(t, "the inbox", h.Titles("bob"), "done", "retrying", "delayed", "reminder", "in flight", "new")
	requireTitles(t, "the mail", mailed(h), "retrying", "delayed", "reminder", "in flight", "new")
	for _, id := range firstIDs {
		if !slices.ContainsFunc(h.Outbox.Messages(), func(m channel.Message) bool { return m.ID == id }) {
			t.Errorf("message %s was not sent again under its id", id)
		}
	}
}

// A list's asOf is made of transaction ids, and a new cluster hands the same ids out again.
func TestMarkAllReadIsExactAfterARestore(t *testing.T) {
	t.Parallel()
	const items = 5
	source := newPostgres(t)
	old := hostOn(t, source)
	spendTransactions(t, old, 1000)
	logMany(old, 0, items, "bob")
	old.Drain()
	old.Advance(2 * time.Minute) // for the move; only an item's first minute is judged by its id
	old.Log(testhost.Event("1", "pending at the dump", "ada"))
	list := func(h *testhost.Host, user, cursor string) contract.NotificationList {
		return testhost.Call(h, h.As(user), h.ListNotifications, contract.ListNotificationsInput{Page: contract.Page{Limit: items - 1, Cursor: cursor}})
	}
	openPage, lastOldID := list(old, "ada", ""), spendTransactions(t, old, 1)
	h := restore(t, source)
	// wouldMark tries "mark all read", and takes it back.
	wouldMark := func(user, asOf string) int {
		tx := begin(t, h.Pool)
		result, err := h.MarkAllNotifications(h.As(user), tx, contract.MarkAllInput{AsOf: asOf, As: contract.MarkRead})
		must(t, errors.Join(err, tx.Rollback(t.Context())))
		return result.Changed
	}

	newPage := list(h, "ada", "")
	h.Drain()
	requireTitles(t, "ada's inbox", h.Titles("ada"), "pending at the dump")
	for when, page := range map[string]contract.NotificationList{"before": openPage, "after": newPage} {
		if marked := wouldMark("ada", page.AsOf); marked != 0 {
			t.Errorf("an empty list from %s the restore marked %d items", when, marked)
		}
	}
	for id := 0; id <= lastOldID; {
		first := list(h, "bob", "")
		id = spendTransactions(t, h, 50)
		shown := len(first.Items) + len(list(h, "bob", first.NextCursor).Items)
		if marked := wouldMark("bob", first.AsOf); shown != items || marked != items {
			t.Fatalf("at transaction %d, two pages showed %d items and %d were marked, want %d", id, shown, marked, items)
		}
	}
}
