package deliver_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestConcurrencyIsReachedAndNeverPassed(t *testing.T) {
	t.Parallel()
	const concurrency, total = 500, 700
	r := newRig(t, limits(channel.Limits{Concurrency: concurrency}))
	entered, result := r.email.stall()
	r.Log(testhost.Event("1", "a", numbered("u", total)...))
	r.Start()
	for range concurrency {
		receive(t, entered)
	}
	for finished := range total - concurrency {
		if started := len(r.email.attempts()); started != concurrency+finished {
			t.Fatalf("%d sends have started when %d have finished", started, finished)
		}
		result <- nil
		receive(t, entered)
	}
	close(result)
	r.Eventually("all are sent", r.email.has(total))
}

func TestTheRateLimitSpacesSends(t *testing.T) {
	t.Parallel()
	r := newRig(t, limits(channel.Limits{PerSecond: 50}))
	started := time.Now()
	r.tell("a", numbered("u", 26)...)
	if took, sent := time.Since(started), len(r.email.take()); sent != 26 || took < 500*time.Millisecond {
		t.Errorf("%d were sent in %v, want 26 in no less than 500ms", sent, took)
	}
}

func TestAMessageThatWaitsForASenderIsCheckedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, limits(channel.Limits{Concurrency: 1}))
	entered, result := r.email.stall()
	// Bob's answer is late, so Ada's message takes the sender that was his.
	asked, answer := make(chan struct{}, 10), make(chan struct{})
	id := r.Log(testhost.Event("slow", "b", "bob"))
	r.StartExecutor("dispatch-notification-events")
	r.Eventually("it is dispatched", func() bool { return len(r.Inbox("bob")) == 1 })
	r.people.troubles.Store("slow", func(context.Context) error { asked <- struct{}{}; <-answer; return nil })
	r.StartExecutor("deliver-notifications")
	receive(t, asked)
	r.Log(testhost.Event("1", "a", "ada"))
	receive(t, entered)
	close(answer)

	r.Eventually("it is put back", func() bool { return r.delivery(id, "bob").Attempts == 0 })
	r.prefer("bob", choice("tasks", "email", false))
	close(result)
	r.Eventually("it is suppressed", func() bool { return r.delivery(id, "bob").Status == contract.DeliverySuppressed })
	r.requireTrace(id, "bob", "SUPPRESSED after 0: OPTED_OUT")
}

// A backlog that was claimed ahead of its senders would lose the turns that tenants take.
func TestASlowChannelClaimsNoMoreThanItCanSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, limits(channel.Limits{Concurrency: 1}))
	entered, result := r.email.stall()
	defer close(result)
	id := r.Log(testhost.Event("1", "a", numbered("u", 50)...))
	r.Start()
	receive(t, entered)
	result <- nil
	receive(t, entered)
	claimed := slices.DeleteFunc(r.Trace(id, "").Recipients, func(t contract.RecipientTrace) bool { return t.Deliveries[0].Attempts == 0 })
	if len(claimed) > 3 {
		t.Errorf("%d messages are claimed for one sender", len(claimed))
	}
}

func TestTenantsTakeTurns(t *testing.T) {
	t.Parallel()
	r := newRig(t, testhost.MultiTenant, limits(channel.Limits{Concurrency: 4}))
	r.email.answer(func(ctx context.Context, m channel.Message) error {
		if p, _ := host.PrincipalFrom(ctx); p.TenantID != m.TenantID {
			t.Errorf("a message of %q was sent under the tenant %q", m.TenantID, p.TenantID)
		}
		return nil
	})
	r.tenant("big").Log(testhost.Event("1", "a", numbered("u", 300)...))
	r.tenant("small").tell("b", "bob")
	attempts := r.email.attempts()
	if place := slices.IndexFunc(attempts, func(m channel.Message) bool { return m.TenantID == "small" }); len(attempts) != 301 || place > 8 {
		t.Errorf("the small tenant came at place %d of %d, want in the first two claims of 301", place, len(attempts))
	}
}

func TestAMessageThatIsDueAtOnceOvertakesABacklogOfDigests(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: time.Hour}))
	r.tell("a", numbered("u", 300)...)
	r.Advance(2 * time.Hour)
	r.emit(alert("urgent", "bob"))
	attempts := r.email.attempts()
	if place := slices.IndexFunc(attempts, func(m channel.Message) bool { return m.UserID == "bob" }); len(attempts) != 301 || place > 16 {
		t.Errorf("it came at place %d of %d, want in the first batch of 301", place, len(attempts))
	}
}

func TestBatchesGrowWhateverABacklogIsMadeOf(t *testing.T) {
	t.Parallel()
	users := numbered("u", 100)
	for name, c := range map[string]struct {
		event func(i int, title string) contract.Envelope
		then  func(r *rig)
		sent  int
	}{
		"digests whose items lie side by side": {
			event: func(i int, title string) contract.Envelope { return testhost.Event("1", title, users[i/10]) },
			then:  func(*rig) {},
			sent:  100,
		},
		"messages that are all suppressed": {
			event: func(_ int, title string) contract.Envelope { return testhost.Event("1", title, title) },
			then: func(r *rig) {
				for _, user := range numbered("t", 1000) {
					r.people.deny(user, "1")
				}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, timing(catalog.Timing{Window: time.Hour}))
			var events []contract.Envelope
			for i, title := range numbered("t", 1000) {
				events = append(events, c.event(i, title))
			}
			r.logAll(events)
			r.Drain()
			c.then(r)
			var batches atomic.Int32
			r.people.troubles.Store("directory", func(context.Context) error { batches.Add(1); return nil })
			r.pass(2 * time.Hour)
			if sent := len(r.email.take()); sent != c.sent || batches.Load() > 20 {
				t.Errorf("%d messages left in %d batches, want %d in a few", sent, batches.Load(), c.sent)
			}
		})
	}
}
