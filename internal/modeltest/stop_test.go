package modeltest

import (
	"maps"
	"slices"

	"github.com/belfry/belfry/contract"
)

// cancelCount is what a cancel said that it had stopped, and the events that it covered.
type cancelCount struct {
	contract.CancelResult
	name   string
	events []*event
}

// scope is what a cancel or a retraction names. An empty type or tag means all.
type scope struct{ source, eventType, tag string }

func (r *run) pickScope(source string) scope {
	s := scope{source: source}
	if r.chance(15) {
		s.eventType = pick(r, categories...).key
	}
	if r.chance(20) {
		s.tag = pick(r, tags...)
	}
	return s
}

// covers goes by the parent that the event has in a state. A tag is only of the source itself.
func (s scope) covers(now state, e *event) bool {
	within := e.inProject(span{states: []state{now}}, func(project string) answer { return when(project == s.source) }) == yes
	return (e.task == s.source || within && s.tag == "") && (s.eventType == "" || s.eventType == e.category.key) && (s.tag == "" || s.tag == e.tag)
}

func everything(state, *event) bool { return true }

func (r *run) cancel() {
	at := r.target()
	of := r.pickScope(at.task)
	in := contract.CancelInput{SourceType: "task", SourceID: at.task, EventType: of.eventType, Tag: of.tag}
	r.inTransaction(at.tenant, []string{firstProject(at.task)}, func(tx *transaction) {
		r.logf("%s cancels %v in %s", tx.name, in, at.tenant)
		result, _ := callIn(r, tx, tx.process.CancelNotificationEvents, in)
		count := cancelCount{CancelResult: result, name: tx.name}
		for e := range r.loggedSoFar(tx) {
			if of.covers(r.world.now(), e) {
				count.events = append(count.events, e)
			}
		}
		r.stopEvents(tx, stop{code: contract.CodeCancelled}, of.covers)
		tx.effects = append(tx.effects, func(state) { r.world.cancels = append(r.world.cancels, count) })
	})
}

func (r *run) retract() {
	at := r.target()
	r.retractFrom(at.tenant, "", r.pickScope(r.source(at)))
}

func (r *run) retractFromUser() {
	at := r.target()
	r.retractFrom(at.tenant, at.user, r.pickScope(r.source(at)))
}

// retractFrom takes a source back from a user or, with none, from everybody.
func (r *run) retractFrom(tenant, user string, of scope) {
	r.inTransaction(tenant, []string{firstProject(of.source)}, func(tx *transaction) {
		in := contract.RetractInput{SourceType: typeOf(of.source), SourceID: of.source, UserID: user, EventType: of.eventType, Tag: of.tag}
		r.logf("%s retracts %v in %s", tx.name, in, tenant)
		callIn(r, tx, tx.process.RetractNotifications, in)
		r.stopEvents(tx, stop{code: contract.CodeRetracted, user: user}, of.covers)
		if of.eventType+of.tag == "" {
			ended := func(x row) bool { return x.tenant == tenant && x.source == of.source && (user == "" || x.user == user) }
			tx.endFacts(ended, func(f fact) bool { return f.kind == follows && ended(row{f.person, f.subject}) })
		}
	})
}

func (r *run) erase() {
	p := r.target().person
	r.erasePerson(p, contract.EraseUserInput{UserID: p.user})
}

func (r *run) eraseGuest() {
	p := person{r.target().tenant, pick(r, guests...)}
	r.erasePerson(p, contract.EraseUserInput{Aliases: []string{p.user}})
}

func (r *run) erasePerson(p person, in contract.EraseUserInput) {
	r.inTransaction(p.tenant, projects, func(tx *transaction) {
		r.logf("%s erases %v", tx.name, p)
		callIn(r, tx, tx.process.EraseNotificationUser, in)
		r.stopEvents(tx, stop{code: erased, user: p.user}, everything)
		called, logged := r.world.latest(), r.loggedSoFar(tx)
		tx.endFacts(func(x row) bool { return x.person == p }, func(f fact) bool {
			switch {
			case f.person != p:
				return false
			case f.kind == owns:
				return r.world.devices[phoneOf(p.tenant, f.subject)].registered <= called
			case f.kind == hasRead:
				return logged[r.world.event(p.tenant, f.subject)] == yes
			}
			return slices.Contains([]factKind{follows, mutes, optedOut, optedIn, isListedAs}, f.kind)
		})
		tx.effects = append(tx.effects, set(fact{p, isBeingErased, ""}, true))
	})
}

// loggedSoFar returns the events of a transaction's tenant, with maybe for those that another has yet to commit.
func (r *run) loggedSoFar(tx *transaction) map[*event]answer {
	logged := make(map[*event]answer)
	for _, e := range r.world.events {
		logged[e] = yes
	}
	for _, other := range r.open {
		for _, e := range other.events {
			logged[e] = max(maybe, when(other == tx))
		}
	}
	maps.DeleteFunc(logged, func(e *event, _ answer) bool { return e.tenant != tx.tenant })
	return logged
}

// stopEvents has the commit of tx stop the matching events that have been logged so far.
func (r *run) stopEvents(tx *transaction, s stop, match func(state, *event) bool) {
	tx.hasStop = true
	for e, covers := range r.loggedSoFar(tx) {
		tx.effects = append(tx.effects, func(next state) {
			if match(next, e) { // next has the moves that tx made before this call
				e.stops = append(e.stops, stop{s.code, s.user, next.number, covers})
			}
		})
	}
}

// endFacts has the commit of tx end some facts, which are stored in some rows.
func (tx *transaction) endFacts(rows func(row) bool, facts func(fact) bool) {
	tx.wrote = append(tx.wrote, rows)
	tx.effects = append(tx.effects, func(next state) {
		maps.DeleteFunc(next.facts, func(f fact, _ bool) bool { return facts(f) })
	})
}
