package modeltest

import (
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
)

// settle ends all trouble and lets the work finish. Then nothing may be left over.
func (r *run) settle() {
	r.logf("settling begins")
	for r.hasDrains() {
		r.step((*run).finishDrain)
	}
	for r.hasOpen() {
		r.step((*run).endTransaction)
	}
	r.mendAdapters()
	// First with no operator, who is needed only for what an adapter refused or time ended.
	r.finishWork()
	for _, e := range r.world.events {
		if e.status == contract.EventFailed && r.clock.now().Sub(e.due) < giveUpAfter {
			r.failf(accounting, "%v was not taken back by a process that knows its type", e)
		}
	}
	for _, tenant := range tenants {
		r.replayIn(tenant, contract.ReplayInput{})
	}
	r.finishWork()

	for _, e := range r.world.events {
		if t := find(e.tellings, func(t *telling) bool { return t.traced && !t.ended }); t != nil {
			r.failf(accounting, "%v is still %s after a replay", t, t.status)
		}
		if e.status == contract.EventFailed {
			r.failf(accounting, "%v is still failed after a replay", e)
		}
		r.checkErasure(e)
	}
	for _, c := range r.world.cancels {
		r.checkCancelCount(c)
	}
	for _, tenant := range tenants {
		r.checkTenantIsDone(tenant)
	}
	if err := r.current.Health(r.t.Context()); err != nil {
		r.failf(accounting, "all work is done, and Health returns: %v", err)
	}
}

// finishWork has rounds enough for a reminder, its digest, and a probe of a held lane.
func (r *run) finishWork() {
	var pending *event
	for range 5 {
		r.step(func(r *run) { r.advance(2 * time.Hour) })
		r.step(func(r *run) { r.drainWith(r.current) })
		if pending = find(r.world.events, (*event).isPending); pending == nil {
			return
		}
	}
	r.failf(accounting, "%v never ends: %+v", pending, r.trace(pending))
}

func (e *event) isPending() bool {
	return e.status == contract.EventPending || slices.ContainsFunc(e.tellings, func(t *telling) bool { return t.status == contract.DeliveryPending })
}

// checkErasure requires that an erased user is gone from their own events, and that nothing else has changed.
func (r *run) checkErasure(e *event) {
	if !slices.ContainsFunc(e.stops, func(s stop) bool { return s.code == erased }) {
		return
	}
	trace := r.trace(e)
	for _, user := range users {
		named := strings.Contains(string(trace.Event.Payload)+trace.Title, user)
		own := user == e.actor || slices.Contains(e.hints, user)
		switch gone := e.stopped(r.world.now(), erased, user); {
		case own && gone == yes && named:
			r.failf(privacy, "%v still names %s: %q %s", e, user, trace.Title, trace.Event.Payload)
		case own && gone == no && !named:
			r.failf(isolation, "%v has lost %s to the erasure of another: %s", e, user, trace.Event.Payload)
		case !own && user == e.mentioned && !named:
			r.failf(isolation, "%v is not an event of %s, and has lost their mention: %s", e, user, trace.Event.Payload)
		}
	}
}

// checkCancelCount requires that a cancel has stopped at least what it counted.
func (r *run) checkCancelCount(c cancelCount) {
	var events, deliveries int
	for _, e := range c.events {
		if e.dispatch == nil {
			events++
		}
		for _, t := range e.tellings {
			if t.status != contract.DeliverySent && (t.status != "" || t.channel == email && e.stopped(r.world.now(), erased, t.user) != no) {
				deliveries++
			}
		}
	}
	if events < c.Events || deliveries < c.Deliveries {
		r.failf(accounting, "the cancel in %s counted %+v, and stopped at most %d events and %d deliveries", c.name, c.CancelResult, events, deliveries)
	}
}

func (r *run) checkTenantIsDone(tenant string) {
	for _, user := range users {
		p := person{tenant, user}
		r.checkInbox(p)
		for _, source := range append([]string{""}, sources...) {
			r.checkRow(row{p, source})
		}
	}
	stats := ask(r, r.asSystem(tenant), r.current.GetNotificationStats, contract.StatsInput{})
	for _, c := range append(stats.Channels, contract.ChannelBacklog{Channel: "events", Backlog: stats.Events}) {
		if c.Due+c.Waiting+c.Failed > 0 {
			r.failf(accounting, "all work of %s is done, and its stats show %+v", tenant, c)
		}
	}
}
