package deliver_test

import (
	"context"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestTheOutcomeOfAWorkerThatWasTakenOverIsIgnored(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stale, fresh error
		want         string
	}{
		"a late failure": {channel.Permanent(errDown), nil, "SENT after 2"},
		"a late success": {nil, channel.Permanent(errDown), "FAILED after 2: SEND_REJECTED"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			entered, result := r.email.stall()
			stalled := r.process()
			id := r.Log(testhost.Event("1", "a", "bob"))
			drained := make(chan error, 1)
			go func() { drained <- stalled.Module.Drain(t.Context()) }()
			receive(t, entered)

			r.email.fail(c.fresh)
			r.Drain()
			requireOneID(t, r.email.attempts(), 1) // the lease still holds
			r.Eventually("another worker takes over", func() bool {
				r.pass(time.Minute)
				return len(r.email.attempts()) > 1
			})
			result <- c.stale
			r.Check(receive(t, drained))
			r.requireTrace(id, "bob", c.want)
			requireOneID(t, r.email.attempts(), 2)
		})
	}
}

func TestProcessesShareTheWorkAndSendEachMessageOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	users := numbered("u", 50)
	stops := []func(){r.process().Start(), r.process().Start(), r.process().Start()}
	var want []string
	for _, title := range numbered("t", 10) {
		r.Log(testhost.Event("1", title, users...))
		for _, user := range users {
			want = append(want, user+": "+title)
		}
	}
	r.Eventually("all are sent", r.email.has(len(want)))
	for _, stop := range stops {
		stop()
	}
	r.pass(time.Hour)
	r.requireSent(r.email, want...)
}

func TestShutdownFinishesWhatIsBeingSentAndHandsBackTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, limits(channel.Limits{Concurrency: 2}))
	entered, result := r.email.stall()
	id := r.Log(testhost.Event("1", "a", numbered("u", 10)...))
	ctx, shutDown := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- r.Run(ctx) }()
	first, second := receive(t, entered), receive(t, entered)

	shutDown()
	result <- nil
	result <- nil
	r.Check(receive(t, ended))
	r.requireSent(r.email, spell(first), spell(second))
	r.requireTrace(id, first.UserID, "SENT after 1")

	r.email.fail(nil)
	r.Drain() // no lease has to run out first
	if sent, tried := len(r.email.take()), len(r.email.attempts()); sent != 8 || tried != 10 {
		t.Errorf("the next process sent %d, in %d attempts overall; want 8 and 10", sent, tried)
	}
}

// The tests below wait for a timer of the process, which the module's clock does
// not move. They start it before t.Parallel, so that it runs beside other tests.

func TestALeaseIsRenewedWhileASendGoesOn(t *testing.T) {
	r := newRig(t)
	entered, result := r.email.stall()
	id := r.Log(testhost.Event("1", "a", "bob"))
	stop := r.Start()
	receive(t, entered)
	firstEnd := r.delivery(id, "bob").DueAt
	t.Parallel()

	r.Eventually("the lease is renewed", func() bool { return r.delivery(id, "bob").DueAt.After(firstEnd) })
	r.jump(firstEnd)
	result <- nil
	stop()
	r.requireTrace(id, "bob", "SENT after 1")
	requireOneID(t, r.email.attempts(), 1)
}

func TestShutdownGivesUpOnASendThatHangsAndTellsTheNextAttempt(t *testing.T) {
	r := newRig(t)
	entered, _ := r.email.stall()
	id := r.Log(testhost.Event("1", "a", "bob"))
	ctx, shutDown := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- r.Run(ctx) }()
	receive(t, entered)
	shutDown()
	t.Parallel()

	r.Check(receive(t, ended))
	r.requireTrace(id, "bob", "PENDING after 1")
	r.email.fail(nil)
	r.Drain()
	r.requireSent(r.email, "bob: a")
	requireOneID(t, r.email.attempts(), 2)
	testhost.Equal(t, r.email.attempts()[1].Attempt, 2)
}

func TestADirectoryThatHangsCostsOneAttempt(t *testing.T) {
	r := newRig(t)
	ended, asked := make(chan struct{}), make(chan struct{})
	defer close(ended)
	r.people.troubles.Store("directory", func(context.Context) error {
		r.people.troubles.Clear()
		close(asked)
		<-ended
		return nil
	})
	id := r.Log(testhost.Event("1", "a", "bob"))
	r.Start()
	receive(t, asked)
	r.Log(testhost.Event("1", "b", "cy"))
	r.Eventually("a later message overtakes it", r.email.has(1))
	r.requireTrace(id, "bob", "PENDING after 1")
	t.Parallel()

	r.Eventually("it is retried", func() bool {
		d := r.delivery(id, "bob")
		if d.Code != "" && d.Attempts == 1 {
			r.Advance(10 * time.Second)
		}
		return !d.SentAt.IsZero()
	})
	r.requireTrace(id, "bob", "SENT after 2: DIRECTORY_FAILED")
}
