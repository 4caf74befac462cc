package modeltest

import (
	"cmp"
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
	r.mendRoles()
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
	r.finishWork() // an erasure may have waited for a guest's message

	now := r.world.present()
	for _, e := range r.world.events {
		if t := find(e.tellings, func(t *telling) bool { return t.traced && !t.ended && !t.hasFailedForGood(now) }); t != nil {
			r.failf(accounting, "%v is still %s after a replay", t, t.status)
		}
		if e.status == contract.EventFailed {
			r.failf(accounting, "%v is still failed after a replay", e)
		}
		r.checkErasure(e)
		r.checkErasedGuest(e)
	}
	for _, c := range r.world.cancels {
		r.checkCancelCount(c)
	}
	for _, tenant := range tenants {
		r.checkTenantIsDone(tenant)
	}
	r.checkSecretsAreGone()
	if err := r.current.Health(r.t.Context()); err != nil {
		r.failf(accounting, "all work is done, and Health returns: %v", err)
	}
}

// hasFailedForGood reports whether it is too late for a replay.
func (t *telling) hasFailedForGood(s span) bool {
	return t.status == contract.DeliveryFailed && s.isAfter(t.expiry()) != no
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
	if e.category.sensitive || !slices.ContainsFunc(e.stops, func(s stop) bool { return s.code == erased }) {
		return
	}
	trace := r.trace(e)
	for _, user := range users {
		named := strings.Contains(string(trace.Event.Payload)+trace.Title, user)
		own := user == e.actor || slices.ContainsFunc(e.hints, func(hint contract.Recipient) bool { return hint.UserID == user })
		switch gone := e.stopped(r.world.present(), erased, user); {
		case own && gone == yes && named:
			r.failf(privacy, "%v still names %s: %q %s", e, user, trace.Title, trace.Event.Payload)
		case own && gone == no && !named:
			r.failf(isolation, "%v has lost %s to the erasure of another: %s", e, user, trace.Event.Payload)
		case !own && user == e.inData && !named:
			r.failf(isolation, "%v is not an event of %s, and has lost their mention: %s", e, user, trace.Event.Payload)
		}
	}
}

// checkErasedGuest requires that the guest has had their message all the same, and is then gone from the event.
func (r *run) checkErasedGuest(e *event) {
	t := find(e.tellings, (*telling).isGuest)
	if t == nil || t.stopped(r.world.present(), erased, t.to) != yes {
		return
	}
	if payload := string(r.trace(e).Event.Payload); strings.Contains(payload, t.to) {
		r.failf(privacy, "%v still names %s: %s", e, t.to, payload)
	}
	mayHaveFailed := r.explainsFailure(t, contract.CodeAddressGone) || r.explainsFailure(t, contract.CodeTimedOut)
	if e.dispatch != nil && len(t.sends) == 0 && !mayHaveFailed && len(t.excuses(atSend|atCall, r.world.since(e.committed))) == 0 {
		r.failf(delivery, "%v was lost to the guest's erasure", t)
	}
}

// checkSecretsAreGone reads the tables, since no command would show a secret that is left.
func (r *run) checkSecretsAreGone() {
	var left []string
	r.must(r.pool.QueryRow(r.t.Context(), `SELECT array(
		SELECT payload FROM belfry.event WHERE strpos(payload, $1) > 0
		UNION ALL SELECT texts FROM belfry.event_content WHERE strpos(texts, $1) > 0)`, secretStart).Scan(&left))
	if len(left) > 0 {
		r.failf(privacy, "all work is done, and these secrets are still stored: %s", left)
	}
}

// checkCancelCount requires that a cancel has stopped at least what it counted.
func (r *run) checkCancelCount(c cancelCount) {
	var events, deliveries int
	for _, e := range c.events {
		if e.status != contract.EventDispatched {
			events++
		}
		for _, t := range e.tellings {
			if t.status != contract.DeliverySent && (t.status != "" || t.channel != inbox && e.stopped(r.world.present(), erased, cmp.Or(t.user, t.to)) != no) {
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
		r.checkPhones(p)
		for _, source := range append([]string{""}, sources...) {
			r.checkRow(row{p, source})
		}
	}
	for _, mailbox := range slices.Concat(users, guests) {
		r.checkMailbox(person{tenant, mailbox})
	}
	hasExpiredFailure := slices.ContainsFunc(r.world.events, func(e *event) bool {
		return e.tenant == tenant && slices.ContainsFunc(e.tellings, func(t *telling) bool { return t.hasFailedForGood(r.world.present()) })
	})
	stats := ask(r, r.asSystem(tenant), r.current.GetNotificationStats, contract.StatsInput{})
	for _, c := range append(stats.Channels, contract.ChannelBacklog{Channel: "events", Backlog: stats.Events}) {
		if c.Due+c.Waiting > 0 || c.Failed > 0 && !hasExpiredFailure {
			r.failf(accounting, "all work of %s is done, and its stats show %+v", tenant, c)
		}
	}
}
