package model

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// flawless is the outcome in which everything owed arrived once.
func flawless(events []Event) Outcome {
	o := Outcome{Rows: map[int]bool{}, Events: map[int]int{}, Explain: func(t Telling) string {
		if events[t.N].takenBack(t) {
			return "RETRACTED"
		}
		if events[t.N].hidden(t) {
			return "HIDDEN"
		}
		return ""
	}}
	for _, e := range events {
		if !e.Fate.Commits() {
			continue
		}
		o.Rows[e.N], o.Events[e.N] = false, 1
		for _, t := range e.Owed() {
			if e.takenBack(t) || e.hidden(t) {
				continue
			}
			if t.Channel == Inbox {
				o.Inboxes = append(o.Inboxes, t)
			} else {
				o.Sends = append(o.Sends, Send{fmt.Sprint(len(o.Sends)), []Telling{t}})
			}
		}
	}
	return o
}

func TestCheckFindsEachViolation(t *testing.T) {
	t.Parallel()
	events := NewWorld(1, 500).Plan(500)
	first := func(match func(Event) bool) Event { return events[slices.IndexFunc(events, match)] }
	rolledBack := first(func(e Event) bool { return e.Fate == RolledBack })
	left := first(func(e Event) bool { return e.Fate == Committed && !e.readableBy(e.Project.Leaver) })
	plain := first(func(e Event) bool { return e.Fate == Committed && e.readableBy(e.Actor) && len(e.Owed()) > 0 })
	retracted := first(func(e Event) bool { return e.Fate == Retracted && len(e.Owed()) > 0 && e.Owed()[0].Channel == Inbox })
	tell := func(e Event, user string) func(*Outcome) {
		return func(o *Outcome) { o.Inboxes = append(o.Inboxes, Telling{e.N, e.Tenant.ID, Inbox, user, "following"}) }
	}

	resent := flawless(events)
	resent.Sends = append(resent.Sends, resent.Sends[0])
	if v := Check(events, resent); v.Err() != nil || v.Repeats != 1 {
		t.Fatalf("a repeat under its first id gave %d repeats and the error %v", v.Repeats, v.Err())
	}
	for want, spoil := range map[Violation]func(*Outcome){
		LostEvent:    func(o *Outcome) { delete(o.Events, plain.N) },
		PhantomEvent: func(o *Outcome) { o.Events[rolledBack.N] = 1 },
		LostTelling:  func(o *Outcome) { o.Sends = o.Sends[1:] },
		Duplicate:    func(o *Outcome) { o.Inboxes = append(o.Inboxes, o.Inboxes[0]) },
		ChangedID:    func(o *Outcome) { o.Sends = append(o.Sends, Send{"new", o.Sends[0].Items}) },
		SharedID:     func(o *Outcome) { o.Sends[len(o.Sends)-1].ID = o.Sends[0].ID },
		Leak:         tell(left, left.Project.Leaver),
		NotOwed:      tell(plain, plain.Actor),
		AfterCancel:  func(o *Outcome) { o.Rows[plain.N] = true },
		NotTakenBack: func(o *Outcome) { o.Inboxes = append(o.Inboxes, retracted.Owed()[0]) },
		StaleOutcome: func(o *Outcome) { o.Stale = []string{"RecordOutcomes"} },
	} {
		o := flawless(events)
		spoil(&o)
		if got := slices.Collect(maps.Keys(Check(events, o).Violations)); !slices.Equal(got, []Violation{want}) {
			t.Errorf("found %q, want %q", got, want)
		}
	}
}
