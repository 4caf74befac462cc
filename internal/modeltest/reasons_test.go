package modeltest

import (
	"slices"
	"strings"

	"github.com/belfry/belfry/contract"
)

// reason is why a user may be in an event's audience.
type reason struct {
	name     string
	category category
	// hinted is set if the event names the user or their role.
	hinted bool
	holds  answer
}

// reasons returns the most direct first.
func (t *telling) reasons(s span) (all []reason) {
	p := t.person()
	add := func(name string, hinted bool, holds answer) {
		if holds != no {
			all = append(all, reason{name, t.category.under(name), hinted, holds})
		}
	}
	for _, hint := range t.hints {
		add(hint.Reason, true, min(when(hint.UserID == t.user), not(t.stopped(s, erased, t.user))))
	}
	if t.category.sensitive {
		return all
	}
	// With groups, the other reasons come in later steps, by when the event may be closed to the user.
	closed := max(t.stopped(s, contract.CodeCancelled, t.user), t.stopped(s, contract.CodeRetracted, t.user), s.isLockedOut(p, t.task))
	reached := max(maybe, not(closed), when(len(t.groups) == 0))
	for _, group := range t.groups {
		add(group.Reason, true, min(reached, s.holds(p, isIn, group.SourceID)))
	}
	unmuted := min(reached, not(t.mutes(s)))
	add(contract.ReasonFollowing, false, min(unmuted, s.holds(p, follows, t.task)))
	add(contract.ReasonFollowingParent, false, min(unmuted, not(s.holds(p, follows, t.task)), t.ofParent(s, follows)))
	return all
}

// anyReason says whether the user has a reason that passes a test.
func (t *telling) anyReason(s span, passes func(reason) answer) (found answer) {
	for _, r := range t.reasons(s) {
		found = max(found, min(r.holds, passes(r)))
	}
	return found
}

// noReason says whether the user has reasons, and none of them passes a test.
func (t *telling) noReason(s span, passes func(reason) answer) answer {
	return min(t.anyReason(s, func(reason) answer { return yes }), not(t.anyReason(s, passes)))
}

func (t *telling) hinted(s span) answer {
	return t.anyReason(s, func(r reason) answer { return when(r.hinted) })
}

// mutes goes by the nearest source on which the user has a say.
func (t *telling) mutes(s span) answer {
	p := t.person()
	return max(s.holds(p, mutes, t.task), min(not(s.holds(p, follows, t.task)), t.ofParent(s, mutes)))
}

// ofParent says whether the user follows, or mutes, the event's project.
func (t *telling) ofParent(s span, kind factKind) answer {
	return t.inProject(s, func(project string) answer { return s.holds(t.person(), kind, project) })
}

func (t *telling) allows(s span, r reason) answer {
	return min(when(r.category.offers(t.channel)), not(s.isOff(t.person(), r.category, t.channel)))
}

// chosen returns the reasons that dispatch may have picked: it takes the first that allows the channel.
func (t *telling) chosen() (possible []reason) {
	for _, r := range t.reasons(t.dispatch.span) {
		usable := min(r.holds, t.allows(t.dispatch.span, r))
		if usable != no {
			possible = append(possible, r)
		}
		if usable == yes && !t.mayBeReachedAnew() {
			break
		}
	}
	return possible
}

// underChosen asks about the reason that dispatch has picked.
func (t *telling) underChosen(ask func(reason) answer) (a answer) {
	for i, r := range t.chosen() {
		if i == 0 {
			a = ask(r)
		}
		a = agreed(a, ask(r))
	}
	return a
}

func (t *telling) isTimed() answer {
	return t.underChosen(func(r reason) answer { return when(r.category.timed) })
}

// checkWords requires that an item has a true reason, and that reason's category and title.
func (r *run) checkWords(t *telling, name, category, title string) {
	chosen := t.chosen()
	if t.user != "" && !slices.ContainsFunc(chosen, func(c reason) bool { return c.name == name && c.category.key == category }) {
		r.failf(accounting, "%v came as %q under %q; the true reasons are %v", t, name, category, chosen)
	}
	if !strings.HasSuffix(title, t.titleEnd(name)) {
		r.failf(delivery, "%v came as %q, with the title %q", t, name, title)
	}
}
