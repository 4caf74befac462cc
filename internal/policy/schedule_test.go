package policy_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/testkit/testseed"
)

// awkwardZones gives a year in which each zone changes its clocks.
var awkwardZones = map[string]int{
	"Australia/Lord_Howe": 2030, // by half an hour
	"America/Santiago":    2030, // at midnight
	"America/Havana":      2030, // so that midnight comes twice
	"America/St_Johns":    2006, // at 00:01, back into the day before
	"Antarctica/Troll":    2030, // by two hours
	"Europe/Zurich":       2040, // by a rule, past the end of its table
	"Pacific/Apia":        2011, // over a whole day
	"Pacific/Chatham":     2030, // at a quarter to
}

func inEachAwkwardZone(t *testing.T, property func(t *rapid.T, s *policy.Settings, moment time.Time)) {
	t.Helper()
	for name, year := range awkwardZones {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			zone, err := time.LoadLocation(name)
			if err != nil {
				t.Fatal(err)
			}
			var changes []time.Time
			for at := time.Date(year, 1, 1, 0, 0, 0, 0, zone); at.Year() == year; at = at.Add(time.Hour) {
				if next := at.Add(time.Hour); wallClock(next).Sub(wallClock(at)) != time.Hour {
					changes = append(changes, next)
				}
			}
			if len(changes) < 2 {
				t.Fatalf("the clocks change only at %v", changes)
			}
			changes = append(changes, time.Date(year, 12, 31, 12, 0, 0, 0, zone)) // where a rule's year ends
			testseed.Check(t, func(t *rapid.T) {
				change := rapid.SampledFrom(changes).Draw(t, "change")
				// Times of day lean towards those that the change skips or repeats.
				near := rapid.Custom(func(t *rapid.T) policy.TimeOfDay {
					return minuteOfDay(change.Add(time.Duration(rapid.IntRange(-150, 30).Draw(t, "minutes")) * time.Minute))
				})
				times := rapid.OneOf(near, rapid.Map(near, func(m policy.TimeOfDay) policy.TimeOfDay { return (m + 45) % 1440 }),
					rapid.Map(rapid.IntRange(0, 1439), func(m int) policy.TimeOfDay { return policy.TimeOfDay(m) }))
				s := &policy.Settings{Layer: policy.Layer{TimeZone: name, Cadences: map[string]policy.Cadence{"tasks": {
					Frequency: rapid.SampledFrom([]contract.Frequency{"daily", "hourly", "default", "weekly", "immediate"}).Draw(t, "frequency"),
					At:        times.Draw(t, "at"),
					Weekday:   (change.Weekday() + time.Weekday(rapid.IntRange(6, 8).Draw(t, "weekday"))) % 7,
				}}}}
				if rapid.Bool().Draw(t, "has quiet hours") {
					s.QuietFrom, s.QuietTo = times.Draw(t, "from"), times.Draw(t, "to")
				}
				before := time.Duration(rapid.IntRange(-8, 120).Draw(t, "quarters before")) * 15 * time.Minute
				property(t, s, change.Add(-before+rapid.SampledFrom([]time.Duration{0, -time.Microsecond, 61 * time.Second}).Draw(t, "skew")))
			})
		})
	}
}

// The model below knows nothing of offsets. It watches a wall clock, minute by minute.

func wallClock(t time.Time) time.Time {
	year, month, day := t.Date()
	hour, minute, _ := t.Clock()
	return time.Date(year, month, day, hour, minute, 0, 0, time.UTC)
}

func minuteOfDay(t time.Time) policy.TimeOfDay { return policy.TimeOfDay(t.Hour()*60 + t.Minute()) }

// modelDigest is the first moment, from t on, when the clock strikes the hour,
// or gets to or past the digest's time for the first time.
func modelDigest(c policy.Cadence, t time.Time) time.Time {
	now := t.Truncate(time.Minute).Add(-3 * time.Hour)
	for reached := wallClock(now); ; {
		now = now.Add(time.Minute)
		reading := wallClock(now)
		strikes := c.Frequency == contract.FrequencyHourly && reading.Minute() == 0
		for reached.Before(reading) {
			reached = reached.Add(time.Minute)
			onItsDay := c.Frequency == contract.FrequencyDaily || c.Frequency == contract.FrequencyWeekly && reached.Weekday() == c.Weekday
			strikes = strikes || onItsDay && minuteOfDay(reached) == c.At
		}
		if strikes && !now.Before(t) {
			return now
		}
	}
}

func modelHeld(s *policy.Settings, t time.Time) bool {
	minute := minuteOfDay(t)
	if s.QuietFrom <= s.QuietTo {
		return t.Before(s.PausedUntil) || minute >= s.QuietFrom && minute < s.QuietTo
	}
	return t.Before(s.PausedUntil) || minute >= s.QuietFrom || minute < s.QuietTo
}

func timedCategory(key string, required bool, timing catalog.Timing) *content.Category {
	return &content.Category{Category: catalog.Category{Key: key, Required: required, Timing: map[string]catalog.Timing{"email": timing}}}
}

func drawMinutes(t *rapid.T, most int, label string) time.Duration {
	return time.Duration(rapid.IntRange(0, most).Draw(t, label)) * time.Minute
}

func TestADeliveryLeavesWhenAMinuteByMinuteModelSays(t *testing.T) {
	t.Parallel()
	inEachAwkwardZone(t, func(t *rapid.T, s *policy.Settings, queued time.Time) {
		timing := catalog.Timing{Delay: drawMinutes(t, 90, "delay"), Window: drawMinutes(t, 90, "window")}
		if rapid.IntRange(0, 3).Draw(t, "paused") == 3 {
			s.PausedUntil = queued.Truncate(time.Minute).Add(drawMinutes(t, 3*1440, "pause"))
		}

		want := queued.Add(timing.Delay)
		switch cadence := s.Cadences["tasks"]; cadence.Frequency {
		case contract.FrequencyImmediate:
		case contract.FrequencyDefault:
			want = want.Add(timing.Window)
		default:
			want = modelDigest(cadence, want)
		}
		for modelHeld(s, want) {
			want = want.Truncate(time.Minute).Add(time.Minute)
		}

		// A delivery is planned again whenever it falls due, until it may go.
		got, category := queued.UTC(), timedCategory("tasks", false, timing)
		for range 10 {
			if due := s.Schedule(category, "email", queued.UTC(), got).Due; due.After(got) {
				got = due.UTC()
			}
		}
		if !got.Equal(want) {
			t.Fatalf("queued at %v under %+v, it leaves at %v, want %v", queued, s, got.In(want.Location()), want)
		}
	})
}

func TestARequiredCategoryKeepsTheCatalogsTiming(t *testing.T) {
	t.Parallel()
	inEachAwkwardZone(t, func(t *rapid.T, s *policy.Settings, queued time.Time) {
		s.PausedUntil = queued.Add(drawMinutes(t, 3*1440, "pause"))
		delay := drawMinutes(t, 90, "delay")
		if got := s.Schedule(timedCategory("tasks", true, catalog.Timing{Delay: delay}), "email", queued, queued); got.Due.Sub(queued) != delay {
			t.Fatalf("it waits %v, want %v", got.Due.Sub(queued), delay)
		}
	})
}
