package modeltest

import (
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
)

// The actions here are short series of others, all aimed at the focus. Chance alone would seldom put them in a row.

// stopDuringSend cancels, retracts or erases while a message is in flight.
func (r *run) stopDuringSend() {
	r.step((*run).emit)
	r.step((*run).emit)
	r.step((*run).holdSend)
	r.pinned = true
	defer func() { r.pinned = false }()
	if r.chance(40) {
		r.leaveOpen(r.focus.tenant)
	}
	r.step(pick(r, (*run).cancel, (*run).cancel, (*run).erase, (*run).replace, (*run).retract, (*run).retractFromUser))
	if r.chance(50) { // another process may clean up meanwhile
		r.step((*run).drain)
	}
	for r.hasDrains() {
		r.step((*run).finishDrain)
	}
	r.step((*run).replay)
	r.step((*run).drain)
}

// stopWaitingMessages stops messages that have been claimed and checked, and wait only for the one sender.
func (r *run) stopWaitingMessages() {
	r.pinned = true
	defer func() { r.pinned = false }()
	for range 6 {
		r.emit()
	}
	d := r.startDrain(r.narrow, hold{email, 1 + r.rand.IntN(3)})
	if d == nil {
		return
	}
	r.step(func(r *run) { r.awaitDrain(d) })
	if d.held == nil {
		return
	}
	// No checks come between these, since a message that waits for long is checked anew anyway.
	pick(r, (*run).cancel, (*run).retract)(r)
	for _, tx := range slices.Clone(r.open) {
		r.end(tx, true)
	}
	r.finish(d)
}

// stopBesideUser has one transaction go through the tasks, while a user writes to rows that are about all of them.
func (r *run) stopBesideUser() {
	r.pinned = true
	defer func() { r.pinned = false }()
	for _, r.focus.task = range tasks[:2] {
		r.step((*run).emit)
	}
	r.step((*run).drain)
	r.leaveOpen(r.focus.tenant)
	for _, i := range r.rand.Perm(len(tasks)) {
		r.focus.task = tasks[i]
		r.step(pick(r, (*run).retract, (*run).retractFromUser, (*run).cancel))
		r.step(pick(r, (*run).markAll, (*run).markAll, (*run).reschedule))
	}
	if r.hasOpen() {
		r.step((*run).endTransaction)
	}
}

// changeBeforeSend changes what the check before a send looks at, while messages wait for their time or a retry.
func (r *run) changeBeforeSend() {
	r.pinned = true
	defer func() { r.pinned = false }()
	phone := pick(r, phones...)
	r.registerPhone(r.focus.person, phone)
	r.failSends(phoneOf(r.focus.tenant, phone), outage{unavailable, 3})
	r.failSends(address{lane{r.focus.tenant, email}, r.focus.user}, outage{unavailable, 3})
	r.follow()
	for range 3 {
		r.emit()
	}
	r.step((*run).drain)
	handOver := func(r *run) { r.registerPhone(person{r.focus.tenant, pick(r, users...)}, phone) }
	for range 2 {
		r.step(pick(r, handOver, (*run).markAll, (*run).mute, (*run).choose, (*run).setDefault, (*run).changeAccess, (*run).move, (*run).reportFeedback))
	}
	r.step(func(r *run) { r.advance(8 * time.Minute) })
	r.step((*run).drain)
}

// changeBetweenSteps comes between the steps of a dispatch, which a role that cannot be listed keeps apart.
func (r *run) changeBetweenSteps() {
	r.pinned = true
	defer func() { r.pinned = false }()
	role := pick(r, roles...)
	broken := fact{everybody(r.focus.tenant), cannotList, role}
	r.hostSets(fact{r.focus.person, isIn, role}, true)
	r.hostSets(broken, true)
	e := r.newEvent()
	e.groups = append(e.groups, contract.RecipientGroup{SourceType: "role", SourceID: role, Reason: mentioned})
	r.inTransaction(e.tenant, nil, func(tx *transaction) { r.log(tx, e) })
	r.step((*run).drain)
	r.step(pick(r, (*run).cancel, (*run).retract, (*run).retractFromUser, (*run).erase, (*run).choose, (*run).move))
	if r.chance(50) {
		r.step((*run).drain)
	}
	r.hostSets(broken, false)
	r.step(func(r *run) { r.advance(40 * time.Second) })
	r.step((*run).drain)
}

// leaveOpen begins a transaction that the tenant's next cancels, retractions and erasures join.
func (r *run) leaveOpen(tenant string) {
	if !slices.ContainsFunc(r.open, func(tx *transaction) bool { return tx.tenant == tenant && len(tx.projects) > 0 }) {
		tx := r.begin(tenant)
		tx.leftOpen, tx.projects = true, slices.Clone(projects)
	}
}
