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

func (r *run) cancel() {
	at := r.target()
	in := contract.CancelInput{SourceType: "task", SourceID: at.task}
	if r.chance(20) {
		in.EventType = pick(r, categories...).key
	}
	r.inTransaction(at.tenant, []string{projectOf(at.task)}, func(tx *transaction) {
		r.logf("%s cancels %v in %s", tx.name, in, at.tenant)
		result, _ := callIn(r, tx, tx.process.CancelNotificationEvents, in)
		covered := r.stopEvents(tx, stop{code: contract.CodeCancelled}, func(e *event) bool {
			return e.task == at.task && (in.EventType == "" || in.EventType == e.category.key)
		})
		tx.effects = append(tx.effects, func(state) { r.world.cancels = append(r.world.cancels, cancelCount{result, tx.name, covered}) })
	})
}

func (r *run) retract() {
	at := r.target()
	r.retractFrom(at.tenant, "", r.source(at))
}

func (r *run) retractFromUser() {
	at := r.target()
	r.retractFrom(at.tenant, at.user, r.source(at))
}

// retractFrom takes a source back from a user or, with none, from everybody.
func (r *run) retractFrom(tenant, user, source string) {
	r.inTransaction(tenant, []string{projectOf(source)}, func(tx *transaction) {
		in := contract.RetractInput{SourceType: typeOf(source), SourceID: source, UserID: user}
		r.logf("%s retracts %v in %s", tx.name, in, tenant)
		callIn(r, tx, tx.process.RetractNotifications, in)
		r.stopEvents(tx, stop{code: contract.CodeRetracted, user: user}, func(e *event) bool { return e.task == source || projectOf(e.task) == source })
		ended := func(x row) bool { return x.tenant == tenant && x.source == source && (user == "" || x.user == user) }
		tx.endFacts(ended, func(f fact) bool { return f.kind == follows && ended(row{f.person, f.subject}) })
	})
}

func (r *run) erase() {
	p := r.target().person
	r.inTransaction(p.tenant, projects, func(tx *transaction) {
		r.logf("%s erases %v", tx.name, p)
		callIn(r, tx, tx.process.EraseNotificationUser, contract.EraseUserInput{UserID: p.user})
		r.stopEvents(tx, stop{code: erased, user: p.user}, func(*event) bool { return true })
		tx.endFacts(func(x row) bool { return x.person == p }, func(f fact) bool {
			return f.person == p && slices.Contains([]factKind{follows, mutes, optedOut}, f.kind)
		})
	})
}

// stopEvents has the commit of tx stop the matching events that have been logged so far, and returns them.
func (r *run) stopEvents(tx *transaction, s stop, match func(*event) bool) (covered []*event) {
	tx.hasStop = true
	cover := func(events []*event, covers answer) {
		for _, e := range events {
			if e.tenant == tx.tenant && match(e) {
				covered = append(covered, e)
				tx.effects = append(tx.effects, func(next state) { e.stops = append(e.stops, stop{s.code, s.user, next.number, covers}) })
			}
		}
	}
	cover(r.world.events, yes)
	for _, other := range r.open {
		cover(other.events, max(maybe, when(other == tx)))
	}
	return covered
}

// endFacts has the commit of tx end some facts, which are stored in some rows.
func (tx *transaction) endFacts(rows func(row) bool, facts func(fact) bool) {
	tx.wrote = append(tx.wrote, rows)
	tx.effects = append(tx.effects, func(next state) {
		maps.DeleteFunc(next.facts, func(f fact, _ bool) bool { return facts(f) })
	})
}
