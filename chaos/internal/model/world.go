// Package model makes up an application from a seed, and says what each of its
// users should be told. It imports nothing of Belfry, so it shares no mistake with it.
package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// The channels.
const (
	Inbox = "inbox"
	Email = "email"
	Chat  = "chat"
)

// The event types. All go to the inbox and by email.
const (
	Changed = "task.changed"
	// Commented goes by email as digests.
	Commented = "task.commented"
	// Alerted is required, and the older configuration lacks it.
	Alerted = "task.alerted"
	// Reviewed has no email in the older configuration.
	Reviewed = "task.reviewed"
)

// Visitor starts the id of a user who may read everything, hears of one event, and is then erased.
const Visitor = "visitor"

const (
	tenants           = 3
	usersPerTenant    = 200
	projectsPerTenant = 20
	membersPerProject = 10
	tasksPerProject   = 15
)

// World is who follows, mutes and may read what. All tenants use the same ids.
type World struct {
	Tenants []*Tenant
	seed    uint64
}

// Tenant is one customer.
type Tenant struct {
	ID       string
	Users    []User
	Projects []*Project
}

// User may have turned channels off.
type User struct {
	ID  string
	Off []string
	// QuitsAt is the number of the event just before which they turn email off, or 0.
	QuitsAt int
}

// Source is a project or a task. A user may both follow and mute it.
type Source struct {
	ID                string
	Followers, Muters []string
}

// Project is readable, with its tasks, by its members alone.
type Project struct {
	Source
	Members []string
	Tasks   []Source
	// Leaver is a member until just before the event numbered LeavesAt is emitted.
	Leaver   string
	LeavesAt int
}

// NewWorld returns a world in which each project loses a member during the first so many events.
func NewWorld(seed uint64, events int) *World {
	r := rand.New(rand.NewPCG(seed, 0))
	w := &World{seed: seed}
	for i := range tenants {
		t := &Tenant{ID: fmt.Sprint("tenant", i)}
		for j := range usersPerTenant {
			user := User{ID: fmt.Sprint("user", j)}
			if r.IntN(2) == 0 {
				user.Off = append(user.Off, Email)
			}
			if r.IntN(20) == 0 {
				user.Off = append(user.Off, Inbox)
			}
			if r.IntN(10) == 0 {
				user.QuitsAt = r.IntN(events)
			}
			t.Users = append(t.Users, user)
		}
		for j := range projectsPerTenant {
			t.Projects = append(t.Projects, t.newProject(r, fmt.Sprint("project", j), events))
		}
		w.Tenants = append(w.Tenants, t)
	}
	return w
}

func (t *Tenant) newProject(r *rand.Rand, id string, events int) *Project {
	p := &Project{LeavesAt: r.IntN(events)}
	for _, i := range r.Perm(len(t.Users))[:membersPerProject] {
		p.Members = append(p.Members, t.Users[i].ID)
	}
	p.Leaver = pick(r, p.Members)
	p.Source = Source{ID: id, Followers: t.some(r, p, 2), Muters: t.some(r, p, r.IntN(2))}
	for i := range tasksPerProject {
		p.Tasks = append(p.Tasks, Source{ID: fmt.Sprint(id, "/task", i), Followers: t.some(r, p, 3), Muters: t.some(r, p, r.IntN(3))})
	}
	return p
}

// some picks n users, perhaps the same one twice. About one in five is no member.
func (t *Tenant) some(r *rand.Rand, p *Project, n int) (ids []string) {
	for range n {
		if r.IntN(5) == 0 {
			ids = append(ids, pick(r, t.Users).ID)
		} else {
			ids = append(ids, pick(r, p.Members))
		}
	}
	return ids
}

// user returns the zero value for a visitor.
func (t *Tenant) user(id string) User {
	if i := slices.IndexFunc(t.Users, func(u User) bool { return u.ID == id }); i >= 0 {
		return t.Users[i]
	}
	return User{}
}

// wants reports whether a channel is on when the event of that number is emitted.
func (u User) wants(channel string, n int) bool {
	return !slices.Contains(u.Off, channel) && (channel != Email || u.QuitsAt == 0 || n < u.QuitsAt)
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }
