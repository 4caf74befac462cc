package modeltest

// action is one step of a history.
type action struct {
	weight int
	// ready is nil for an action that is always possible.
	ready func(*run) bool
	do    func(*run)
}

var actions = []action{
	// Callers, each in a new transaction or one that is open.
	{22, nil, (*run).emit},
	{1, nil, (*run).emitAgain},
	{3, nil, (*run).replace},
	{3, nil, (*run).move},
	{4, nil, (*run).addFollowers},
	{3, nil, (*run).cancel},
	{2, nil, (*run).retract},
	{2, nil, (*run).retractFromUser},
	{1, nil, (*run).erase},
	{1, nil, (*run).eraseGuest},
	{9, (*run).hasOpen, (*run).endTransaction},

	// Users, their administrators and the host.
	{3, nil, (*run).follow},
	{2, nil, (*run).mute},
	{4, nil, (*run).choose},
	{1, nil, (*run).resetChoice},
	{3, nil, (*run).setDefault},
	{1, nil, (*run).setDefaultDigest},
	{2, nil, (*run).reschedule},
	{2, nil, (*run).mark},
	{2, nil, (*run).markAll},
	{3, nil, (*run).changeAccess},
	{2, nil, (*run).changeRole},
	{1, nil, (*run).breakRole},
	{3, nil, (*run).register},
	{1, nil, (*run).signOut},

	// Executors, operators, the outside world and time.
	{10, nil, (*run).drain},
	{2, nil, (*run).drainInBackground},
	{7, nil, (*run).holdSend},
	{16, (*run).hasDrains, (*run).finishDrain},
	{4, nil, (*run).breakAdapter},
	{1, nil, (*run).mendAdapters},
	{2, nil, (*run).replay},
	{2, nil, (*run).reportFeedback},
	{2, nil, (*run).liftSuppression},
	{6, nil, (*run).passTime},

	// What is rare becomes likely at the moments when it can do most harm.
	{5, nil, (*run).stopDuringSend},
	{3, nil, (*run).stopWaitingMessages},
	{2, nil, (*run).stopBesideUser},
	{4, nil, (*run).changeBeforeSend},
	{3, nil, (*run).changeBetweenSteps},
	{6, (*run).hasHeldSend, (*run).cancel},
	{2, (*run).hasHeldSend, (*run).erase},
	{3, (*run).hasHeldSend, (*run).retract},
	{4, (*run).hasHeldSend, (*run).register},
	{5, (*run).hasOpenStop, (*run).markAll},
	{5, (*run).hasOpenStop, (*run).reschedule},
	{4, (*run).hasOpenStop, (*run).retract},
	{2, (*run).hasOpenStop, (*run).follow},
	{2, (*run).hasOpenStop, (*run).mute},
}

func (r *run) pickAction() func(*run) {
	var chosen func(*run)
	total := 0
	for _, a := range actions {
		if a.ready == nil || a.ready(r) {
			if total += a.weight; r.rand.IntN(total) < a.weight {
				chosen = a.do
			}
		}
	}
	return chosen
}

// target is whom and what an action is about.
type target struct {
	person
	task string
}

func (r *run) target() target {
	at := r.focus
	if r.pinned {
		return at
	}
	if r.chance(25) {
		at.tenant = pick(r, tenants...)
	}
	if r.chance(35) {
		at.user = pick(r, users...)
	}
	if r.chance(35) {
		at.task = pick(r, tasks...)
	}
	return at
}

// source returns the target's task, or sometimes a project.
func (r *run) source(at target) string {
	if !r.pinned && r.chance(30) {
		return pick(r, firstProject(at.task), r.world.now().home(at.tenant, at.task))
	}
	return at.task
}
