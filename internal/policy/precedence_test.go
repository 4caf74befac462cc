package policy_test

import (
	"testing"
	"time"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestEachLayerOverridesThoseBeneathIt(t *testing.T) {
	t.Parallel()
	r := settingsCatalog(t)
	s := policy.Settings{Tenant: new(policy.Defaults)}
	user := func(category string, enabled bool) error {
		return s.Apply(r, settingsChange{Choices: []contract.Choice{{Category: category, Channel: "email", Enabled: enabled}}}, time.Time{})
	}
	tenant := func(category string, enabled, locked bool) error {
		choice := contract.DefaultChoice{Category: category, Channel: "email", Enabled: enabled, Locked: locked}
		return s.Tenant.Apply(r, contract.SetDefaultsInput{Choices: []contract.DefaultChoice{choice}}, time.Time{})
	}
	gives := func(err error, want policy.Cell) {
		t.Helper()
		testhost.Equal(t, err, nil)
		testhost.Equal(t, s.Cell(r.Category("tasks"), "email"), want)
		testhost.Equal(t, s.Cell(r.Category("security"), "email"), policy.Cell{Enabled: true, Effective: true, Locked: true, Source: "catalog"})
	}
	gives(nil, policy.Cell{Enabled: true, Effective: true, Source: "catalog"})
	gives(tenant("tasks", true, false), policy.Cell{Enabled: true, Effective: true, Source: "tenant"})
	gives(tenant("*", false, false), policy.Cell{Source: "tenant"})
	gives(user("tasks", true), policy.Cell{Enabled: true, Effective: true, Source: "user"})
	gives(user("*", false), policy.Cell{Enabled: true, Source: "user"})
	gives(tenant("*", false, true), policy.Cell{Locked: true, Source: "tenant"})
	gives(tenant("tasks", true, true), policy.Cell{Enabled: true, Effective: true, Locked: true, Source: "tenant"})
}

func TestADigestSkipsAnImmediateChannelUnlessItNamesIt(t *testing.T) {
	t.Parallel()
	r, err := content.Compile(catalog.Catalog{{Key: "tasks", Channels: []string{"email", "push"}}}, []string{"email", "push"}, language.English, "push")
	testhost.Equal(t, err, nil)
	midnight := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	s := policy.Settings{Tenant: new(policy.Defaults)}
	daily := func(channel, at string) []contract.Digest {
		return []contract.Digest{{Category: "tasks", Channel: channel, Frequency: "daily", At: at}}
	}
	leavesAt := func(err error, email, push int) {
		t.Helper()
		testhost.Equal(t, err, nil)
		hour := func(channel string) int {
			return s.Schedule(r.Category("tasks"), channel, midnight, midnight).Due.Hour()
		}
		testhost.Equal(t, []int{hour("email"), hour("push")}, []int{email, push})
	}
	leavesAt(s.Tenant.Apply(r, contract.SetDefaultsInput{Digests: daily("", "08:00")}, midnight), 8, 0)
	leavesAt(s.Apply(r, settingsChange{QuietHours: &contract.QuietHours{From: "22:00", To: "06:00"}}, midnight), 8, 6)
	leavesAt(s.Tenant.Apply(r, contract.SetDefaultsInput{Digests: append(daily("push", "09:00"), daily("email", "10:00")...)}, midnight), 10, 9)
	leavesAt(s.Apply(r, settingsChange{Digests: daily("", "11:00")}, midnight), 11, 9)
	leavesAt(s.Apply(r, settingsChange{Digests: daily("push", "12:00")}, midnight), 11, 12)
	leavesAt(s.Apply(r, settingsChange{Digests: []contract.Digest{{Category: "tasks", Frequency: "default"}}}, midnight), 10, 12)
}
