package deliver_test

import (
	"slices"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func task(id string) contract.CancelInput {
	return contract.CancelInput{SourceType: "task", SourceID: id}
}

func TestAReminderEndsWithTheCallersTransaction(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	notify := emitter.New(r.Module, emitter.Config{})
	for _, id := range []string{"approved", "rolled back", "ignored"} {
		reminder := testhost.Event(id, id, "bob")
		reminder.NotBefore = at(1, 9, 0)
		r.emit(reminder)
	}
	for id, commit := range map[string]bool{"approved": true, "rolled back": false} {
		tx := r.Begin()
		result, err := notify.Cancel(t.Context(), tx, task(id))
		if err != nil || result != (contract.CancelResult{Events: 1}) {
			t.Fatalf("Cancel gave %+v, %v; want one event", result, err)
		}
		if commit {
			r.Check(tx.Commit(t.Context()))
		} else {
			r.Check(tx.Rollback(t.Context()))
		}
	}
	if got := r.Titles("bob"); got != nil {
		t.Errorf("the inbox has %q ahead of time", got)
	}
	r.requireLeavesAt(at(1, 9, 0), "bob: rolled back", "bob: ignored")
	if got := r.Titles("bob"); len(got) != 2 || slices.Contains(got, "approved") {
		t.Errorf("the inbox has %q", got)
	}
}

func TestACancelRacesTheSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: time.Minute}))
	processes := []*rig{r, r.process(), r.process()}
	tasks, users := numbered("task", 40), numbered("u", 5)
	for _, id := range tasks {
		r.Log(testhost.Event(id, id, users...))
	}
	r.Drain()
	r.Advance(time.Hour)

	results := make(map[string]contract.CancelResult)
	together(t, processes, func(i int, p *rig) (err error) {
		if i > 0 {
			return p.Module.Drain(t.Context())
		}
		for _, id := range slices.Backward(tasks) { // so that the two sides meet
			if results[id], err = p.CancelNotificationEvents(p.System(), p.Pool, task(id)); err != nil {
				return err
			}
		}
		return nil
	})
	r.pass(time.Hour)

	sent := make(map[string]int)
	for _, m := range r.email.take() {
		sent[m.Items[0].SourceID]++
	}
	for id, result := range results {
		if result.TooLate+result.Deliveries != len(users) || sent[id] > result.TooLate || sent[id] < result.TooLate && !result.Partial {
			t.Errorf("%d of %d were sent for %s, but the cancel said %+v", sent[id], len(users), id, result)
		}
	}
}

func TestACancelIsTooLateForASendUnderWay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	entered, result := r.email.stall()
	id := r.Log(testhost.Event("1", "a", "bob"))
	stop := r.Start()
	receive(t, entered)
	if got := testhost.Call(r.Host, r.System(), r.CancelNotificationEvents, task("1")); got != (contract.CancelResult{TooLate: 1, Partial: true}) {
		t.Errorf("the cancel said %+v, want too late", got)
	}
	result <- nil
	stop()
	r.requireTrace(id, "bob", "SENT after 1")
}

func TestAnOpenCancelKeepsSendersOffItsOwnMessagesAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: time.Minute}), limits(channel.Limits{Concurrency: 2}))
	r.email.fail(channel.RetryAfter(errDown, 10*time.Minute))
	retrying := r.tell("retrying", "bob")
	r.pass(2 * time.Minute)
	r.tell("waiting", numbered("u", 10)...)
	r.emit(testhost.Event("2", "other", "cy"))
	r.email.fail(nil)

	tx := r.Begin()
	result, err := r.CancelNotificationEvents(r.System(), tx, task("1"))
	if err != nil || result != (contract.CancelResult{Deliveries: 11}) {
		t.Fatalf("the cancel gave %+v, %v; want 11 deliveries", result, err)
	}
	r.pass(time.Hour)
	r.requireSent(r.email, "cy: other")
	r.Check(tx.Commit(t.Context()))
	r.pass(time.Hour)
	r.requireSent(r.email)
	r.requireTrace(retrying, "bob", "CANCELLED after 1: CANCELLED")
}
