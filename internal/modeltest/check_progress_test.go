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
	now := r.drains[0].beganAt
	for _, e := range r.world.events {
		if r.mayBeStopping(e) {
			continue
		}
		if e.status == contract.EventPending && !e.mayWaitForRole() && (e.envelope.NotBefore.IsZero() || e.due.Add(slack).Before(now)) {
			r.failf(isolation, "%v is due, and a drain has left it", e)
		}
		for _, t := range e.tellings {
			if t.status == contract.DeliveryPending && !r.mayWait(t, now) && !r.mayShareStoppingDigest(t) {
				r.failf(isolation, "%v is due, and a drain has left it: %+v", t, r.trace(e).Recipients)
			}
		}
	}
}

// mayBeStopping reports whether an open transaction has cancelled, retracted or erased in the event's project.
func (r *run) mayBeStopping(e *event) bool {
	return slices.ContainsFunc(r.open, func(tx *transaction) bool {
		has := func(project string) answer { return when(slices.Contains(tx.projects, project)) }
		return tx.hasStop && tx.tenant == e.tenant && max(has(firstProject(e.task)), e.inProject(r.world.present(), has)) == yes
	})
}

// mayShareStoppingDigest reports whether an open transaction may be holding back a digest that has this item too.
func (r *run) mayShareStoppingDigest(t *telling) bool {
	hasSchedule := !r.world.lastRescheduled(t.person()).IsZero()
	return t.user != "" && (hasSchedule || t.isTimed() != no) && slices.ContainsFunc(r.world.events, func(e *event) bool {
		other := e.telling(t.channel, t.user, t.to)
		return e.tenant == t.tenant && other != nil && e.dispatch != nil && !other.ended && r.mayBeStopping(e)
	})
}

func (r *run) mayWait(t *telling, now time.Time) bool {
	within := func(d time.Duration, of time.Time) bool { return now.Before(of.Add(d + slack)) }
	a := t.address()
	rescheduled := r.world.lastRescheduled(t.person())
	return within(longestRetry, r.service.failedAt[a]) || len(r.service.failing[a.lane]) >= slowLaneAt ||
		t.user != "" && t.isTimed() != no && within(delay+window, t.dispatch.until) ||
		t.user != "" && !rescheduled.IsZero() && !t.category.isUrgent() && (within(delay+time.Hour+pause, t.dispatch.until) || within(time.Hour+pause, rescheduled))
}
