package policy

import (
	"cmp"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/locale"
)

// Deliveries of one user and channel that share a group leave as one message.
// The keys are stored, and the claim knows a window by its prefix.
const (
	// groupAlone is no group: the delivery is a message of its own.
	groupAlone = ""
	// groupDigest leaves with all others of its group that are due: on a user's
	// schedule, at the end of quiet hours, or when a throttle has room.
	groupDigest = "digest"
	// groupWindow, with a category's key, leaves when its first member is due.
	groupWindow = "window:"
)

// ExplainWait says what a delivery in this group is waiting for.
func ExplainWait(group string) string {
	switch group {
	case groupAlone:
		return "It waits out its category's delay."
	case groupDigest:
		return "It waits to leave in one digest: for their schedule, the end of their quiet hours or pause, or room under the channel's throttle."
	}
	return "It waits for its category's window to close, and then leaves in one digest."
}

// longestHold is how long a paused delivery sleeps before its user's settings
// are read again. It bounds the harm if one slipped past a change of them.
const longestHold = 24 * time.Hour

// Slot is when a delivery leaves, and with which others. Delays, digests, quiet
// hours, pauses and throttles all come down to this.
type Slot struct {
	Due   time.Time
	Group string
}

// Immediate reports whether the delivery leaves now and alone.
func (s Slot) Immediate(now time.Time) bool { return s.Group == groupAlone && !s.Due.After(now) }

func (s Slot) isWindow() bool { return strings.HasPrefix(s.Group, groupWindow) }

// Schedule gives the slot, as of now, of a delivery that was queued at some time.
func (s *Settings) Schedule(category *content.Category, channel string, queued, now time.Time) Slot {
	timing := category.Timing[channel]
	slot := Slot{Due: queued.Add(timing.Delay)}
	cadence := s.CadenceOf(category, channel)
	switch {
	case cadence.Frequency == contract.FrequencyDefault:
		if timing.Window > 0 {
			slot = Slot{Due: slot.Due.Add(timing.Window), Group: groupWindow + category.Key}
		}
	case cadence.Frequency != contract.FrequencyImmediate:
		slot = Slot{Due: cadence.next(s.local(later(slot.Due, cadence.Since))), Group: groupDigest}
	}
	if category.Required {
		return slot
	}
	if slot.isWindow() {
		if _, held := s.Holds(now); !held {
			return slot // an earlier member may close the window before quiet hours begin
		}
	}
	if until, held := s.Holds(later(slot.Due, now)); held {
		return Slot{Due: until, Group: groupDigest}
	}
	return slot
}

// Holds reports whether t falls in the user's pause or quiet hours, and if so
// when to look again.
func (s *Settings) Holds(t time.Time) (until time.Time, held bool) {
	if s.PausedUntil.Sub(t) > longestHold {
		return t.Add(longestHold), true
	}
	until = later(t, s.PausedUntil)
	if s.QuietFrom != s.QuietTo {
		length := (s.QuietTo - s.QuietFrom + minutesPerDay) % minutesPerDay
		for until = s.local(until); ; {
			elapsed := (timeOfDay(until) - s.QuietFrom + minutesPerDay) % minutesPerDay
			if elapsed >= length {
				break
			}
			until = advance(until, length-elapsed)
		}
	}
	return until, until.After(t)
}

func (s *Settings) local(t time.Time) time.Time {
	return t.In(cmp.Or(locale.Zone(s.Zone()), time.UTC))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
