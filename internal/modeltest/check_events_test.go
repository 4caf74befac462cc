package modeltest

import (
	"slices"

	"github.com/belfry/belfry/contract"
)

// checkEvents compares the stored events with the committed ones, and notes which have been dispatched.
func (r *run) checkEvents() {
	listed := make(map[*event]bool)
	for _, tenant := range tenants {
		in := contract.ListEventsInput{Page: contract.Page{Limit: contract.MaxPageSize}}
		for _, stored := range ask(r, r.asSystem(tenant), r.current.ListNotificationEvents, in).Items {
			e := r.world.event(tenant, stored.ID)
			if e == nil || listed[e] {
				r.failf(atomicity, "%s has the event %s, which nobody committed, or has it twice", tenant, stored.ID)
			}
			listed[e] = true
			r.checkStatus(e, stored)
		}
	}
	for _, e := range r.world.events {
		if !listed[e] {
			r.failf(atomicity, "%v is missing", e)
		}
	}
}

func (r *run) checkStatus(e *event, stored contract.Event) {
	if stored.Status == e.status {
		return
	}
	r.logf("    %v is %s %s", e, stored.Status, stored.ErrorCode)
	states := r.readable(e.committed)
	maybeOlder := slices.ContainsFunc(r.drains, func(d *drain) bool { return d.process.older })
	switch {
	case e.dispatch != nil:
		r.failf(accounting, "%v was dispatched, and is now %s", e, stored.Status)
	case e.status == contract.EventCancelled:
		r.failf(privacy, "%v was cancelled, and is now %s", e, stored.Status)
	case stored.Status == contract.EventDispatched:
		if r.clock.now().Add(slack).Before(e.due) {
			r.failf(delivery, "%v was dispatched before it was due", e)
		}
		if max(e.stopped(states[0], contract.CodeCancelled, ""), e.stopped(states[0], contract.CodeRetracted, "")) == yes {
			r.failf(privacy, "%v was dispatched after it had been stopped", e)
		}
		e.dispatch = &dispatch{states, r.clock.now(), maybeOlder}
	case stored.Status == contract.EventCancelled && e.stopped(r.world.now(), stored.ErrorCode, "") == no,
		stored.Status == contract.EventFailed && (stored.ErrorCode != contract.CodeCategoryNotFound || !e.category.isNew || !maybeOlder):
		r.failf(accounting, "%v is %s as %s for no reason: %s", e, stored.Status, stored.ErrorCode, stored.ErrorMessage)
	}
	e.status = stored.Status
}
