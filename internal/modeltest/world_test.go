package modeltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belfry/belfry/contract"
)

// Both tenants use the same ids. A task's id starts with that of its project.
var (
	tenants  = []string{"acme", "zeta"}
	users    = []string{"ada", "bob", "cyd", "dan", "eve", "fay"}
	projects = []string{"p", "q"}
	tasks    = []string{"p/1", "p/2", "p/3", "q/1"}
	sources  = slices.Concat(projects, tasks)
	rooms    = []string{"#dev", "#ops"}
)

func projectOf(source string) string {
	project, _, _ := strings.Cut(source, "/")
	return project
}

func typeOf(source string) string {
	if source == projectOf(source) {
		return "project"
	}
	return "task"
}

// person is a user of one tenant.
type person struct{ tenant, user string }

func (p person) String() string { return p.tenant + "/" + p.user }

// fact is something that is true or false of a person.
type fact struct {
	person
	kind    factKind
	subject string
}

func (f fact) String() string { return fmt.Sprintf("“%v %s %s”", f.person, f.kind, f.subject) }

type factKind string

const (
	follows   factKind = "follows"          // a source
	mutes     factKind = "mutes"            // a source
	lockedOut factKind = "is locked out of" // a project
	optedOut  factKind = "has turned off"   // a category, or "*", on a channel: see cell
	hasRead   factKind = "has read"         // an event, by id
)

func cell(category, channel string) string { return category + " by " + channel }

// state is the world at one moment. It never changes.
type state struct {
	number int
	facts  map[fact]bool
}

func (s state) holds(p person, kind factKind, subject string) bool {
	return s.facts[fact{p, kind, subject}]
}

// world is the model: every state so far, and the events that were committed.
type world struct {
	mu     sync.Mutex // guards states, which the host's callbacks read
	states []state

	events []*event
	// cancels holds what each committed cancel said that it had stopped.
	cancels []cancelCount
	// rescheduled is when each person last changed a digest or a pause.
	rescheduled map[person]time.Time
	logged      int
}

func newWorld() *world {
	return &world{states: []state{{facts: map[fact]bool{}}}, rescheduled: map[person]time.Time{}}
}

func (w *world) now() state {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.states[len(w.states)-1]
}

func (w *world) latest() int { return w.now().number }

// since returns the states from that number on.
func (w *world) since(number int) []state {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.states[number:]
}

// effect is what an action does to the next state.
type effect func(next state)

func (w *world) change(effects ...effect) {
	next := w.now()
	next = state{next.number + 1, maps.Clone(next.facts)}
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

func (w *world) event(tenant, id string) *event {
	for _, e := range w.events {
		if e.tenant == tenant && e.id == id {
			return e
		}
	}
	return nil
}

type event struct {
	id, tenant, task, actor string
	category                category
	hints                   []string
	envelope                contract.Envelope
	// mentioned is a user whose id is in its data, whether or not the event is theirs.
	mentioned string
	// committed is the first state in which it exists, and due the time from which it may be dispatched.
	committed int
	due       time.Time
	stops     []stop
	tellings  []*telling

	status contract.EventStatus
	// dispatch is nil until the event has been seen to be dispatched.
	dispatch *dispatch
}

func (e *event) String() string {
	return fmt.Sprintf("event %s (%s on %s of %s)", e.id, e.category.key, e.task, e.tenant)
}

// dispatch is what is known of the moment when an event was dispatched.
type dispatch struct {
	states []state // it read one of these
	before time.Time
	// maybeOlder is set if the process with the older configuration may have done it.
	maybeOlder bool
}

// stop is a cancel, a retraction or an erasure that covers an event.
type stop struct {
	code contract.Code
	user string // empty for everybody
	from int    // the first state in which it holds
	// covers is maybe for an event that another transaction had logged, but not committed, at the call.
	covers answer
}

// telling is one event on one channel for one user or room, whether or not it is owed.
type telling struct {
	*event
	channel, user, room string

	// traced is set once the outcome of the dispatch has been checked, and ended once nothing more can happen.
	traced, ended bool
	inInbox       bool
	status        contract.DeliveryStatus
	sends         []*send
}

func (t *telling) String() string {
	return fmt.Sprintf("%v for %s by %s", t.event, t.user+t.room, t.channel)
}

func (t *telling) person() person { return person{t.tenant, t.user} }

func (t *telling) address() address { return address{lane{t.tenant, t.channel}, t.user + t.room} }

func (t *telling) accepted() bool {
	return slices.ContainsFunc(t.sends, func(s *send) bool { return s.reply == accept })
}

func (e *event) telling(channel, to string) *telling {
	for _, t := range e.tellings {
		if t.channel == channel && t.user+t.room == to {
			return t
		}
	}
	return nil
}
