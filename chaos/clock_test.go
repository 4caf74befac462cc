package main

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// The database's clock moves, which leaves the process's an hour off. Every wait
// here is under an hour, so one that went by the process would end at once or not in time.
func TestAProcessClockThatIsAnHourOffChangesNothing(t *testing.T) {
	t.Parallel()
	const wait = 20 * time.Minute
	for _, skew := range []time.Duration{time.Hour, -time.Hour} {
		t.Run(skew.String(), func(t *testing.T) {
			t.Parallel()
			var h *testhost.Host
			var refuse sync.Once
			sending, release := make(chan struct{}, 2), make(chan struct{})
			h = testhost.New(t, withEmail, withDelayed(wait), func(c *belfry.Config) {
				c.Retention = 2 * wait
				c.Channels["email"] = channel.AdapterFunc(func(ctx context.Context, m channel.Message) (err error) {
					switch m.Items[0].Title {
					case "retried":
						refuse.Do(func() { err = channel.RetryAfter(errors.New("busy"), wait) })
					case "slow":
						sending <- struct{}{}
						select {
						case <-release:
						case <-ctx.Done():
						}
					}
					if err != nil {
						return err
					}
					return h.Outbox.Send(ctx, m)
				})
			})
			h.Start()
			h.Advance(skew)
			start := h.Now()
			delivery := func(id string) (d contract.DeliveryTrace) {
				if r := h.Trace(id, "bob").Recipients; len(r) == 1 && len(r[0].Deliveries) == 1 {
					d = r[0].Deliveries[0]
				}
				return d
			}
			requireDue := func(what, id string, after time.Duration) {
				t.Helper()
				if due := delivery(id).DueAt; due.Before(start.Add(after)) || due.After(h.Now().Add(after)) {
					t.Errorf("%s ends at %v, want %v after %v", what, due, after, start)
				}
			}
			awaitSent := func(ids ...string) {
				t.Helper()
				h.Eventually("the emails are sent", func() bool {
					return !slices.ContainsFunc(ids, func(id string) bool { return delivery(id).Status != contract.DeliverySent })
				})
			}

			slow := h.Log(testhost.Event("1", "slow", "bob"))
			h.Eventually("the slow send starts", func() bool { return len(sending) > 0 })
			if lease := number(t, h.Pool, "SELECT extract(epoch FROM lease_until - belfry.now())::integer FROM belfry.message"); lease <= 0 || lease > int(queue.Lease.Seconds()) {
				t.Errorf("the lease has %d s left, want up to %v", lease, queue.Lease)
			}
			late, future := h.Log(delayed("delayed", "bob")), h.Log(reminder("future", "bob", start.Add(wait)))
			past := h.Log(reminder("past", "bob", start.Add(-wait)))
			awaitSent(past)
			retried := h.Log(testhost.Event("1", "retried", "bob")) // last, since its wait holds all of bob's mail
			h.Eventually("the rest is planned", func() bool { return delivery(retried).Code == contract.CodeSendFailed && delivery(late).Status != "" })
			requireDue("the delay", late, wait)
			requireDue("the retry's wait", retried, wait)

			h.Drain() // would take whatever it thought due, the slow message too, and purge
			close(release)
			awaitSent(slow)
			requireTitles(t, "the mail", mailed(h), "past", "slow")
			requireTitles(t, "the inbox", h.Titles("bob"), "past", "slow", "delayed", "retried")
			h.Check(h.Health(t.Context()))

			h.Advance(wait + time.Minute)
			awaitSent(late, future, retried)
			requireTitles(t, "the mail", mailed(h), "past", "slow", "delayed", "future", "retried")
		})
	}
}
