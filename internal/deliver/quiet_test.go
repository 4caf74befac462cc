package deliver_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

func TestOneDigestADayWhenTheClocksChange(t *testing.T) {
	t.Parallel()
	zurich, err := time.LoadLocation("Europe/Zurich")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		start time.Time
		want  []string
	}{
		"forward": {time.Date(2030, time.March, 30, 23, 30, 0, 0, zurich), []string{
			"awake Sun 03:00 CEST", "asleep Sun 07:00 CEST", "awake Mon 02:30 CEST", "asleep Mon 07:00 CEST",
		}},
		"back": {time.Date(2030, time.October, 26, 23, 30, 0, 0, zurich), []string{
			"awake Sun 02:30 CEST", "asleep Sun 07:00 CET", "awake Mon 02:30 CET", "asleep Mon 07:00 CET",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			daily := digest(contract.FrequencyDaily, "02:30")
			daily.TimeZone = "Europe/Zurich"
			r.prefer("awake", daily)
			r.prefer("asleep", daily)
			r.prefer("asleep", quiet("22:00", "07:00"))

			var got []string
			for _, night := range []time.Time{c.start, c.start.Add(24 * time.Hour)} {
				for now := night; now.Before(night.Add(10 * time.Hour)); now = now.Add(30 * time.Minute) {
					r.SetTime(now)
					r.tell(now.String(), "awake", "asleep")
					for _, m := range r.email.take() {
						got = append(got, m.UserID+now.Format(" Mon 15:04 MST"))
					}
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("digests left at %q, want %q", got, c.want)
			}
		})
	}
}

func TestQuietHoursHoldMessagesButNotTheInbox(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("bob", quiet("22:00", "7:00"))
	r.prefer("bob", settings{TimeZone: "Asia/Tokyo"}) // where it is 21:00
	r.tell("evening", "bob")
	r.requireSent(r.email, "bob: evening")

	r.jump(at(0, 13, 0))
	r.tell("a", "bob")
	r.jump(at(0, 18, 0))
	r.emit(mention("b", "bob"))
	r.emit(alert("required", "bob"))
	r.requireSent(r.email, "bob: required")
	if got := r.Titles("bob"); len(got) != 4 {
		t.Errorf("the inbox has %q, want all four", got)
	}
	r.requireLeavesAt(at(0, 22, 0), "bob: a, b")
}

func TestAPauseHoldsMessagesForAsLongAsItLasts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("bob", pause(at(10, 23, 0)))
	r.prefer("bob", quiet("22:00", "07:00"))
	titles := numbered("day ", 10)
	for day, title := range titles {
		r.jump(at(day, 12+day, 0))
		r.tell(title, "bob")
	}
	r.emit(alert("required", "bob"))
	r.requireSent(r.email, "bob: required")
	r.requireLeavesAt(at(11, 7, 0), "bob: "+strings.Join(titles, ", "))
}

func TestARetryThatRunsIntoQuietHoursWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("bob", quiet("13:00", "15:00"))
	r.prefer("cy", quiet("13:00", "15:00"))
	r.email.fail(channel.RetryAfter(errDown, 90*time.Minute))
	id := r.tell("a", "bob", "cy")
	r.email.fail(nil)
	r.prefer("cy", quiet("13:00", "16:00")) // which must not cut the service's wait short
	r.requireLeavesAt(at(0, 14, 0))

	r.prefer("cy", quiet("", ""))
	r.Drain()
	r.requireSent(r.email, "cy: a")
	r.requireLeavesAt(at(0, 15, 0), "bob: a")
	r.requireTrace(id, "bob", "SENT after 2: SEND_FAILED")
}

func TestAWindowThatClosesBeforeQuietHoursTakesAllItsItems(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: 50 * time.Minute}))
	r.prefer("bob", quiet("13:00", "15:00"))
	r.tell("a", "bob")
	r.jump(at(0, 12, 30))
	r.tell("b", "bob")
	r.requireLeavesAt(at(0, 12, 50), "bob: a, b")

	r.tell("c", "bob")
	r.requireLeavesAt(at(0, 14, 0))
	r.tell("d", "bob")
	r.requireLeavesAt(at(0, 15, 0), "bob: c, d")
}

func TestAChangeOfSettingsAppliesToWhatWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: 3 * time.Hour}))
	daily := func(at string) settings { return digest(contract.FrequencyDaily, at) }
	cases := map[string]struct {
		before, after settings
		due           time.Time
	}{
		"ends-pause":        {pause(at(30, 0, 0)), settings{PausedUntil: new("")}, at(0, 15, 0)},
		"ends-quiet-hours":  {quiet("11:00", "20:00"), quiet("", ""), at(0, 15, 0)},
		"starts-pause":      {settings{}, pause(at(0, 17, 0)), at(0, 17, 0)},
		"goes-daily":        {settings{}, daily("19:00"), at(0, 19, 0)},
		"picks-later":       {daily("18:00"), daily("20:00"), at(0, 20, 0)},
		"flies-east":        {daily("18:00"), settings{TimeZone: "Europe/Athens"}, at(0, 16, 0)},
		"flies-west":        {daily("18:00"), settings{TimeZone: "America/New_York"}, at(0, 23, 0)},
		"picks-a-past-time": {daily("18:00"), daily("13:00"), at(1, 13, 0)},
		"flies-past-it":     {daily("18:00"), settings{TimeZone: "Asia/Karachi"}, at(1, 13, 0)},
		"leaves-a-digest":   {daily("18:00"), digest(contract.FrequencyImmediate, ""), at(0, 14, 0)},
		"leaves-a-window":   {settings{}, digest(contract.FrequencyImmediate, ""), at(0, 14, 0)},
		"saves-the-same":    {daily("13:30"), daily("13:30"), at(0, 14, 0)}, // overdue, since nothing has run
	}
	var users []string
	var times []time.Time
	expected := make(map[time.Time][]string)
	for user, c := range cases {
		r.prefer(user, c.before)
		users, times, expected[c.due] = append(users, user), append(times, c.due), append(expected[c.due], user+": a, b")
	}
	r.tell("a", users...)
	r.tell("b", users...)
	r.SetTime(at(0, 14, 0))
	for user, c := range cases {
		r.prefer(user, c.after)
	}

	slices.SortFunc(times, time.Time.Compare)
	times = slices.Compact(times)
	r.Drain()
	r.requireSent(r.email, expected[times[0]]...)
	for _, due := range times[1:] {
		r.requireLeavesAt(due, expected[due]...)
	}
}
