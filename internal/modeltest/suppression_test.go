package modeltest

import (
	"slices"

	"github.com/belfry/belfry/contract"
)

// The suppression list is kept for email, where a user's address is their id. So a guest can stand as a person too.

var feedback = []contract.FeedbackKind{contract.FeedbackBounced, contract.FeedbackComplained}

func (r *run) targetMailbox() person {
	p := r.target().person
	if r.chance(30) {
		p.user = pick(r, guests...)
	}
	return p
}

func (r *run) reportFeedback() {
	p, kind := r.targetMailbox(), pick(r, feedback...)
	r.logf("the mail service reports that %v has %s", p, kind)
	ask(r, r.asSystem(p.tenant), r.current.ReportNotificationFeedback, contract.FeedbackInput{Channel: email, Address: p.user, Kind: kind})
	if !r.world.now().holds(p, isForgotten, "") { // late feedback must not bring an erased address back
		r.world.change(set(fact{p, isListedAs, string(kind)}, true))
	}
}

func (r *run) liftSuppression() {
	p := r.targetMailbox()
	r.logf("an operator lifts the suppression of %v", p)
	ask(r, r.asSystem(p.tenant), r.current.DeleteNotificationSuppression, contract.DeleteSuppressionInput{Channel: email, Address: p.user})
	r.world.change(func(next state) {
		for _, kind := range feedback {
			delete(next.facts, fact{p, isListedAs, string(kind)})
		}
	})
}

// checkErasedMailboxes looks at the list once a tenant's erasures are cleaned up, which is when they lift their suppressions.
func (r *run) checkErasedMailboxes() {
	if !r.hasEndedDrain() {
		return
	}
	for _, tenant := range tenants {
		var waiting bool
		r.must(r.pool.QueryRow(r.t.Context(), "SELECT EXISTS (SELECT FROM belfry.decision WHERE tenant_id = $1 AND kind = 'ERASE')", tenant).Scan(&waiting))
		for _, mailbox := range slices.Concat(users, guests) {
			if p := (person{tenant, mailbox}); !waiting && r.world.now().holds(p, isBeingErased, "") {
				r.checkMailbox(p)
				r.world.change(set(fact{p, isBeingErased, ""}, false), set(fact{p, isForgotten, ""}, true))
			}
		}
	}
}

func (r *run) checkMailbox(p person) {
	list := ask(r, r.asSystem(p.tenant), r.current.ListNotificationSuppressions, contract.ListSuppressionsInput{Address: p.user})
	for _, kind := range feedback {
		f, now := fact{p, isListedAs, string(kind)}, r.world.now()
		switch listed := slices.ContainsFunc(list.Items, func(s contract.Suppression) bool { return s.Kind == kind }); {
		case listed == now.facts[f]:
		case !listed && now.holds(p, isBeingErased, ""): // it came before the clean-up
			r.world.change(set(f, false))
		default:
			r.failf(accounting, "Belfry says that %v is %t", f, listed)
		}
	}
}
