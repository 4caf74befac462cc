package modeltest

import (
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
)

const (
	// longestRetry is an hour, and its jitter.
	longestRetry = 75 * time.Minute
	// slowLaneAt is how many addresses must fail for a whole lane to be held.
	slowLaneAt = 5
)

// checkProgress requires that a drain with the current configuration leaves nothing that is due.
func (r *run) checkProgress() {
	if len(r.drains) != 1 || !r.drains[0].alone || r.drains[0].process.older {
		return
	}
	now := r.clock.now()
	for _, e := range r.world.events {
		if r.mayBeStopping(e) {
			continue
		}
		if e.status == contract.EventPending && (e.envelope.NotBefore.IsZero() || e.due.Add(slack).Before(now)) {
			r.failf(isolation, "%v is due, and a drain has left it", e)
		}
		for _, t := range e.tellings {
			if t.status == contract.DeliveryPending && !r.mayWait(t, now) {
				r.failf(isolation, "%v is due, and a drain has left it: %+v", t, r.trace(e))
			}
		}
	}
}

// mayBeStopping reports whether an open transaction has cancelled, retracted or erased in the event's project.
func (r *run) mayBeStopping(e *event) bool {
	return slices.ContainsFunc(r.open, func(tx *transaction) bool {
		return tx.hasStop && tx.tenant == e.tenant && slices.Contains(tx.projects, projectOf(e.task))
	})
}

func (r *run) mayWait(t *telling, now time.Time) bool {
	within := func(d time.Duration, of time.Time) bool { return now.Before(of.Add(d + slack)) }
	a := t.address()
	rescheduled, hasSchedule := r.world.rescheduled[t.person()]
	return within(longestRetry, r.service.failedAt[a]) || len(r.service.failing[a.lane]) >= slowLaneAt ||
		t.user != "" && t.category.timed && within(delay+window, t.dispatch.before) ||
		hasSchedule && !t.category.required && (within(delay+time.Hour+pause, t.dispatch.before) || within(time.Hour+pause, rescheduled))
}
