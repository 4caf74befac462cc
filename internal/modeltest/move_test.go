package modeltest

import "slices"

// There are two projects, so one fact says where a task or an event is: whether it has left the one that it began in.

func otherProject(project string) string { return projects[1-slices.Index(projects, project)] }

// home returns the project that the host has a task in.
func (s state) home(tenant, task string) string {
	if s.holds(everybody(tenant), hasMoved, task) {
		return otherProject(firstProject(task))
	}
	return firstProject(task)
}

// inProject asks about the event's parent, which its task's later moves change.
func (e *event) inProject(s span, ask func(project string) answer) answer {
	return either(s.holds(everybody(e.tenant), hasMoved, e.id), ask(otherProject(e.parent)), ask(e.parent))
}

// isLockedOut goes by where the task is, whatever an event says.
func (s span) isLockedOut(p person, task string) answer {
	first := firstProject(task)
	return either(s.holds(everybody(p.tenant), hasMoved, task), s.holds(p, lockedOut, otherProject(first)), s.holds(p, lockedOut, first))
}

// move takes along the task's events that were logged before, committed or not.
func (r *run) move() {
	e := r.newEvent()
	e.moved, e.parent = true, otherProject(e.parent)
	r.inTransaction(e.tenant, projects, func(tx *transaction) {
		tx.effects = append(tx.effects, set(fact{everybody(e.tenant), hasMoved, e.task}, e.parent != firstProject(e.task)))
		for earlier := range r.loggedSoFar(tx) {
			if earlier.task == e.task {
				tx.effects = append(tx.effects, set(fact{everybody(e.tenant), hasMoved, earlier.id}, earlier.parent != e.parent))
			}
		}
		r.logf("%s moves %s to %s", tx.name, e.task, e.parent)
		r.log(tx, e)
	})
}
