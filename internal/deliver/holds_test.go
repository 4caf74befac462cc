package deliver_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// oneSender makes the number of calls exact: no second send is under way when the first one fails.
func oneSender(c *belfry.Config) {
	c.Limits["email"], c.Limits["chat"] = channel.Limits{Concurrency: 1}, channel.Limits{Concurrency: 1}
}

// postTo is an event for a shared address on a channel, and for no user.
func postTo(channelName, address, title string) contract.Envelope {
	event := testhost.Event("1", title)
	event.Destinations = []contract.Destination{{Channel: channelName, Address: address}}
	return event
}

// recipientKinds makes an event that is emailed to a name at example.com, for each kind of recipient.
var recipientKinds = map[string]func(name, title string) contract.Envelope{
	"a user":        func(name, title string) contract.Envelope { return testhost.Event("1", title, name) },
	"a destination": func(name, title string) contract.Envelope { return postTo("email", name+"@example.com", title) },
}

// logEach logs n events for one name, and returns their ids.
func (r *rig) logEach(n int, name string, event func(name, title string) contract.Envelope) (ids []string) {
	r.T.Helper()
	var in contract.LogEventsInput
	for _, title := range numbered("t", n) {
		in.Events = append(in.Events, event(name, title))
	}
	for _, result := range testhost.Call(r.Host, r.System(), r.LogNotificationEvents, in).Results {
		ids = append(ids, result.Event.ID)
	}
	return ids
}

// deliveries returns every delivery of some events, to users and to destinations.
func (r *rig) deliveries(eventIDs ...string) (all []contract.DeliveryTrace) {
	r.T.Helper()
	for _, id := range eventIDs {
		trace := testhost.Call(r.Host, r.System(), r.GetNotificationEvent, contract.GetEventInput{ID: id, Page: contract.Page{Limit: contract.MaxPageSize}})
		all = append(all, trace.Destinations...)
		for _, recipient := range trace.Recipients {
			all = append(all, recipient.Deliveries...)
		}
	}
	return all
}

// requireAll checks that some events have n deliveries, all of one status, and returns the sum of their attempts.
func (r *rig) requireAll(n int, status contract.DeliveryStatus, eventIDs ...string) (attempts int) {
	r.T.Helper()
	got := make(map[contract.DeliveryStatus]int)
	for _, d := range r.deliveries(eventIDs...) {
		got[d.Status]++
		attempts += d.Attempts
	}
	if len(got) != 1 || got[status] != n {
		r.T.Fatalf("the deliveries are %v, want %d %s", got, n, status)
	}
	return attempts
}

// failFor fails the sends to one name at example.com, and accepts the rest.
func (s *service) failFor(name string, err error) {
	s.answer(func(_ context.Context, m channel.Message) error {
		if m.Address == name+"@example.com" {
			return err
		}
		return nil
	})
}

// callsDuring returns the calls that the service gets while work runs.
func (s *service) callsDuring(work func()) []channel.Message {
	before := len(s.attempts())
	work()
	return s.attempts()[before:]
}

func requireCalls(t *testing.T, when string, calls []channel.Message, least, most int) {
	t.Helper()
	if len(calls) < least || len(calls) > most {
		t.Fatalf("%s the adapter got %d calls, want %d to %d", when, len(calls), least, most)
	}
}

const outageBacklog = 40

// outage takes email down, and tells enough users for the channel to be held. It returns the event's id.
func (r *rig) outage() string {
	r.T.Helper()
	r.email.fail(errDown)
	return r.tell("backlog", numbered("u", outageBacklog)...)
}

func TestRetryAfterHoldsItsAddressAlone(t *testing.T) {
	t.Parallel()
	for kind, event := range recipientKinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			shared := newRig(t, testhost.MultiTenant, oneSender)
			r := shared.tenant("a")
			r.email.failFor("busy", channel.RetryAfter(errDown, 10*time.Minute))
			ids := r.logEach(20, "busy", event)
			requireCalls(t, "at first", r.email.callsDuring(r.Drain), 1, 1)
			testhost.Equal(t, r.requireAll(20, contract.DeliveryPending, ids...), 1)

			r.email.fail(nil)
			ids = append(ids, r.Log(event("busy", "later")))
			r.Log(event("calm", "another address"))
			shared.tenant("b").Log(event("busy", "another tenant"))
			shared.process().pass(9 * time.Minute)
			r.requireSent(r.email, "a/calm: another address", "b/busy: another tenant")

			r.pass(4 * time.Minute)
			testhost.Equal(t, r.requireAll(21, contract.DeliverySent, ids...), 22)
		})
	}
}

func TestAnAddressThatTakesAFewAtATimeRefusesOnceInEachRound(t *testing.T) {
	t.Parallel()
	const total, perRound = 30, 5
	r := newRig(t, oneSender)
	var room atomic.Int32
	r.email.answer(func(context.Context, channel.Message) error {
		if room.Add(-1) < 0 {
			return channel.RetryAfter(errDown, time.Minute)
		}
		return nil
	})
	ids := r.logEach(total, "team", recipientKinds["a destination"])
	for range total / perRound {
		room.Store(perRound)
		requireCalls(t, "in one round", r.email.callsDuring(func() { r.pass(5 * time.Minute) }), perRound, perRound+1)
	}
	r.requireAll(total, contract.DeliverySent, ids...)
}

func TestAnAddressThatIsGoneFailsItsOtherMessagesWithNoCall(t *testing.T) {
	t.Parallel()
	for kind, event := range recipientKinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			shared := newRig(t, testhost.MultiTenant, oneSender)
			r := shared.tenant("a")
			r.email.answer(func(_ context.Context, m channel.Message) error {
				if m.TenantID == "a" && m.Address == "dead@example.com" {
					return channel.Gone(errors.New("404"))
				}
				return nil
			})
			ids := r.logEach(20, "dead", event)
			r.Log(event("alive", "another address"))
			shared.tenant("b").Log(event("dead", "another tenant"))
			requireCalls(t, "for three addresses", r.email.callsDuring(r.Drain), 3, 3)
			r.requireSent(r.email, "a/alive: another address", "b/dead: another tenant")
			testhost.Equal(t, r.requireAll(20, contract.DeliveryFailed, ids...), 1)
			for _, d := range r.deliveries(ids...) {
				testhost.Equal(t, d.Code, contract.CodeAddressGone)
			}

			r.email.fail(nil)
			testhost.Equal(t, r.replay(contract.ReplayInput{ErrorCode: contract.CodeAddressGone}), 20)
			r.Drain()
			r.requireAll(20, contract.DeliverySent, ids...)
		})
	}
}

func TestAChannelThatFailsAtEveryAddressIsOnlyProbed(t *testing.T) {
	t.Parallel()
	for name, err := range map[string]error{"with an error": errDown, "with RetryAfter": channel.RetryAfter(errDown, time.Minute)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const users, senders, minutes = 100, 4, 8
			r := newRig(t, limits(channel.Limits{Concurrency: senders}))
			r.email.fail(err)
			id := r.tell("a", numbered("u", users)...)
			requireCalls(t, "at first", r.email.attempts(), 5, 5+2*senders)

			other := r.process()
			probes := r.email.callsDuring(func() {
				for range 2 * minutes {
					r.pass(31 * time.Second)
					other.Drain()
				}
			})
			requireCalls(t, "from two processes in eight minutes", probes, minutes/2, minutes+1)
			if !slices.ContainsFunc(probes, func(m channel.Message) bool { return m.Address != probes[0].Address }) {
				t.Errorf("every probe went to %s", probes[0].Address)
			}
			testhost.Equal(t, r.requireAll(users, contract.DeliveryPending, id), len(r.email.attempts()))
		})
	}
}

func TestAHeldChannelIsHeldInEveryProcessAndForOneTenant(t *testing.T) {
	t.Parallel()
	shared := newRig(t, testhost.MultiTenant, oneSender)
	r := shared.tenant("a")
	r.outage()

	r.email.fail(nil)
	held := r.Log(testhost.Event("2", "held", "bob"))
	r.Log(postTo("chat", "team", "another channel"))
	shared.tenant("b").Log(testhost.Event("2", "another tenant", "bob"))
	for range 2 { // the other tenant's success releases nothing
		shared.process().Drain()
	}
	r.requireSent(r.email, "b/bob: another tenant")
	r.requireSent(r.chat, "a/team: another channel")
	testhost.Equal(t, r.requireAll(1, contract.DeliveryPending, held), 0)
}

func TestFailuresThatSayNothingOfTheChannelDoNotHoldIt(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(r *rig){
		"many at four addresses": func(r *rig) {
			r.email.fail(errDown)
			for _, title := range numbered("t", 5) {
				r.tell(title, numbered("u", 4)...)
			}
		},
		"permanent ones": func(r *rig) {
			r.email.fail(channel.Permanent(errDown))
			r.tell("a", numbered("u", 20)...)
		},
		"those with a success between": func(r *rig) {
			for _, prefix := range []string{"u", "v", "w"} {
				r.email.fail(nil)
				r.tell(prefix, "ada")
				r.email.fail(errDown)
				r.tell(prefix, numbered(prefix, 3)...)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, oneSender)
			fail(r)
			r.email.fail(nil)
			r.requireTrace(r.tell("next", "bob"), "bob", "SENT after 1")
		})
	}
}

func TestAnUrgentMessageGetsItsFirstAttemptOnAHeldChannel(t *testing.T) {
	t.Parallel()
	r := newRig(t, oneSender)
	backlog := r.outage()
	r.Log(testhost.Event("2", "ordinary", "bob"))
	calls := r.email.callsDuring(func() { r.emit(alert("refused", "bob")) })
	requireCalls(t, "for an urgent and an ordinary message", calls, 1, 1)
	testhost.Equal(t, spell(calls[0]), "bob: refused")

	r.email.fail(nil)
	r.requireTrace(r.emit(alert("accepted", "cy")), "cy", "SENT after 1")
	r.Drain()
	r.requireAll(outageBacklog, contract.DeliverySent, backlog) // its success has released the rest
}

func TestABacklogLeavesWithinTwoMinutesOfTheEndOfAnOutage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.outage()
	for range 12 {
		r.pass(15 * time.Minute)
	}
	r.email.fail(nil)
	r.pass(time.Minute)
	r.pass(time.Minute)
	r.requireAll(outageBacklog, contract.DeliverySent, id)
	testhost.Equal(t, len(r.email.take()), outageBacklog)
}

func TestAnUnsentMessageFailsThreeDaysAfterItFellDueOrWasReplayed(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	r := newRig(t, oneSender, timing(catalog.Timing{Delay: 2 * day}))
	id := r.outage()
	r.pass(2*day + time.Minute)
	for range 2 {
		r.pass(3*day - time.Hour)
		r.requireAll(outageBacklog, contract.DeliveryPending, id)
		r.pass(2 * time.Hour)
		r.requireAll(outageBacklog, contract.DeliveryFailed, id)
		for _, d := range r.deliveries(id) {
			if d.Code != contract.CodeSendFailed && (d.Attempts > 0 || d.Code != contract.CodeTimedOut) {
				t.Fatalf("a delivery is %q, want its last code, or TIMED_OUT if it had none", summary(d))
			}
		}
		testhost.Equal(t, r.replay(contract.ReplayInput{}), outageBacklog)
		r.Drain()
	}
	r.email.fail(nil)
	r.pass(2 * time.Minute)
	r.requireAll(outageBacklog, contract.DeliverySent, id)
}

func TestReplayLiftsHolds(t *testing.T) {
	t.Parallel()
	for name, hold := range map[string]func(r *rig){
		"on a channel": func(r *rig) { r.outage() },
		"on an address": func(r *rig) {
			r.email.fail(channel.RetryAfter(errDown, time.Hour))
			r.tell("refused", "bob")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, oneSender)
			r.email.fail(channel.Permanent(errDown))
			failed := r.tell("failed", "bob")
			hold(r)
			r.email.fail(nil)
			held := r.tell("held", "bob")
			r.requireAll(1, contract.DeliveryPending, held)

			testhost.Equal(t, r.replay(contract.ReplayInput{}), 1)
			r.Drain()
			r.requireAll(2, contract.DeliverySent, failed, held)
		})
	}
}

func TestTheEndOfAnOutageHurriesEvenASingleRetry(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig){
		"a success": func(r *rig) { r.tell("b", "cy") },
		"a replay":  func(r *rig) { r.replay(contract.ReplayInput{}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.email.fail(errDown)
			id := r.emit(alert("alert", "bob"))
			for range 11 {
				r.jump(r.delivery(id, "bob").DueAt)
			}
			r.email.fail(nil)
			end(r)
			r.Drain()
			r.requireTrace(id, "bob", "SENT after 13: SEND_FAILED")
		})
	}
}
