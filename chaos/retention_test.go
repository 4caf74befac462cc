package main

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const retention = time.Hour

func withRetention(c *belfry.Config) { c.Retention = retention }

func TestRetentionIsSafeUnderLoad(t *testing.T) {
	t.Parallel()
	const oldEvents, later = 5000, 5 * retention
	var mailIsDown atomic.Bool
	var h *testhost.Host
	h = testhost.New(t, withEmail, withRetention, withDelayed(later), func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(ctx context.Context, m channel.Message) error {
			if mailIsDown.Load() {
				return channel.RetryAfter(errors.New("down"), later)
			} else if m.UserID != "ada" {
				return nil
			}
			return h.Outbox.Send(ctx, m)
		})
	})
	// Ada's work is as old as the rest, but not finished.
	mailIsDown.Store(true)
	h.Log(testhost.Event("1", "retrying", "ada"))
	h.Log(delayed("delayed", "ada"))
	h.Log(reminder("reminder", "ada", h.Now().Add(later)))
	h.Drain()
	mailIsDown.Store(false)
	logMany(h, 0, oldEvents, "bob")
	h.Drain()
	h.Advance(2 * retention)

	// A gate holds the purge in the middle of its largest transaction.
	testdb.Exec(t, h.DB.URL,
		"CREATE FUNCTION belfry.gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END'",
		"CREATE TRIGGER gate AFTER DELETE ON belfry.notification EXECUTE FUNCTION belfry.gate()")
	emitter := hostAt(t, h.DB.URL, func(c *pgxpool.Config) { c.ConnConfig.RuntimeParams["lock_timeout"] = "2s" })
	gate := begin(t, emitter.Pool)
	_, err := gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(7)")
	must(t, err)
	stop := h.Start()
	h.Eventually("the purge is at the gate", func() bool {
		return number(t, emitter.Pool, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%PurgeNotifications%' AND wait_event = 'advisory'") > 0
	})
	logMany(emitter, 0, oldEvents, "bob") // duplicates of what is being purged
	emitted := 0
	emit := func() {
		emitter.Log(testhost.Event("new", strconv.Itoa(emitted), "cy"))
		emitted++
	}
	emit()
	must(t, gate.Rollback(t.Context()))
	h.Eventually("the old events are gone", func() bool {
		emit()
		return number(t, emitter.Pool, "SELECT count(*) FROM belfry.event WHERE source_id = 'many'") == 0
	})
	h.Eventually("the new events are all there", func() bool {
		return testhost.Call(h, h.As("cy"), h.CountNotifications, contract.Empty{}).Unread == emitted
	})
	requireTitles(t, "bob's inbox", h.Titles("bob"))
	stop()

	h.Advance(later - 2*retention + time.Minute)
	h.Drain()
	requireTitles(t, "ada's mail", mailed(h), "retrying", "delayed", "reminder")
	requireTitles(t, "ada's inbox", h.Titles("ada"), "retrying", "delayed", "reminder")
}

func TestTwoModulesPurgeAtOnce(t *testing.T) {
	t.Parallel()
	multiTenant := func(c *belfry.Config) { c.MultiTenant = true }
	one := testhost.New(t, withEmail, withRetention, multiTenant)
	two := testhost.On(t, one.DB, testdb.Pool(t, one.DB.URL), withEmail, withRetention, multiTenant)
	for round := range 5 {
		for _, tenant := range []string{"a", "b"} {
			logMany(one.Tenant(tenant), 0, 700, "bob")
		}
		one.Drain()
		one.Advance(2 * retention)
		one.Tenant("a").Log(testhost.Event("1", strconv.Itoa(round), "bob"))

		var purges errgroup.Group
		for _, h := range []*testhost.Host{one, two} {
			purges.Go(func() error { return h.Module.Drain(t.Context()) })
		}
		must(t, purges.Wait())
		requireTitles(t, "the inbox", one.Tenant("a").Titles("bob"), strconv.Itoa(round))
		for _, table := range []string{"event", "event_content", "notification", "delivery"} {
			if rows := number(t, one.Pool, "SELECT count(*) FROM belfry."+table); rows != 1 {
				t.Fatalf("%s has %d rows, want only that of the new event", table, rows)
			}
		}
	}
}
