package modeltest

import (
	"fmt"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
)

type event struct {
	// n counts the events of the run, and is in the title.
	n                                    int
	id, tenant, task, parent, actor, tag string
	category                             category
	hints                                []contract.Recipient
	groups                               []contract.RecipientGroup
	moved, replaces                      bool
	envelope                             contract.Envelope
	// inData is a user whose id is in its data, whether or not the event is theirs.
	inData string
	// happened is when it was logged, or when a reminder falls due. A type's expiry counts from then.
	happened, ownExpiry time.Time
	// committed is the first state in which it exists, and due the time from which it may be dispatched.
	committed int
	due       time.Time
	stops     []stop
	tellings  []*telling

	status contract.EventStatus
	// dispatch is nil until the event has been seen to be dispatched, at least in part.
	dispatch *dispatch
}

func (e *event) String() string {
	return fmt.Sprintf("event %s (%s on %s of %s)", e.id, e.category.key, e.task, e.tenant)
}

// expiry is zero if the event has none.
func (e *event) expiry() time.Time {
	if byType := e.happened.Add(e.category.expires); e.category.expires > 0 && (e.ownExpiry.IsZero() || byType.Before(e.ownExpiry)) {
		return byType
	}
	return e.ownExpiry
}

func (e *event) isDispatched() bool { return e.dispatch != nil && e.dispatch.over }

// dispatch is what is known of the time in which an event was dispatched.
type dispatch struct {
	span
	// over is set once no step can follow. Only an event with groups has several.
	over bool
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

// telling is one event on one channel to one address, whether or not it is owed.
type telling struct {
	*event
	// user is empty for a room or a guest.
	channel, user, to string

	// traced is set once the outcome of the dispatch has been checked, and ended once nothing more can happen.
	traced, ended bool
	inInbox       bool
	status        contract.DeliveryStatus
	sends         []*send
}

func (t *telling) String() string {
	return fmt.Sprintf("%v for %q by %s to %s", t.event, t.user, t.channel, t.to)
}

func (t *telling) person() person { return person{t.tenant, t.user} }

func (t *telling) address() address { return address{lane{t.tenant, t.channel}, t.to} }

func (t *telling) isGuest() bool { return t.user == "" && t.channel == email }

func (t *telling) accepted() bool {
	return slices.ContainsFunc(t.sends, func(s *send) bool { return s.reply == accept })
}

func (e *event) telling(channel, user, to string) *telling {
	return find(e.tellings, func(t *telling) bool { return t.channel == channel && t.user == user && t.to == to })
}
