package modeltest

import (
	"fmt"
	"slices"
	"strings"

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
			r.checkSecret(e, stored)
			r.checkStatus(e, stored)
			r.noteDispatch(e)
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
	s := r.readable(e.committed)
	switch {
	case e.status == contract.EventDispatched:
		r.failf(accounting, "%v was dispatched, and is now %s", e, stored.Status)
	case e.status == contract.EventCancelled && (stored.Status != contract.EventDispatched || len(e.stops) == 0): // a write under way may still land
		r.failf(privacy, "%v was cancelled, and is now %s", e, stored.Status)
	case stored.Status == contract.EventDispatched && e.isStopped(s):
		r.failf(privacy, "%v was dispatched after it had been stopped", e)
	case stored.Status == contract.EventCancelled && !e.explainsCancel(r.world.present(), stored.ErrorCode),
		stored.Status == contract.EventFailed && (stored.ErrorCode != contract.CodeCategoryNotFound || !e.category.isNew || !r.hasOlderDrain()):
		r.failf(accounting, "%v is %s as %s for no reason: %s", e, stored.Status, stored.ErrorCode, stored.ErrorMessage)
	}
	e.status = stored.Status
}

func (r *run) hasOlderDrain() bool {
	return slices.ContainsFunc(r.drains, func(d *drain) bool { return d.process.older })
}

func (e *event) isStopped(s span) bool {
	return max(e.stopped(s, contract.CodeCancelled, ""), e.stopped(s, contract.CodeRetracted, "")) == yes
}

func (e *event) explainsCancel(s span, code contract.Code) bool {
	return e.stopped(s, code, "") != no || code == contract.CodeExpired && e.category.sensitive && s.isAfter(e.expiry()) != no
}

// noteDispatch follows a dispatch from its first step, which gives the event its title, to its last.
func (r *run) noteDispatch(e *event) {
	if e.dispatch == nil {
		s := r.readable(e.committed)
		mayBeHalfDone := len(e.groups) > 0 && r.hasDrains() && !e.isStopped(s)
		if e.status != contract.EventDispatched && (!mayBeHalfDone || r.trace(e).Title == "") {
			return
		}
		if s.isAfter(e.due) == no {
			r.failf(delivery, "%v was dispatched before it was due", e)
		}
		e.dispatch = &dispatch{span: s}
	}
	if d := e.dispatch; !d.over {
		d.span, d.maybeOlder = r.world.since(d.first()), d.maybeOlder || r.hasOlderDrain()
		d.over = e.status == contract.EventDispatched || e.status == contract.EventCancelled && r.isAtRest()
	}
}

// checkSecret requires that what an operator is shown of an event holds no secret.
func (r *run) checkSecret(e *event, shown any) {
	if e.category.sensitive && strings.Contains(fmt.Sprintf("%s", shown), secretStart) {
		r.failf(privacy, "an operator is shown the secret of %v: %s", e, shown)
	}
}
