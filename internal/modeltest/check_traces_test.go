package modeltest

import (
	"slices"

	"github.com/belfry/belfry/contract"
)

// checkTraces reads what an operator would of each unfinished event, once work on it has come to rest.
func (r *run) checkTraces() {
	for _, e := range r.world.events {
		unfinished := func(t *telling) bool { return !t.traced || !t.ended && r.hasEndedDrain() }
		if e.isDispatched() && slices.ContainsFunc(e.tellings, unfinished) {
			r.checkTrace(e)
		}
	}
}

func (r *run) hasEndedDrain() bool {
	return slices.ContainsFunc(r.drains, func(d *drain) bool { return d.ended })
}

func (r *run) isAtRest() bool {
	return !slices.ContainsFunc(r.drains, func(d *drain) bool { return !d.ended })
}

func (r *run) trace(e *event) contract.EventTrace {
	trace := ask(r, r.asSystem(e.tenant), r.current.GetNotificationEvent, contract.GetEventInput{ID: e.id})
	r.checkSecret(e, trace)
	return trace
}

func (r *run) checkTrace(e *event) {
	trace := r.trace(e)
	for _, t := range e.tellings {
		if t.channel == push && !r.isAtRest() { // a drain may have forgotten the phone
			continue
		}
		recipient := contract.RecipientTrace{Deliveries: trace.Destinations}
		if t.user != "" {
			recipient = find(trace.Recipients, func(rt contract.RecipientTrace) bool { return rt.UserID == t.user })
		}
		if t.channel == inbox && !t.traced {
			r.checkInboxTrace(t, recipient)
		} else if !t.ended {
			r.checkDelivery(t, recipient, find(recipient.Deliveries, func(d contract.DeliveryTrace) bool { return r.isOf(t, d) }))
		}
		t.traced = true
	}
}

// isOf reports whether a delivery is that of a telling. Until it is split, one delivery is that of all a user's phones.
func (r *run) isOf(t *telling, d contract.DeliveryTrace) bool {
	return d.Channel == t.channel && (d.DeviceID == "" || r.world.phoneByID[d.DeviceID] == t.to)
}

// find returns the zero value if nothing matches.
func find[T any](in []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(in, match); i >= 0 {
		return in[i]
	}
	return found
}

func (r *run) checkInboxTrace(t *telling, got contract.RecipientTrace) {
	_, mayBeHidden := r.hidden[hiding{t.person(), t.task}]
	t.inInbox, t.ended = got.InInbox || got.Code == contract.CodeHidden && mayBeHidden, true
	if code := t.forbidden(atDispatch, t.dispatch.span); t.inInbox && code != "" {
		r.failf(privacy, "%v arrived in spite of %s", t, code)
	}
	excuses := t.excuses(atDispatch, t.dispatch.span)
	if !t.inInbox && !t.explains(got.Code, excuses) {
		r.failf(accounting, "%v did not arrive, as %q; the true reasons are %v", t, got.Code, excuses)
	}
}

// explains reports whether a code is one of the true reasons. The trace has no row for two of them, nor for those whom a stopped dispatch never came to.
func (t *telling) explains(code contract.Code, reasons []contract.Code) bool {
	if code == "" {
		return slices.Contains(reasons, contract.CodeNotInAudience) || slices.Contains(reasons, erased) || t.event.status == contract.EventCancelled
	}
	return slices.Contains(reasons, code)
}

func (r *run) checkDelivery(t *telling, recipient contract.RecipientTrace, got contract.DeliveryTrace) {
	if got.Status != t.status && got.Status != "" {
		r.logf("    %v is %s %s", t, got.Status, got.Code)
	}
	if got.Status == contract.DeliveryPending && r.isAtRest() {
		t.forgetOtherMessages(got.MessageID)
	}
	// A drain that still runs may have done what the model has yet to hear of.
	if t.status = got.Status; !r.isAtRest() && t.traced {
		return
	}
	excuses := append(t.excuses(atDispatch, t.dispatch.span), t.excuses(atSend|atCall, r.world.since(t.dispatch.first()))...)
	if t.channel == push && r.explainsFailure(t, contract.CodeAddressGone) {
		excuses = append(excuses, contract.CodeAddressGone)
	}
	var right bool
	switch got.Status {
	case "":
		right = slices.Contains(excuses, erased) || t.isErasedGuest(r.world.present()) ||
			slices.Contains(excuses, contract.CodeNoAddress) && slices.ContainsFunc(recipient.Deliveries, isToDevice) || !t.traced &&
			(t.explains(recipient.Code, excuses) || slices.Contains(excuses, contract.CodeChannelOff) || t.category.emailIsNew && t.dispatch.maybeOlder && t.user != "")
		t.ended = true
	case contract.DeliverySuppressed, contract.DeliveryCancelled:
		right, t.ended = got.Code != "" && t.explains(got.Code, excuses), r.isAtRest()
	case contract.DeliverySent:
		right, t.ended = !r.isAtRest() || t.accepted() && got.MessageID == t.sends[0].ID, r.isAtRest()
	case contract.DeliveryFailed:
		right = !r.isAtRest() || r.explainsFailure(t, got.Code) && got.Explanation != ""
	case contract.DeliveryPending:
		right = !r.isAtRest() || !slices.ContainsFunc(t.sends, func(s *send) bool { return s.reply == accept && !s.drain.lostLeases })
	}
	if !right {
		r.failf(accounting, "the trace of %v is %+v, after %d sends (accepted: %t); the true reasons not to send it are %v",
			t, got, len(t.sends), t.accepted(), excuses)
	}
}

func isToDevice(d contract.DeliveryTrace) bool { return d.DeviceID != "" }

// isErasedGuest means that the trace no longer shows the delivery, though its message still goes.
func (t *telling) isErasedGuest(s span) bool { return t.isGuest() && t.stopped(s, erased, t.to) != no }

func (r *run) explainsFailure(t *telling, code contract.Code) bool {
	switch code {
	case contract.CodeSendRejected:
		return slices.ContainsFunc(t.sends, func(s *send) bool { return s.reply == reject })
	case contract.CodeAddressGone:
		return r.service.wasGone[t.address()]
	default:
		return code != "" && r.clock.now().Sub(t.due) > giveUpAfter-slack
	}
}
