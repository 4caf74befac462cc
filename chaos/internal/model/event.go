package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Fate is what an emitter does with an event.
type Fate int

// An event exists in the end unless it is RolledBack or Undone.
const (
	Committed  Fate = iota
	Retried         // rolled back, and then committed
	Duplicated      // committed by two transactions at once
	Cancelled       // committed, and then cancelled in a race with the dispatcher
	RolledBack      // with its whole transaction
	Undone          // rolled back to a savepoint, in a transaction that commits
)

// Commits reports whether the event exists in the end.
func (f Fate) Commits() bool { return f != RolledBack && f != Undone }

var fates = slices.Concat(slices.Repeat([]Fate{Committed}, 38), []Fate{
	Retried, Retried, Retried, Duplicated, Duplicated, Duplicated, Duplicated, Cancelled, RolledBack, RolledBack, RolledBack, Undone,
})

// Event is a change to a task, whose parent is its project.
type Event struct {
	N       int
	Fate    Fate
	Type    string
	Tenant  *Tenant
	Project *Project
	Task    Source
	Actor   string
	Hints   []string
	// Room is a chat destination, or empty.
	Room string
}

// Event returns the event of that number, which depends on nothing but the seed.
func (w *World) Event(n int) Event {
	r := rand.New(rand.NewPCG(w.seed, uint64(n)+1))
	e := Event{N: n, Fate: pick(r, fates), Type: pick(r, []string{Changed, Commented}), Tenant: pick(r, w.Tenants)}
	e.Project = pick(r, e.Tenant.Projects)
	e.Task, e.Actor, e.Hints = pick(r, e.Project.Tasks), pick(r, e.Project.Members), e.Tenant.some(r, e.Project, r.IntN(3))
	if e.Fate == Cancelled { // a task of its own, since a cancel takes all events of its source
		e.Task = Source{ID: fmt.Sprint(e.Project.ID, "/draft", n)}
	}
	if r.IntN(10) == 0 {
		e.Room = "#" + e.Project.ID
	}
	return e
}

// Plan returns the first events, up to where so many of them commit.
func (w *World) Plan(commits int) (events []Event) {
	for commits > 0 {
		e := w.Event(len(events))
		if events = append(events, e); e.Fate.Commits() {
			commits--
		}
	}
	return events
}

// Telling is one event reaching one user or room over one channel.
type Telling struct {
	N                   int
	Tenant, Channel, To string
	// Reason is empty for a room.
	Reason string
}

// Owed returns whom the event should reach, if nothing changes after it is emitted.
func (e Event) Owed() (owed []Telling) {
	for _, user := range e.Project.Members {
		reason := e.reasonFor(user)
		if reason == "" || !e.readableBy(user) || user == e.Actor {
			continue
		}
		for _, channel := range []string{Inbox, Email} {
			if e.Tenant.wants(user, channel) {
				owed = append(owed, Telling{e.N, e.Tenant.ID, channel, user, reason})
			}
		}
	}
	if e.Room != "" {
		owed = append(owed, Telling{e.N, e.Tenant.ID, Chat, e.Room, ""})
	}
	return owed
}

func (e Event) readableBy(user string) bool {
	return slices.Contains(e.Project.Members, user) && (user != e.Project.Leaver || e.N < e.Project.LeavesAt)
}

// reasonFor is empty for a user who should not hear. The order of the cases is the rule.
func (e Event) reasonFor(user string) string {
	switch {
	case slices.Contains(e.Hints, user):
		return "mentioned"
	case slices.Contains(e.Task.Muters, user):
		return ""
	case slices.Contains(e.Task.Followers, user):
		return "following"
	case slices.Contains(e.Project.Muters, user):
		return ""
	case slices.Contains(e.Project.Followers, user):
		return "following_parent"
	}
	return ""
}
