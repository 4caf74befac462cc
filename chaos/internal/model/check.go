package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Outcome is the end state of a run.
type Outcome struct {
	// Rows holds the business rows, by event number. It is true where a cancel came before the dispatch.
	Rows map[int]bool
	// Events counts the stored events of each number.
	Events map[int]int
	// Inboxes is every item of every inbox.
	Inboxes []Telling
	// Sends is every call of an adapter that reached the outside world.
	Sends []Send
	// Stale names a query for each row to which it wrote an outcome without the lease.
	Stale []string
	// Named holds the erased users whom a stored event still names.
	Named []string
	// Explain returns the code that an operator reads for something that did not arrive, or NoRecord.
	Explain func(Telling) string
}

// NoRecord is the explanation of something that the trace does not mention.
const NoRecord = "no record"

// Send is one attempt at a message.
type Send struct {
	ID    string
	Items []Telling
}

// Violation is a way to break a promise.
type Violation string

// All that [Check] can find.
const (
	LostEvent    Violation = "a committed event is missing"
	PhantomEvent Violation = "an event exists without its transaction, or twice"
	LostTelling  Violation = "something owed did not arrive, and no true reason is on record"
	Duplicate    Violation = "an inbox holds an event twice"
	ChangedID    Violation = "an event was sent again under another message id"
	SharedID     Violation = "one message id went to two addresses"
	Leak         Violation = "a user was told of what they may not read"
	NotOwed      Violation = "somebody was told who should not have been"
	AfterCancel  Violation = "an event went out after a cancel had stopped it"
	NotTakenBack Violation = "what was retracted or erased is still there"
	StaleOutcome Violation = "a worker without the lease wrote an outcome"
)

// Verdict is what [Check] found.
type Verdict struct {
	// Violations holds the cases of each kind.
	Violations map[Violation][]string
	// Digests and Repeats count messages with several items, and sends of a message after its first.
	Messages, Digests, Repeats int
	// Excused counts what was rightly kept back or taken back.
	Excused int
}

// Check compares an outcome with what the events, numbered from 0, should have led to.
func Check(events []Event, o Outcome) Verdict {
	v := Verdict{Violations: make(map[Violation][]string)}
	arrived := v.arrivals(o)
	for _, e := range events {
		stopped, hasRow := o.Rows[e.N]
		switch stored := o.Events[e.N]; {
		case e.Fate.Commits() && (!hasRow || stored == 0):
			v.add(LostEvent, e.N)
		case !e.Fate.Commits() && (hasRow || stored > 0), stored > 1:
			v.add(PhantomEvent, e.N)
		}
		if !e.Fate.Commits() || stopped {
			continue
		}
		for _, t := range e.Owed() {
			switch {
			case arrived[t]:
				if t.Channel == Inbox && e.takenBack(t) {
					v.add(NotTakenBack, t)
				} else if e.hidden(t) {
					v.add(Leak, t)
				}
				delete(arrived, t)
			case e.excuses(t, o.Explain):
				v.Excused++
			default:
				v.add(LostTelling, t)
			}
		}
	}
	for t := range arrived {
		switch e := events[t.N]; {
		case t.Tenant != e.Tenant.ID, t.Channel != Chat && !e.readableBy(t.To):
			v.add(Leak, t)
		case o.Rows[t.N]:
			v.add(AfterCancel, t)
		default:
			v.add(NotOwed, t)
		}
	}
	for _, user := range o.Named {
		v.add(NotTakenBack, user)
	}
	for _, query := range o.Stale {
		v.add(StaleOutcome, query)
	}
	return v
}

// excuses knows the races that may go either way. The loser must be on record.
func (e Event) excuses(t Telling, explain func(Telling) string) bool {
	switch explain(t) {
	case "NO_ACCESS":
		return t.To == e.Project.Leaver
	case "HIDDEN":
		return e.hidden(t)
	case "OPTED_OUT":
		return t.Channel == Email && e.Type != Alerted && e.Tenant.user(t.To).QuitsAt > 0
	case "CANCELLED": // also of an inbox, since a cancel stops an event that a dispatcher holds, and does not count it
		return e.Fate == Cancelled
	case "RETRACTED":
		return e.takenBack(t)
	case NoRecord: // they were erased, a retraction ended their follow first, or the older configuration dispatched it
		return e.takenBack(t) && (e.Fate == Erased || t.Reason == "following") || e.Type == Reviewed && t.Channel == Email
	}
	return false
}

// arrivals returns all that was told, and checks how often and under which ids.
func (v *Verdict) arrivals(o Outcome) map[Telling]bool {
	arrived := make(map[Telling]bool)
	for _, t := range o.Inboxes {
		if arrived[t] {
			v.add(Duplicate, t)
		}
		arrived[t] = true
	}
	firstID, addressOf := make(map[Telling]string), make(map[string]Telling)
	for _, send := range o.Sends {
		address := send.Items[0]
		address.N, address.Reason = 0, ""
		switch first, repeat := addressOf[send.ID]; {
		case repeat && first != address:
			v.add(SharedID, send.ID)
		case repeat:
			v.Repeats++
		case len(send.Items) > 1:
			v.Digests++
		}
		addressOf[send.ID] = address
		for _, t := range send.Items {
			if !arrived[t] {
				arrived[t], firstID[t] = true, send.ID
			} else if firstID[t] != send.ID {
				v.add(ChangedID, t)
			}
		}
	}
	v.Messages = len(addressOf)
	return arrived
}

func (v *Verdict) add(kind Violation, example any) {
	v.Violations[kind] = append(v.Violations[kind], fmt.Sprint(example))
}

// Err is nil if every promise held.
func (v Verdict) Err() error {
	if len(v.Violations) == 0 {
		return nil
	}
	var text strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(v.Violations)) {
		cases := v.Violations[kind]
		fmt.Fprintf(&text, "\n  %s: %d, such as %s", kind, len(cases), strings.Join(cases[:min(len(cases), 3)], ", "))
	}
	return fmt.Errorf("promises were broken:%s", &text)
}
