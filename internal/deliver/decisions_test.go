package deliver_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// stoppers are the commands that stop bob's mail about task 1.
var stoppers = map[string]func(r *rig, db host.DB) error{
	"a cancel": func(r *rig, db host.DB) error {
		_, err := r.CancelNotificationEvents(r.System(), db, task("1"))
		return err
	},
	"a retraction": func(r *rig, db host.DB) error {
		_, err := r.RetractNotifications(r.System(), db, contract.RetractInput{SourceType: "task", SourceID: "1"})
		return err
	},
	"a retraction from one user": func(r *rig, db host.DB) error {
		_, err := r.RetractNotifications(r.System(), db, contract.RetractInput{SourceType: "task", SourceID: "1", UserID: "bob"})
		return err
	},
	"an erasure": func(r *rig, db host.DB) error {
		_, err := r.EraseNotificationUser(r.System(), db, contract.EraseUserInput{UserID: "bob"})
		return err
	},
}

// drainBeside starts a drain, and returns a function that waits for it.
func (r *rig) drainBeside(t *testing.T) (wait func()) {
	t.Helper()
	done := make(chan error, 1)
	var drain sync.WaitGroup
	drain.Go(func() { done <- r.Module.Drain(t.Context()) })
	t.Cleanup(drain.Wait)
	return func() {
		t.Helper()
		r.Check(receive(t, done))
	}
}

func TestWhatWasStoppedDuringAnAttemptIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	for name, stop := range stoppers {
		for outcome, err := range map[string]error{"fails for good": channel.Permanent(errDown), "may be retried": errDown} {
			t.Run(name+", and the attempt "+outcome, func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				entered, result := r.email.stall()
				r.Log(testhost.Event("1", "a", "bob"))
				wait := r.drainBeside(t)
				receive(t, entered)
				r.Check(stop(r, r.Pool))
				r.email.fail(nil)
				result <- err
				wait()

				r.replay(contract.ReplayInput{})
				r.pass(time.Hour)
				r.requireSent(r.email)
			})
		}
	}
}

func TestWhatWasStoppedAfterItFailedIsNotReplayed(t *testing.T) {
	t.Parallel()
	for name, stop := range stoppers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.email.fail(channel.Permanent(errDown))
			r.tell("a", "bob")
			r.email.fail(nil)
			r.Check(stop(r, r.Pool))
			r.replay(contract.ReplayInput{})
			r.pass(time.Hour)
			r.requireSent(r.email)
		})
	}
}

func TestAMessageThatOnlyWaitsForASenderCanBeStopped(t *testing.T) {
	t.Parallel()
	for name, stop := range stoppers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, oneSender)
			entered, result := r.email.stall()
			r.logEach(5, "bob", recipientKinds["a user"])
			shutDown := r.Start()
			receive(t, entered)
			// Nothing shows whether the next message has been made ready. Too short a wait only makes the test easier.
			time.Sleep(100 * time.Millisecond)
			r.Check(stop(r, r.Pool))
			r.email.fail(nil)
			result <- nil

			r.Log(testhost.Event("2", "last", "cy"))
			r.Eventually("later mail is sent", func() bool {
				return slices.ContainsFunc(r.email.attempts(), func(m channel.Message) bool { return m.UserID == "cy" })
			})
			shutDown()
			r.pass(time.Hour)
			requireCalls(t, "for the send under way and for later mail", r.email.attempts(), 2, 2)
		})
	}
}

func TestATransactionThatStaysOpenDelaysAndDoublesNobodysMail(t *testing.T) {
	t.Parallel()
	for name, stop := range stoppers {
		for whose, tenant := range map[string]string{"its own tenant": "a", "another tenant": "b"} {
			t.Run(name+", beside "+whose, func(t *testing.T) {
				t.Parallel()
				const users = 20
				shared := newRig(t, testhost.MultiTenant)
				r, other := shared.tenant("a"), shared.tenant(tenant)
				entered, result := r.email.stall()
				r.Log(testhost.Event("1", "in flight", "bob"))
				r.Start()
				receive(t, entered)
				tx := shared.process().Begin()
				r.Check(stop(r, tx))
				r.email.fail(nil)
				result <- nil

				id := other.Log(testhost.Event("2", "other", numbered("u", users)...))
				r.Eventually("the other mail is recorded as sent", func() bool {
					all := other.deliveries(id)
					return len(all) == users && !slices.ContainsFunc(all, func(d contract.DeliveryTrace) bool { return d.Status != contract.DeliverySent })
				})
				shared.process().pass(70 * time.Second) // past every lease
				r.Check(tx.Rollback(t.Context()))
				shared.process().pass(time.Hour)
				requireCalls(t, "in all", r.email.attempts(), users+1, users+1)
			})
		}
	}
}
