package modeltest

import (
	"time"

	"github.com/belfry/belfry/contract"
)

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
	applies func(span, *telling) answer
}

var rules = []rule{
	{contract.CodeNotInAudience, atDispatch, outsideAudience},
	{contract.CodeIsActor, atDispatch, ofUsers(isActor)},
	{contract.CodeMuted, atDispatch, ofUsers(muted)},
	{contract.CodeMuted, atSend, ofUsers(mutedSince)},
	{contract.CodeNoAccess, atDispatch | atSend | atReading, ofUsers(mayNotRead)},
	{contract.CodeChannelOff, atDispatch, ofUsers(notOffered)},
	{contract.CodeOptedOut, atDispatch, ofUsers(turnedOff(span.isOffByUser))},
	{contract.CodeOptedOut, atSend, ofUsers(turnedOffSince(span.isOffByUser))},
	{contract.CodeOffForTenant, atDispatch, ofUsers(turnedOff(span.isOffByTenant))},
	{contract.CodeOffForTenant, atSend, ofUsers(turnedOffSince(span.isOffByTenant))},
	{contract.CodeAlreadyRead, atSend, ofUsers(alreadyRead)},
	{contract.CodeExpired, atSend, expired},
	{contract.CodeAddressSuppressed, atSend, suppressed},
	{contract.CodeNoAddress, atCall, notTheirPhone},
	{contract.CodeCancelled, atDispatch | atCall, stoppedBy(contract.CodeCancelled)},
	{contract.CodeRetracted, atDispatch | atCall | atReading, stoppedBy(contract.CodeRetracted)},
	{erased, atDispatch | atCall | atReading, ofUsers(wasErased)},
}

// forbidden returns the code of a rule that held throughout the span, or "".
func (t *telling) forbidden(at stage, s span) contract.Code {
	return find(rules, func(rule rule) bool { return rule.stages&at != 0 && rule.applies(s, t) == yes }).code
}

// excuses returns the codes of the rules that may have held within the span.
func (t *telling) excuses(at stage, s span) (codes []contract.Code) {
	for _, rule := range rules {
		if rule.stages&at != 0 && rule.applies(s, t) != no {
			codes = append(codes, rule.code)
		}
	}
	return codes
}

// ofUsers spares rooms and guests from a rule.
func ofUsers(applies func(span, *telling) answer) func(span, *telling) answer {
	return func(s span, t *telling) answer {
		if t.user == "" {
			return no
		}
		return applies(s, t)
	}
}

func stoppedBy(code contract.Code) func(span, *telling) answer {
	return func(s span, t *telling) answer { return t.stopped(s, code, t.user) }
}

func (e *event) stopped(s span, code contract.Code, user string) (stopped answer) {
	for _, stop := range e.stops {
		if stop.code == code && (stop.user == "" || stop.user == user) {
			stopped = max(stopped, min(stop.covers, s.reached(stop.from)))
		}
	}
	return stopped
}

func outsideAudience(s span, t *telling) answer {
	switch {
	case t.user == "":
		return when(t.category.sensitive && !t.isGuest())
	case t.category.sensitive:
		return not(t.hinted(s))
	}
	return not(max(t.hinted(s), s.holds(t.person(), follows, t.task), t.ofParent(s, follows)))
}

// isActor is in doubt after an erasure, since the event may have lost its actor.
func isActor(s span, t *telling) answer {
	return min(when(t.user == t.actor && !t.category.sensitive), max(maybe, not(t.stopped(s, erased, t.user))))
}

func muted(s span, t *telling) answer { return min(not(t.hinted(s)), t.mutes(s)) }

func mutedSince(s span, t *telling) answer {
	return min(t.underChosen(func(r reason) answer { return when(!r.hinted) }), t.mutes(s))
}

func mayNotRead(s span, t *telling) answer {
	return min(when(!t.category.sensitive), s.isLockedOut(t.person(), t.task))
}

func notOffered(s span, t *telling) answer {
	return t.noReason(s, func(r reason) answer { return when(r.category.offers(t.channel)) })
}

// turnedOff holds if no reason allows the channel, and one of them would but for a user's or a tenant's setting.
func turnedOff(isOff func(span, person, category, string) answer) func(span, *telling) answer {
	return func(s span, t *telling) answer {
		blamed := t.anyReason(s, func(r reason) answer {
			return min(when(r.category.offers(t.channel)), isOff(s, t.person(), r.category, t.channel))
		})
		return min(blamed, t.noReason(s, func(r reason) answer { return t.allows(s, r) }))
	}
}

func turnedOffSince(isOff func(span, person, category, string) answer) func(span, *telling) answer {
	return func(s span, t *telling) answer {
		return t.underChosen(func(r reason) answer { return isOff(s, t.person(), r.category, t.channel) })
	}
}

func alreadyRead(s span, t *telling) answer {
	return min(t.isTimed(), s.holds(t.person(), hasRead, t.id))
}

func expired(s span, t *telling) answer {
	if t.channel == push && t.expiry().IsZero() {
		return s.isAfter(t.happened.Add(24 * time.Hour))
	}
	return s.isAfter(t.expiry())
}

// suppressed is in doubt while an erasure, which lifts the address from the list, is not cleaned up.
func suppressed(s span, t *telling) answer {
	if t.channel != email || t.category.sensitive {
		return no
	}
	p := person{t.tenant, t.to}
	bounced, complained := s.holds(p, isListedAs, string(contract.FeedbackBounced)), s.holds(p, isListedAs, string(contract.FeedbackComplained))
	return either(s.holds(p, isBeingErased, ""), maybe, max(bounced, min(complained, when(!t.category.required))))
}

func notTheirPhone(s span, t *telling) answer {
	return min(when(t.channel == push), not(s.holds(t.person(), owns, t.to)))
}

// wasErased leaves open whether somebody who follows anew, or is still in a role, hears of an older event that was waiting.
func wasErased(s span, t *telling) answer {
	for _, stop := range t.stops {
		if stop.code == erased && stop.user == t.user && t.dispatch.last() < stop.from && min(stop.covers, s.reached(stop.from)) == yes {
			return yes
		}
	}
	return min(maybe, t.stopped(s, erased, t.user))
}
