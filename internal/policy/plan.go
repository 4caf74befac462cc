package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/content"
)

// Mailbox is the claimed deliveries of one user on one channel.
type Mailbox struct {
	Channel  string
	Settings *Settings
	Throttle channel.Throttle
	// Recent is when the user's messages within the throttle's span were made, newest first.
	Recent  []time.Time
	Waiting []Waiting
}

// Waiting is a delivery that is in no message yet.
type Waiting struct {
	Category *content.Category
	QueuedAt time.Time
	// Group is the one that it was last given.
	Group string
}

// Plan is what to do with a mailbox. Its numbers are indexes into Waiting.
type Plan struct {
	// Messages leave now.
	Messages [][]int
	// Postponed deliveries wait for a new slot.
	Postponed map[int]Slot
}

// Plan schedules each delivery afresh, so that the user's present settings
// count, and gathers those that are due into messages.
func (m Mailbox) Plan(now time.Time) Plan {
	var plan Plan
	slots := make([]Slot, len(m.Waiting))
	leaving := make(map[string]bool)
	for i, w := range m.Waiting {
		slots[i] = m.Settings.Schedule(w.Category, m.Channel, w.QueuedAt, now)
		if !slots[i].Due.After(now) {
			if w.Group == groupDigest || slots[i].Group == groupAlone { // what waited together leaves together
				slots[i].Group = w.Group
			}
			leaving[slots[i].Group] = true
		}
	}

	messageOf := make(map[string]int)
	for i, slot := range slots {
		w := m.Waiting[i]
		takenAlong := slot.isWindow() && leaving[slot.Group] &&
			!w.QueuedAt.Add(w.Category.Timing[m.Channel].Delay).After(now)
		if slot.Due.After(now) && !takenAlong {
			plan.postpone(i, slot)
		} else if n, ok := messageOf[slot.Group]; ok && slot.Group != groupAlone {
			plan.Messages[n] = append(plan.Messages[n], i)
		} else {
			messageOf[slot.Group] = len(plan.Messages)
			plan.Messages = append(plan.Messages, []int{i})
		}
	}
	if m.Throttle.Messages > 0 {
		m.throttle(&plan, now)
	}
	return plan
}

// throttle lets the oldest messages through while there is room, and folds the
// rest into a digest that is due when there next is.
func (m Mailbox) throttle(plan *Plan, now time.Time) {
	messages := plan.Messages
	slices.SortStableFunc(messages, func(a, b []int) int {
		return cmp.Or(m.Waiting[a[0]].QueuedAt.Compare(m.Waiting[b[0]].QueuedAt), cmp.Compare(a[0], b[0]))
	})
	plan.Messages = nil
	recent := m.Recent
	for _, members := range messages {
		if len(recent) < m.Throttle.Messages || m.Waiting[members[0]].Category.Required {
			plan.Messages = append(plan.Messages, members)
			recent = slices.Concat([]time.Time{now}, recent[:min(len(recent), m.Throttle.Messages)])
			continue
		}
		for _, i := range members {
			plan.postpone(i, Slot{Due: recent[m.Throttle.Messages-1].Add(m.Throttle.Per), Group: groupDigest})
		}
	}
}

func (p *Plan) postpone(i int, slot Slot) {
	if p.Postponed == nil {
		p.Postponed = make(map[int]Slot)
	}
	p.Postponed[i] = slot
}
