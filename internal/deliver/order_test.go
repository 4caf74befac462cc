package deliver_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// backlogKinds are the ways in which mail comes to wait. Each leaves n messages that are due an hour later.
var backlogKinds = map[string]struct {
	timing catalog.Timing
	fill   func(r *rig, n int)
}{
	"new mail": {fill: func(r *rig, n int) { r.Log(testhost.Event("1", "a", numbered("u", n)...)) }},
	"delayed mail": {
		timing: catalog.Timing{Delay: 30 * time.Minute},
		fill:   func(r *rig, n int) { r.tell("a", numbered("u", n)...) },
	},
	"digests": {
		timing: catalog.Timing{Window: 30 * time.Minute},
		fill:   func(r *rig, n int) { r.tell("a", numbered("u", n)...) },
	},
	"retries": {fill: func(r *rig, n int) {
		r.email.fail(errDown) // at one address, so that the channel is not held
		r.logEach(n, "ada", recipientKinds["a user"])
		r.Drain()
		r.email.fail(nil)
	}},
}

func isUrgent(m channel.Message) bool { return m.Items[0].Title == "urgent" }

func TestUrgentMailGoesBeforeABacklog(t *testing.T) {
	t.Parallel()
	const backlog, urgent, senders = 100, 20, 2
	for name, kind := range backlogKinds {
		t.Run("of "+name, func(t *testing.T) {
			t.Parallel()
			// A starved machine looks like a slow host, for which urgent mail gives up its turn. A wrong order fails every try.
			var late []channel.Message
			for range 5 {
				r := newRig(t, timing(kind.timing), limits(channel.Limits{Concurrency: senders}))
				kind.fill(r, backlog)
				r.Advance(time.Hour)
				calls := r.email.callsDuring(func() { r.emit(alert("urgent", numbered("admin", urgent)...)) })
				requireCalls(t, "in all", calls, backlog+urgent, backlog+urgent)
				if late = slices.DeleteFunc(calls[urgent+2*senders:], func(m channel.Message) bool { return !isUrgent(m) }); len(late) == 0 {
					return
				}
			}
			t.Errorf("%d of %d urgent messages came after the backlog had started", len(late), urgent)
		})
	}
}

func TestUrgentMailOvertakesAnAnnouncementThatTheRateLimitSpreadsOut(t *testing.T) {
	t.Parallel()
	const perSecond = 14
	r := newRig(t, limits(channel.Limits{PerSecond: perSecond}))
	r.Log(testhost.Event("1", "announcement", numbered("u", 700)...))
	r.Start()
	r.Eventually("the announcement is going out", r.email.has(2))

	id := r.Log(alert("urgent", "bob"))
	r.Eventually("it is dispatched", func() bool { return r.Trace(id, "bob").Event.Status == contract.EventDispatched })
	const most = perSecond + perSecond/2 // a second's worth, and some room for a busy machine
	before := len(r.email.attempts())
	r.Eventually("it is sent, or overdue", func() bool {
		calls := r.email.attempts()
		return slices.ContainsFunc(calls, isUrgent) || len(calls) > before+most
	})
	if calls := r.email.attempts(); !slices.ContainsFunc(calls[:min(len(calls), before+most+1)], isUrgent) {
		t.Errorf("more than %d ordinary messages were sent while the urgent one waited", most)
	}
}

func TestUrgentMailDoesNotWaitForAccessToBeAskedAboutDigests(t *testing.T) {
	t.Parallel()
	const digests, sources, accessTakes = 60, 20, 50 * time.Millisecond
	var slow atomic.Bool
	var rounds atomic.Int32 // the longest chain of slow calls, each begun after the last had ended
	r := newRig(t, timing(catalog.Timing{Window: time.Hour}), func(c *belfry.Config) {
		c.Access = func(_ context.Context, source contract.Source, userIDs []string) ([]string, error) {
			if slow.Load() && source.ID != "account" {
				before := rounds.Load()
				time.Sleep(accessTakes)
				rounds.CompareAndSwap(before, before+1)
			}
			return userIDs, nil
		}
	})
	var events []contract.Envelope
	for _, user := range numbered("u", digests) {
		for _, id := range numbered(user+"/", sources) {
			events = append(events, testhost.Event(id, id, user))
		}
	}
	r.logAll(events)
	r.Drain()
	sentAt := make(chan int32, 1)
	r.email.answer(func(_ context.Context, m channel.Message) error {
		if isUrgent(m) {
			sentAt <- rounds.Load()
		}
		return nil
	})
	slow.Store(true)
	defer slow.Store(false)
	r.Advance(2 * time.Hour)
	r.Start()
	r.Eventually("the digests are being checked", func() bool { return rounds.Load() > 6 || r.email.has(1)() })

	// Access's own pace is the clock, so that a busy machine slows both sides.
	r.Log(alert("urgent", "bob"))
	before := rounds.Load()
	const most = int32(time.Second / accessTakes)
	if waited := receive(t, sentAt) - before; waited > most {
		t.Errorf("the urgent message waited for %d rounds of questions about digests, want at most %d", waited, most)
	}
}

func TestTenantsTakeTurnsAtEveryKindOfWork(t *testing.T) {
	t.Parallel()
	const backlog, senders = 120, 4
	for name, kind := range backlogKinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, testhost.MultiTenant, timing(kind.timing), limits(channel.Limits{Concurrency: senders}))
			kind.fill(r.tenant("big"), backlog)
			r.Advance(2 * time.Second) // so that the small tenant's falls due last
			kind.fill(r.tenant("small"), 1)
			calls := r.email.callsDuring(func() { r.pass(time.Hour) })
			requireCalls(t, "in all", calls, backlog+1, backlog+1)
			if place := slices.IndexFunc(calls, func(m channel.Message) bool { return m.TenantID == "small" }); place > 4*senders {
				t.Errorf("the small tenant came at place %d of %d", place, len(calls))
			}
		})
	}
}

func TestUrgentMailOfATenantWhoseDirectoryHangsStopsNoOther(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	release := make(chan struct{})
	defer close(release)
	r := newRig(t, testhost.MultiTenant)
	r.people.troubles.Store("directory", func(ctx context.Context) error {
		if p, _ := host.PrincipalFrom(ctx); p.TenantID == "slow" {
			asked.Add(1)
			<-release
		}
		return nil
	})
	r.tenant("slow").Log(alert("alert", numbered("u", 1000)...))
	r.tenant("other").Log(testhost.Event("1", "a", "bob"))
	r.Start()
	r.Eventually("the other tenant's mail is sent", r.email.has(1))
	if asked.Load() > 30 {
		t.Errorf("%d of 63 urgent batches went first", asked.Load())
	}
}
