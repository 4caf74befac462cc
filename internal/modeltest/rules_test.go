package modeltest

import (
	"slices"

	"github.com/belfry/belfry/contract"
)

// answer is maybe where the manual allows either outcome.
type answer int

const (
	no answer = iota
	maybe
	yes
)

func when(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// stage is a set of the moments at which Belfry looks at a rule.
type stage int

const (
	atDispatch stage = 1 << iota
	atSend
	// atCall is later than atSend: once a sender is free, just before the adapter is called.
	atCall
	atReading
)

// erased is no code of Belfry's, since an erasure leaves no trace.
const erased contract.Code = "(erased)"

// rule is a reason not to tell somebody, with the code that the trace gives for it.
type rule struct {
	code    contract.Code
	stages  stage
	applies func(state, *telling) answer
}

var rules = []rule{
	{contract.CodeNotInAudience, atDispatch, ofUsers(outsideAudience)},
	{contract.CodeIsActor, atDispatch, ofUsers(isActor)},
	{contract.CodeMuted, atDispatch, ofUsers(nearestIsMuted)},
	{contract.CodeMuted, atSend, ofUsers(mutedSince)},
	{contract.CodeNoAccess, atDispatch | atSend | atReading, ofUsers(mayNotRead)},
	{contract.CodeOptedOut, atDispatch | atSend, ofUsers(turnedOff)},
	{contract.CodeAlreadyRead, atSend, ofUsers(alreadyRead)},
	{contract.CodeCancelled, atDispatch | atCall, stoppedBy(contract.CodeCancelled)},
	{contract.CodeRetracted, atDispatch | atCall | atReading, stoppedBy(contract.CodeRetracted)},
	{erased, atDispatch | atCall | atReading, ofUsers(wasErased)},
}

// forbidden returns the code of a rule that held in every one of the states, or "".
func (t *telling) forbidden(at stage, states []state) contract.Code {
	for _, rule := range rules {
		if rule.stages&at != 0 && !slices.ContainsFunc(states, func(s state) bool { return rule.applies(s, t) != yes }) {
			return rule.code
		}
	}
	return ""
}

// excuses returns the codes of the rules that may have held in any of the states.
func (t *telling) excuses(at stage, states []state) (codes []contract.Code) {
	for _, rule := range rules {
		if rule.stages&at != 0 && slices.ContainsFunc(states, func(s state) bool { return rule.applies(s, t) != no }) {
			codes = append(codes, rule.code)
		}
	}
	return codes
}

// ofUsers spares rooms from a rule.
func ofUsers(applies func(state, *telling) answer) func(state, *telling) answer {
	return func(s state, t *telling) answer {
		if t.user == "" {
			return no
		}
		return applies(s, t)
	}
}

func stoppedBy(code contract.Code) func(state, *telling) answer {
	return func(s state, t *telling) answer { return t.stopped(s, code, t.user) }
}

func (e *event) stopped(s state, code contract.Code, user string) (stopped answer) {
	for _, stop := range e.stops {
		if stop.code == code && stop.from <= s.number && (stop.user == "" || stop.user == user) {
			stopped = max(stopped, stop.covers)
		}
	}
	return stopped
}

func hinted(s state, t *telling) bool {
	return slices.Contains(t.hints, t.user) && t.stopped(s, erased, t.user) != yes
}

func outsideAudience(s state, t *telling) answer {
	return when(!hinted(s, t) && !s.holds(t.person(), follows, t.task) && !s.holds(t.person(), follows, projectOf(t.task)))
}

func isActor(s state, t *telling) answer {
	if t.stopped(s, erased, t.user) != no { // the event has lost its actor
		return min(maybe, when(t.user == t.actor))
	}
	return when(t.user == t.actor)
}

func nearestIsMuted(s state, t *telling) answer {
	p := t.person()
	return when(!hinted(s, t) && (s.holds(p, mutes, t.task) || !s.holds(p, follows, t.task) && s.holds(p, mutes, projectOf(t.task))))
}

// mutedSince is sure only of the source itself, which is all that the manual names.
func mutedSince(s state, t *telling) answer {
	if s.holds(t.person(), mutes, t.task) {
		return when(!hinted(s, t))
	}
	return min(maybe, when(!hinted(s, t) && s.holds(t.person(), mutes, projectOf(t.task))))
}

func mayNotRead(s state, t *telling) answer {
	return when(s.holds(t.person(), lockedOut, projectOf(t.task)))
}

func turnedOff(s state, t *telling) answer {
	p := t.person()
	return when(!t.category.required && (s.holds(p, optedOut, cell("*", t.channel)) || s.holds(p, optedOut, cell(t.category.key, t.channel))))
}

func alreadyRead(s state, t *telling) answer {
	return when(t.category.timed && s.holds(t.person(), hasRead, t.id))
}

// wasErased leaves open whether somebody who follows anew hears of an older event that was still waiting.
func wasErased(s state, t *telling) answer {
	dispatched := t.dispatch.states[len(t.dispatch.states)-1].number
	for _, stop := range t.stops {
		if stop.code == erased && stop.user == t.user && dispatched < stop.from && stop.from <= s.number && stop.covers == yes {
			return yes
		}
	}
	return min(maybe, t.stopped(s, erased, t.user))
}
