package policy_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/policy"
)

// plannedDelivery is a row of the queue, as the executor would keep it.
type plannedDelivery struct {
	policy.Waiting
	due time.Time
}

// claimPlanned splits off what is due, with the later members of any window that closes.
func claimPlanned(queue []plannedDelivery, now time.Time) (claimed []policy.Waiting, rest []plannedDelivery) {
	for _, d := range queue {
		closes := strings.HasPrefix(d.Group, "window:") && !d.QueuedAt.After(now) &&
			slices.ContainsFunc(queue, func(o plannedDelivery) bool { return o.Group == d.Group && !o.due.After(now) })
		if closes || !d.due.After(now) {
			claimed = append(claimed, d.Waiting)
		} else {
			rest = append(rest, d)
		}
	}
	return claimed, rest
}

func TestPlansSendEverythingOnceAndBreakNoRule(t *testing.T) {
	t.Parallel()
	inEachAwkwardZone(t, func(t *rapid.T, s *policy.Settings, now time.Time) {
		categories := []*content.Category{
			timedCategory("tasks", false, catalog.Timing{Delay: drawMinutes(t, 30, "delay")}),
			timedCategory("comments", false, catalog.Timing{Delay: drawMinutes(t, 30, "delay"), Window: drawMinutes(t, 120, "window")}),
			timedCategory("security", true, catalog.Timing{}),
		}
		throttle := channel.Throttle{Messages: rapid.IntRange(0, 3).Draw(t, "throttle"), Per: time.Hour}
		var queue []plannedDelivery
		for queued := now; len(queue) < 12; queued = queued.Add(drawMinutes(t, 200, "gap")) {
			category := rapid.SampledFrom(categories).Draw(t, "category")
			slot := s.Schedule(category, "email", queued, queued)
			queue = append(queue, plannedDelivery{policy.Waiting{Category: category, QueuedAt: queued, Group: slot.Group}, slot.Due})
		}

		var sentAt []time.Time // newest first
		left := len(queue)
		for round := 0; len(queue) > 0; round++ {
			if round > 100 {
				t.Fatalf("%d deliveries are postponed without end", len(queue))
			}
			now = slices.MinFunc(queue, func(a, b plannedDelivery) int { return a.due.Compare(b.due) }).due.In(now.Location())
			recent := slices.DeleteFunc(slices.Clone(sentAt), func(at time.Time) bool { return now.Sub(at) >= throttle.Per })
			mailbox := policy.Mailbox{Channel: "email", Settings: s, Throttle: throttle, Recent: recent}
			mailbox.Waiting, queue = claimPlanned(queue, now)
			plan := mailbox.Plan(now)
			for i, w := range mailbox.Waiting {
				if slot, postponed := plan.Postponed[i]; postponed {
					if w.Category.Required || !slot.Due.After(now) {
						t.Fatalf("at %v, %s is postponed to %v", now, w.Category.Key, slot.Due)
					}
					w.Group = slot.Group
					queue = append(queue, plannedDelivery{w, slot.Due})
				}
			}
			for n, members := range plan.Messages {
				sentAt, left = slices.Insert(sentAt, 0, now), left-len(members)
				for _, i := range members {
					switch w := mailbox.Waiting[i]; {
					case now.Sub(w.QueuedAt) < w.Category.Timing["email"].Delay:
						t.Fatalf("%s leaves at %v, inside its delay", w.Category.Key, now)
					case w.Category.Required:
					case modelHeld(s, now):
						t.Fatalf("%s leaves at %v, in quiet hours", w.Category.Key, now)
					case throttle.Messages > 0 && len(recent)+n >= throttle.Messages:
						t.Fatalf("%s leaves at %v, over the throttle", w.Category.Key, now)
					}
				}
			}
		}
		if left != 0 {
			t.Fatalf("%d deliveries were lost, or sent twice", left)
		}
	})
}
