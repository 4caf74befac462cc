package policy

import (
	"fmt"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
)

// TimeOfDay is a reading of a wall clock, in minutes after midnight.
type TimeOfDay int

const minutesPerDay = 24 * 60

// String spells t as "07:30".
func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", t/60, t%60) }

func timeOfDay(t time.Time) TimeOfDay { return TimeOfDay(t.Hour()*60 + t.Minute()) }

var meridiem = strings.NewReplacer(" AM", "AM", " PM", "PM", " A.M.", "AM", " P.M.", "PM", "A.M.", "AM", "P.M.", "PM")

// parseTimeOfDay reads a time as people type it. Seconds are dropped.
func parseTimeOfDay(field, text string) (TimeOfDay, error) {
	tidy := meridiem.Replace(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	if tidy == "24:00" || tidy == "24:00:00" {
		return 0, nil
	}
	for _, layout := range []string{"15:04", "15:04:05", "15.04", "3:04PM", "3:04:05PM", "3.04PM", "3PM"} {
		if t, err := time.Parse(layout, tidy); err == nil {
			return timeOfDay(t), nil
		}
	}
	return 0, invalid(field, `%.32q is not a time of day, such as "07:00" or "22:30"`, text)
}

func parseWeekday(field, text string) (time.Weekday, error) {
	tidy := strings.TrimSpace(text)
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := day.String(); strings.EqualFold(tidy, name) || strings.EqualFold(tidy, name[:3]) {
			return day, nil
		}
	}
	return 0, invalid(field, `%.32q is not a day of the week, such as "monday"`, text)
}

// advance moves t on by minutes of its wall clock, to a whole minute, but not
// past a change of the clocks.
func advance(t time.Time, minutes TimeOfDay) time.Time {
	next := t.Truncate(time.Minute).Add(time.Duration(minutes) * time.Minute)
	if _, change := t.ZoneBounds(); change.After(t) && change.Before(next) {
		return change
	}
	return next
}

// onDay returns the first moment when the clocks reach a time of day on a date.
// time.Date will not do: it promises nothing of a time that is skipped or repeated.
func onDay(year int, month time.Month, day int, at TimeOfDay, location *time.Location) time.Time {
	const furthestAhead = 15 * time.Hour // of any zone from UTC
	wanted := time.Date(year, month, day, 0, int(at), 0, 0, time.UTC)
	for t := wanted.Add(-furthestAhead).In(location); ; {
		_, offset := t.Zone()
		left := TimeOfDay(wanted.Sub(t)/time.Minute) - TimeOfDay(offset/60)
		if left <= 0 {
			return t
		}
		t = advance(t, left)
	}
}

// next returns the first moment, at t or later, when a digest of this cadence leaves.
func (c Cadence) next(t time.Time) time.Time {
	if c.Frequency == contract.FrequencyHourly {
		for t.Minute() != 0 || !t.Equal(t.Truncate(time.Minute)) {
			t = advance(t, TimeOfDay(60-t.Minute()))
		}
		return t
	}
	year, month, today := t.Date()
	for day := today - 1; ; day++ {
		if c.Frequency == contract.FrequencyWeekly && time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Weekday() != c.Weekday {
			continue
		}
		if slot := onDay(year, month, day, c.At, t.Location()); !slot.Before(t) {
			return slot
		}
	}
}
