package modeltest

import "slices"

// The actions here are short series of others, all aimed at the focus. Chance alone would seldom put them in a row.

// stopDuringSend cancels, retracts or erases while one message is in flight and others wait for its sender.
func (r *run) stopDuringSend() {
	r.step((*run).emit)
	r.step((*run).emit)
	r.step((*run).holdSend)
	r.pinned = true
	defer func() { r.pinned = false }()
	if r.chance(40) {
		r.leaveOpen(r.focus.tenant)
	}
	r.step(pick(r, (*run).cancel, (*run).cancel, (*run).erase, (*run).retract, (*run).retractFromUser))
	if r.chance(50) { // another process may clean up meanwhile
		r.step((*run).drain)
	}
	for r.hasDrains() {
		r.step((*run).finishDrain)
	}
	r.step((*run).replay)
	r.step((*run).drain)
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

// leaveOpen begins a transaction that the tenant's next cancels, retractions and erasures join.
func (r *run) leaveOpen(tenant string) {
	if !slices.ContainsFunc(r.open, func(tx *transaction) bool { return tx.tenant == tenant && len(tx.projects) > 0 }) {
		tx := r.begin(tenant)
		tx.leftOpen, tx.projects = true, slices.Clone(projects)
	}
}
