package modeltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Both tenants use the same ids. A task's id starts with that of the project in which it begins.
var (
	tenants  = []string{"acme", "zeta"}
	users    = []string{"ada", "bob", "cyd", "dan", "eve", "fay"}
	projects = []string{"p", "q"}
	tasks    = []string{"p/1", "p/2", "p/3", "q/1"}
	sources  = slices.Concat(projects, tasks)
	rooms    = []string{"#dev", "#ops"}
	guests   = []string{"kim@example.com", "lee@example.com"}
	phones   = []string{"phone1", "phone2", "phone3"}
	roles    = []string{"admins", "staff"}
	tags     = []string{"alpha", "beta"}
)

func firstProject(source string) string {
	project, _, _ := strings.Cut(source, "/")
	return project
}

func typeOf(source string) string {
	if source == firstProject(source) {
		return "project"
	}
	return "task"
}

// person is a user of one tenant.
type person struct{ tenant, user string }

func (p person) String() string { return p.tenant + "/" + p.user }

// everybody has the facts that are about a whole tenant.
func everybody(tenant string) person { return person{tenant: tenant} }

// fact is something that is true or false of a person.
type fact struct {
	person
	kind    factKind
	subject string
}

func (f fact) String() string { return fmt.Sprintf("“%v %s %s”", f.person, f.kind, f.subject) }

type factKind string

const (
	follows       factKind = "follows"          // a source
	mutes         factKind = "mutes"            // a source
	lockedOut     factKind = "is locked out of" // a project
	optedOut      factKind = "has turned off"   // a category, or "*", on a channel: see cell
	optedIn       factKind = "has turned on"    // likewise
	hasRead       factKind = "has read"         // an event, by id
	isIn          factKind = "is in"            // a role
	owns          factKind = "owns"             // a phone
	isListedAs    factKind = "is listed as"     // a kind of feedback
	isBeingErased factKind = "is being erased"
	isForgotten   factKind = "is forgotten" // once an erasure is cleaned up

	// These are facts of everybody.
	hasMoved   factKind = "has moved"   // a task, or an event by id
	cannotList factKind = "cannot list" // a role
	locks      factKind = "locks"       // a cell
)

// state is the world at one moment. It never changes.
type state struct {
	number int
	began  time.Time
	facts  map[fact]bool
}

func (s state) holds(p person, kind factKind, subject string) bool {
	return s.facts[fact{p, kind, subject}]
}

// world is the model: every state so far, and the events that were committed.
type world struct {
	mu     sync.Mutex // guards states, which the host's callbacks read
	states []state

	clock  *clock
	events []*event
	// cancels holds what each committed cancel said that it had stopped.
	cancels []cancelCount
	// rescheduled is when each person, or tenant, last changed a digest or a pause.
	rescheduled map[person]time.Time
	logged      int
	devices     map[address]device
	phoneByID   map[string]string
}

func newWorld(c *clock) *world {
	return &world{
		clock: c, states: []state{{facts: map[fact]bool{}}}, rescheduled: map[person]time.Time{},
		devices: map[address]device{}, phoneByID: map[string]string{},
	}
}

func (w *world) now() state {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.states[len(w.states)-1]
}

func (w *world) latest() int { return w.now().number }

// since returns the states from that number on.
func (w *world) since(number int) span {
	w.mu.Lock()
	defer w.mu.Unlock()
	return span{w.states[number:], w.clock.now()}
}

func (w *world) present() span { return w.since(w.latest()) }

// effect is what an action does to the next state.
type effect func(next state)

func (w *world) change(effects ...effect) {
	next := w.now()
	next = state{next.number + 1, w.clock.now(), maps.Clone(next.facts)}
	for _, apply := range effects {
		apply(next)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.states = append(w.states, next)
}

func set(f fact, value bool) effect {
	return func(next state) { next.facts[f] = value }
}

func (w *world) reschedule(p person) effect {
	return func(next state) { w.rescheduled[p] = next.began }
}

// lastRescheduled is zero if neither the user nor their tenant has ever had a digest or a pause.
func (w *world) lastRescheduled(p person) time.Time {
	return slices.MaxFunc([]time.Time{w.rescheduled[p], w.rescheduled[everybody(p.tenant)]}, time.Time.Compare)
}

func (w *world) event(tenant, id string) *event {
	for _, e := range w.events {
		if e.tenant == tenant && e.id == id {
			return e
		}
	}
	return nil
}
