package modeltest

import (
	"slices"

	"github.com/belfry/belfry/channel"
)

// checkSends judges each call of an adapter. One that fails counts too, since it might have arrived.
func (r *run) checkSends() {
	for _, s := range r.sends {
		if owner, seen := r.service.owners[s.ID]; seen && owner != s.address() {
			r.failf(delivery, "message %s went to %v and to %v", s.ID, owner, s.address())
		}
		r.service.owners[s.ID] = s.address()
		if s.release != nil && s.reply != "" { // it was judged when it began
			continue
		}
		for i, item := range s.Items {
			r.logf("    %s sends event %s to %v as %s: %s", s.drain.process.name, item.EventID, s.address(), s.ID, s.reply)
			if slices.ContainsFunc(s.Items[:i], func(other channel.Item) bool { return other.EventID == item.EventID }) {
				r.failf(delivery, "message %s holds event %s twice", s.ID, item.EventID)
			}
			r.checkItem(s, item)
		}
	}
	r.noteFailures()
}

func (r *run) checkItem(s *send, item channel.Item) {
	e := r.world.event(s.TenantID, item.EventID)
	if e == nil {
		r.failf(atomicity, "%v was sent event %s, which nobody committed in that tenant", s.address(), item.EventID)
	}
	t := e.telling(s.Channel, s.UserID, s.Address)
	if t == nil || e.dispatch == nil {
		r.failf(privacy, "%v was sent %v, which is %s and not meant for them", s.address(), e, e.status)
	}
	for _, look := range []struct {
		at   stage
		span span
	}{{atDispatch, e.dispatch.span}, {atSend, r.world.since(s.drain.began)}, {atCall, r.world.since(s.senderFree)}} {
		if code := t.forbidden(look.at, look.span); code != "" {
			r.failf(privacy, "%v was sent in spite of %s, since state %d", t, code, look.span.first())
		}
	}
	r.checkWords(t, item.Reason, item.Category, item.Title)
	if e.category.sensitive && item.Body != e.secret() {
		r.failf(delivery, "%v was sent with %q for its secret", t, item.Body)
	}
	t.forgetOtherMessages(s.ID)
	for _, earlier := range t.sends {
		if earlier.ID != s.ID {
			r.failf(delivery, "%v was sent as %s and as %s", t, earlier.ID, s.ID)
		}
		if (earlier.reply == accept || earlier.reply == "") && !earlier.drain.lostLeases && !s.drain.lostLeases {
			r.failf(isolation, "%v was sent twice, though no lease ran out", t)
		}
	}
	t.sends = append(t.sends, s)
}

// noteFailures keeps track of what may rightly hold messages back.
func (r *run) noteFailures() {
	failed := make(map[lane]bool)
	for _, s := range r.sends {
		a := s.address()
		switch s.reply {
		case unavailable, slowDown:
			if r.service.failing[a.lane] == nil {
				r.service.failing[a.lane] = make(map[string]bool)
			}
			r.service.failedAt[a], failed[a.lane] = r.clock.now(), true
			r.service.failing[a.lane][a.to+s.RegisteredAt.String()] = true // a phone that is registered anew may count again
		case gone:
			r.service.wasGone[a] = true
		}
	}
	for _, s := range r.sends {
		if l := s.address().lane; s.reply == accept && s.drain.alone && !failed[l] {
			delete(r.service.failing, l)
		}
	}
}
