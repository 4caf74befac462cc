package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Fate is what an emitter does with an event.
type Fate int

// An event exists in the end unless it is RolledBack or Undone.
const (
	Committed  Fate = iota
	Retried         // rolled back, and then committed
	Duplicated      // committed by two transactions at once
	Cancelled       // committed, and then cancelled in a race with the dispatcher
	Retracted       // committed, and then retracted in such a race
	Withdrawn       // committed, and then retracted from its Subject
	Erased          // committed, and then its Subject is erased
	Spared          // committed, and then cancelled and retracted in a transaction that rolls back
	RolledBack      // with its whole transaction
	Undone          // rolled back to a savepoint, in a transaction that commits
)

// Commits reports whether the event exists in the end.
func (f Fate) Commits() bool { return f != RolledBack && f != Undone }

// HasDraft reports whether the event has a task of its own, since what follows takes all events of its source.
func (f Fate) HasDraft() bool {
	return f == Cancelled || f == Retracted || f == Withdrawn || f == Spared
}

var fates = slices.Concat(slices.Repeat([]Fate{Committed}, 84), []Fate{Cancelled, Cancelled, Retracted, Withdrawn, Spared},
	slices.Repeat([]Fate{Retried, Duplicated, RolledBack}, 6), []Fate{Duplicated, Duplicated, Undone, Undone})

var types = []string{Changed, Changed, Changed, Changed, Commented, Commented, Commented, Commented, Alerted, Reviewed}

// eraseEvery is rare, since an erasure may read all events of its tenant.
const eraseEvery = 1500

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
	// Reminder is set if it falls due a little after it is emitted.
	Reminder bool
	// Subject is a hinted user who is busy in their inbox while the event is cancelled, retracted or erased.
	Subject string
}

// Event returns the event of that number, which depends on nothing but the seed.
func (w *World) Event(n int) Event {
	r := rand.New(rand.NewPCG(w.seed, uint64(n)+1))
	e := Event{N: n, Fate: pick(r, fates), Type: pick(r, types), Tenant: pick(r, w.Tenants)}
	e.Project = pick(r, e.Tenant.Projects)
	e.Task, e.Actor, e.Hints = pick(r, e.Project.Tasks), pick(r, e.Project.Members), e.Tenant.some(r, e.Project, r.IntN(3))
	e.Reminder = r.IntN(20) == 0
	switch {
	case n%eraseEvery == eraseEvery/10:
		e.Fate, e.Subject = Erased, fmt.Sprint(Visitor, n)
		e.Hints = append(e.Hints, e.Subject)
	case e.Fate.HasDraft():
		e.Task = Source{ID: fmt.Sprint(e.Project.ID, "/draft", n), Followers: e.Tenant.some(r, e.Project, 2), Muters: e.Tenant.some(r, e.Project, 1)}
		e.Subject = pick(r, e.Project.Members)
		e.Hints = append(e.Hints, e.Subject)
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
	users := e.Project.Members
	if e.Fate == Erased {
		users = append(slices.Clone(users), e.Subject)
	}
	for _, user := range users {
		reason := e.reasonFor(user)
		if reason == "" || !e.readableBy(user) || user == e.Actor {
			continue
		}
		for _, channel := range []string{Inbox, Email} {
			if e.Type == Alerted || e.Tenant.user(user).wants(channel, e.N) {
				owed = append(owed, Telling{e.N, e.Tenant.ID, channel, user, reason})
			}
		}
	}
	if e.Room != "" {
		owed = append(owed, Telling{e.N, e.Tenant.ID, Chat, e.Room, ""})
	}
	return owed
}

// takenBack reports whether a retraction or an erasure covers t in the end.
func (e Event) takenBack(t Telling) bool {
	return e.Fate == Retracted || (e.Fate == Withdrawn || e.Fate == Erased) && t.To == e.Subject
}

// hidden reports whether t is in the inbox of somebody who has left the project by the end.
func (e Event) hidden(t Telling) bool { return t.Channel == Inbox && t.To == e.Project.Leaver }

func (e Event) readableBy(user string) bool {
	return strings.HasPrefix(user, Visitor) || slices.Contains(e.Project.Members, user) && (user != e.Project.Leaver || e.N < e.Project.LeavesAt)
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
