package policy_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

type settingsChange = contract.SetPreferencesInput

func settingsCatalog(t *testing.T) *content.Catalog {
	t.Helper()
	r, err := content.Compile(catalog.Catalog{
		{Key: "tasks", Channels: []string{"email"}, OptIn: []string{"chat"}},
		{Key: "security", Required: true, Channels: []string{"email"}, OptIn: []string{"chat"}},
	}, []string{"email", "chat", "sms"}, language.English)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	r := settingsCatalog(t)
	apply := func(s *policy.Settings, text string) error {
		return s.Apply(r, settingsChange{Digests: []contract.Digest{{Category: "tasks", Frequency: "daily", At: text}}}, time.Time{})
	}
	for want, texts := range map[string][]string{
		"07:00": {"7:00", "07:00", "07:00:00", "07:00:59", " 7:00\n", "7.00", "7am", "7 AM", "7 a.m.", "7:00\u202fAM"},
		"19:30": {"19:30", "19.30", "7:30pm", "07:30:00 PM", "7.30 p.m."},
		"00:00": {"0:00", "24:00", "24:00:00", "12am"},
		"12:00": {"12:00", "12 pm"},
	} {
		for _, text := range texts {
			var s policy.Settings
			if err := apply(&s, text); err != nil || s.Cadences["tasks"].At.String() != want {
				t.Errorf("%q gives %v, %v; want %s", text, s.Cadences["tasks"].At, err, want)
			}
		}
	}
	for _, text := range []string{
		"25:00", "24:01", "7:60", "7:00:60", "-1:00", "7", "700", "7:5", "1 2:00", "13pm", "07:00Z", "noon", " ", "7:00\x00", strings.Repeat("7", 1<<20),
	} {
		err := apply(new(policy.Settings), text)
		if err == nil || len(err.Error()) > 200 {
			t.Fatalf("%.20q gives %.300v, want a short refusal", text, err)
		}
		testhost.RequireRefusal(t, err, contract.CodeInvalidField, "digests[0].at")
	}
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	r := settingsCatalog(t)
	choose := func(category, channel string) settingsChange {
		return settingsChange{Choices: []contract.Choice{{Category: "tasks", Channel: "email"}, {Category: category, Channel: channel}}}
	}
	digest := func(d contract.Digest) settingsChange { return settingsChange{Digests: []contract.Digest{d}} }
	quiet := func(from, to string) settingsChange {
		return settingsChange{QuietHours: &contract.QuietHours{From: from, To: to}}
	}
	const invalid, missing = contract.CodeInvalidField, contract.CodeMissingRequiredField
	for name, c := range map[string]struct {
		in    settingsChange
		code  contract.Code
		field string
	}{
		"no category":               {choose("", "email"), missing, "choices[1].category"},
		"no channel":                {choose("tasks", " "), missing, "choices[1].channel"},
		"an unknown category":       {choose("task", "email"), invalid, "choices[1].category"},
		"a channel not on offer":    {choose("tasks", "sms"), invalid, "choices[1].channel"},
		"a switch not on offer":     {choose("*", "sms"), invalid, "choices[1].channel"},
		"a required category off":   {choose("security", "email"), invalid, "choices[1].enabled"},
		"too many choices":          {settingsChange{Choices: make([]contract.Choice, 10_001)}, contract.CodeLimitExceeded, "choices"},
		"a digest of nothing":       {digest(contract.Digest{Frequency: "daily"}), missing, "digests[0].category"},
		"a digest of an unknown":    {digest(contract.Digest{Category: "task", Frequency: "daily"}), invalid, "digests[0].category"},
		"a required digest":         {digest(contract.Digest{Category: "security", Frequency: "daily"}), invalid, "digests[0].frequency"},
		"an unknown frequency":      {digest(contract.Digest{Category: "tasks", Frequency: "monthly"}), invalid, "digests[0].frequency"},
		"an unknown weekday":        {digest(contract.Digest{Category: "tasks", Weekday: "someday"}), invalid, "digests[0].weekday"},
		"an unknown zone":           {settingsChange{TimeZone: "Mars/Olympus"}, invalid, "timeZone"},
		"a region for a zone":       {settingsChange{TimeZone: "Europe"}, invalid, "timeZone"},
		"an offset for a zone":      {settingsChange{TimeZone: "+02:00"}, invalid, "timeZone"},
		"the server's zone":         {settingsChange{TimeZone: "Local"}, invalid, "timeZone"},
		"the server's zone file":    {settingsChange{TimeZone: "localtime"}, invalid, "timeZone"},
		"a path for a zone":         {settingsChange{TimeZone: "Europe/./Zurich"}, invalid, "timeZone"},
		"a NUL in a zone":           {settingsChange{TimeZone: "UTC\x00"}, invalid, "timeZone"},
		"quiet hours from 25:00":    {quiet("25:00", "07:00"), invalid, "quietHours.from"},
		"quiet hours until dawn":    {quiet("22:00", "dawn"), invalid, "quietHours.to"},
		"quiet hours of no length":  {quiet("7:00", "07:00"), invalid, "quietHours"},
		"a pause with no zone":      {settingsChange{PausedUntil: new("2030-01-01T09:00:00")}, invalid, "pausedUntil"},
		"a pause beyond the ending": {settingsChange{PausedUntil: new("9999-12-31T23:59:59-10:00")}, invalid, "pausedUntil"},
	} {
		t.Run(name, func(t *testing.T) {
			testhost.RequireRefusal(t, new(policy.Settings).Apply(r, c.in, time.Time{}), c.code, c.field)
		})
	}
}

func TestWhichPreferenceDecides(t *testing.T) {
	t.Parallel()
	r := settingsCatalog(t)
	type chosen = map[string]bool // by category, or "*"
	for _, c := range []struct {
		category, channel string
		chosen            chosen
		want              contract.Code
	}{
		{"tasks", "email", nil, ""},
		{"tasks", "email", chosen{"tasks": false, "*": true}, contract.CodeOptedOut},
		{"tasks", "email", chosen{"tasks": true, "*": false}, contract.CodeOptedOut},
		{"tasks", "chat", chosen{"*": true}, contract.CodeChannelOff},
		{"tasks", "chat", chosen{"tasks": true}, ""},
		{"tasks", "sms", chosen{"tasks": true}, contract.CodeChannelOff},
		{"security", "email", chosen{"security": false, "*": false}, ""},
		{"security", "chat", nil, contract.CodeChannelOff},
		{"security", "chat", chosen{"security": true, "*": false}, contract.CodeOptedOut},
	} {
		s := policy.Settings{Layer: policy.Layer{Choices: make(policy.Grid[bool])}}
		for category, enabled := range c.chosen {
			s.Choices[category] = map[string]bool{c.channel: enabled}
		}
		if got := s.Blocks(r.Category(c.category), c.channel); got != c.want {
			t.Errorf("%s by %s with %v is blocked by %q, want %q", c.category, c.channel, c.chosen, got, c.want)
		}
	}
}
