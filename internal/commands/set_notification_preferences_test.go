package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestSetNotificationPreferences(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, preferenceCatalog)
	type change = contract.SetPreferencesInput
	everything := change{
		Choices:  []contract.Choice{{Category: "tasks", Channel: "chat", Enabled: true}},
		Digests:  []contract.Digest{{Category: "tasks", Frequency: "weekly", At: "4:30 pm", Weekday: "Fri"}},
		TimeZone: "Europe/Zurich", QuietHours: &contract.QuietHours{From: "22:00:00", To: "7:00"}, PausedUntil: new("2090-01-01T10:00:00+01:00"),
	}

	t.Run("stores every setting, and returns them in one spelling", func(t *testing.T) {
		h := shared.For(t)
		got := setBobsPreferences(h, everything)
		testhost.Equal(t, got.Categories[0].Channels[1], contract.ChannelPreference{Channel: "chat", Enabled: true, Effective: true, Source: "user"})
		testhost.Equal(t, got.Categories[0].Digest, contract.Digest{Category: "tasks", Frequency: "weekly", At: "16:30", Weekday: "friday"})
		testhost.Equal(t, []string{got.TimeZone, got.QuietHours.From, got.QuietHours.To, got.PausedUntil},
			[]string{"Europe/Zurich", "22:00", "07:00", "2090-01-01T09:00:00Z"})
		testhost.Equal(t, bobsPreferences(h), got)
	})

	t.Run("keeps what is left out", func(t *testing.T) {
		h := shared.For(t)
		want := setBobsPreferences(h, everything)
		testhost.Equal(t, setBobsPreferences(h, change{}), want)
		want.Categories[0].Digest.Frequency = "daily"
		testhost.Equal(t, setBobsPreferences(h, change{Digests: []contract.Digest{{Category: "tasks", Frequency: "daily"}}}), want)
	})

	t.Run("ends quiet hours and a pause when given empty values", func(t *testing.T) {
		h := shared.For(t)
		want := setBobsPreferences(h, everything)
		want.QuietHours, want.PausedUntil = nil, ""
		testhost.Equal(t, setBobsPreferences(h, change{QuietHours: &contract.QuietHours{}, PausedUntil: new("")}), want)
	})

	t.Run("changes one end of quiet hours, and keeps the other", func(t *testing.T) {
		h := shared.For(t)
		setBobsPreferences(h, change{QuietHours: &contract.QuietHours{To: "06:00"}})
		got := setBobsPreferences(h, change{QuietHours: &contract.QuietHours{From: "07:00"}})
		testhost.Equal(t, got.QuietHours, &contract.QuietHours{From: "07:00", To: "06:00"})
		same := change{QuietHours: &contract.QuietHours{To: "7 am"}}
		testhost.Refuses(h, h.As("bob"), h.SetNotificationPreferences, same, contract.CodeInvalidField, "quietHours")
	})

	t.Run("turns quiet hours back on with the hours that they had", func(t *testing.T) {
		h := shared.For(t)
		on, hours := change{QuietHoursEnabled: new(true)}, &contract.QuietHours{From: "00:00", To: "05:30"}
		testhost.Equal(t, setBobsPreferences(h, on).QuietHours, &contract.QuietHours{From: "22:00", To: "07:00"})
		setBobsPreferences(h, change{QuietHours: hours})
		for _, off := range []change{{QuietHoursEnabled: new(false)}, {QuietHours: &contract.QuietHours{}}} {
			setBobsPreferences(h, off)
			testhost.Equal(t, setBobsPreferences(h, off).QuietHours, nil)
			testhost.Equal(t, setBobsPreferences(h, on).QuietHours, hours)
		}
	})

	t.Run("takes back unchanged all that a settings page was given", func(t *testing.T) {
		h := shared.For(t)
		page := setBobsPreferences(h, everything)
		in := change{TimeZone: page.TimeZone, QuietHours: page.QuietHours, PausedUntil: &page.PausedUntil}
		for _, category := range page.Categories {
			in.Digests = append(in.Digests, category.Digest)
			for _, cell := range category.Channels {
				in.Choices = append(in.Choices, contract.Choice{Category: category.Key, Channel: cell.Channel, Enabled: cell.Enabled})
			}
		}
		page.Categories[0].Channels[0].Source = contract.FromUser // it is now his own choice
		testhost.Equal(t, setBobsPreferences(h, in), page)
	})

	t.Run("hands a choice that is reset back to the tenant", func(t *testing.T) {
		h := shared.For(t)
		h.SetDefaults(defaultFor("email", false, false))
		setBobsPreferences(h, bobChooses("email", true))
		got := setBobsPreferences(h, change{Reset: []contract.Cell{{Category: "tasks", Channel: "email"}}})
		testhost.Equal(t, got.Categories[0].Channels[0], contract.ChannelPreference{Channel: "email", Source: "tenant"})
	})

	t.Run("refuses a choice against a lock, and stores none that agrees with it", func(t *testing.T) {
		h := shared.For(t)
		h.SetDefaults(defaultFor("chat", true, true))
		testhost.Refuses(h, h.As("bob"), h.SetNotificationPreferences, bobChooses("chat", false), contract.CodeInvalidField, "choices[0].enabled")
		setBobsPreferences(h, bobChooses("chat", true))
		h.SetDefaults(defaultFor("chat", false, false))
		testhost.Equal(t, bobsPreferences(h).Categories[0].Channels[1], contract.ChannelPreference{Channel: "chat", Source: "tenant"})
	})

	t.Run("applies to the messages that are waiting", func(t *testing.T) {
		h := shared.For(t)
		setBobsPreferences(h, change{PausedUntil: everything.PausedUntil})
		h.Notify("bob", "a", "b")
		testhost.Equal(t, h.Sent(), nil)
		setBobsPreferences(h, change{PausedUntil: new("")})
		h.Drain()
		testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
	})

	t.Run("loses neither of two changes that race", func(t *testing.T) {
		h := shared.For(t)
		tx := h.Begin()
		testhost.CallIn(h, h.As("bob"), tx, h.SetNotificationPreferences, change{TimeZone: "Asia/Tokyo"})
		second := testhost.Go(h, h.As("bob"), h.SetNotificationPreferences, change{QuietHours: everything.QuietHours})
		h.AwaitBlocked(1)
		h.Check(tx.Commit(t.Context()))
		second()
		got := bobsPreferences(h)
		testhost.Equal(t, got.TimeZone, "Asia/Tokyo")
		testhost.Equal(t, got.QuietHours, &contract.QuietHours{From: "22:00", To: "07:00"})
	})

	t.Run("refuses to turn off or delay a required category", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.As("bob"), h.SetNotificationPreferences,
			change{Choices: []contract.Choice{{Category: "security", Channel: "email"}}}, contract.CodeInvalidField, "choices[0].enabled")
		testhost.Refuses(h, h.As("bob"), h.SetNotificationPreferences,
			change{Digests: []contract.Digest{{Category: "security", Frequency: "daily"}}}, contract.CodeInvalidField, "digests[0].frequency")
	})

	t.Run("changes nothing when one setting is bad", func(t *testing.T) {
		h := shared.For(t)
		for field, spoil := range map[string]func(*change){
			"timeZone":        func(in *change) { in.TimeZone = "Mars/Olympus" },
			"quietHours.from": func(in *change) { in.QuietHours = &contract.QuietHours{From: "25:00", To: "07:00"} },
			"pausedUntil":     func(in *change) { in.PausedUntil = new("tomorrow") },
			"locale":          func(in *change) { in.Locale = "not a tag" },
		} {
			in := everything
			spoil(&in)
			testhost.Refuses(h, h.As("bob"), h.SetNotificationPreferences, in, contract.CodeInvalidField, field)
		}
	})
}
