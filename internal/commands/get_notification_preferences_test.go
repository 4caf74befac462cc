package commands_test

import (
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func preferenceCatalog(c *belfry.Config) {
	c.MultiTenant = true
	tasks := &c.Catalog[0]
	tasks.Description, tasks.Channels, tasks.OptIn = "Your work", []string{"email"}, []string{"chat"}
	tasks.Translations = map[string]catalog.Label{"de": {Name: "Aufgaben"}}
	c.Catalog = append(c.Catalog, catalog.Category{Key: "security", Required: true, Channels: []string{"email"}})
}

func bobsPreferences(h *testhost.Host) contract.Preferences {
	h.T.Helper()
	return testhost.Call(h, h.As("bob"), h.GetNotificationPreferences, contract.GetPreferencesInput{})
}

func setBobsPreferences(h *testhost.Host, in contract.SetPreferencesInput) contract.Preferences {
	h.T.Helper()
	return testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, in)
}

func TestGetNotificationPreferences(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, preferenceCatalog)
	type cells = []contract.ChannelPreference
	defaults := contract.Preferences{
		Channels: []contract.ChannelSwitch{{Channel: "email", Enabled: true}, {Channel: "chat", Enabled: true}},
		Categories: []contract.CategoryPreference{{
			Key: "tasks", Name: "Tasks", Description: "Your work",
			Channels: cells{{Channel: "email", Enabled: true, Effective: true, Source: "catalog"}, {Channel: "chat", Source: "catalog"}},
			Digest:   contract.Digest{Category: "tasks", Frequency: "default", At: "09:00", Weekday: "monday"}, DigestSource: "catalog",
		}, {
			Key: "security", Name: "security", Required: true,
			Channels: cells{{Channel: "email", Enabled: true, Effective: true, Locked: true, Source: "catalog"}},
			Digest:   contract.Digest{Category: "security", Frequency: "default", At: "09:00", Weekday: "monday"}, DigestSource: "catalog",
		}},
	}

	t.Run("gives the catalog's defaults to a user who has chosen nothing", func(t *testing.T) {
		h := shared.For(t)
		testhost.Equal(t, bobsPreferences(h), defaults)
		testhost.Equal(t, h.Rows(), nil)
	})

	t.Run("tells a choice from its effect when a whole channel is off", func(t *testing.T) {
		h := shared.For(t)
		setBobsPreferences(h, contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "*", Channel: "email"}}})
		got := bobsPreferences(h)
		testhost.Equal(t, got.Channels[0], contract.ChannelSwitch{Channel: "email"})
		testhost.Equal(t, got.Categories[0].Channels[0], contract.ChannelPreference{Channel: "email", Enabled: true, Source: "user"})
		testhost.Equal(t, got.Categories[1], defaults.Categories[1])
	})

	t.Run("names categories in the reader's language", func(t *testing.T) {
		h := shared.For(t)
		got := testhost.Call(h, h.As("bob"), h.GetNotificationPreferences, contract.GetPreferencesInput{Locale: "de-CH"}).Categories[0]
		testhost.Equal(t, []string{got.Name, got.Description}, []string{"Aufgaben", "Your work"})
	})

	t.Run("sets aside the choices that today's catalog overrules", func(t *testing.T) {
		h := shared.For(t)
		setBobsPreferences(h, contract.SetPreferencesInput{
			Choices: []contract.Choice{{Category: "tasks", Channel: "email"}, {Category: "tasks", Channel: "chat", Enabled: true}},
			Digests: []contract.Digest{{Category: "tasks", Frequency: "daily"}},
		})
		got := bobsPreferences(h.Process(1, preferenceCatalog, func(c *belfry.Config) {
			c.Catalog[0].Required, c.Catalog[0].OptIn = true, nil
		})).Categories[0]
		testhost.Equal(t, got.Channels, defaults.Categories[1].Channels)
		testhost.Equal(t, got.Digest, defaults.Categories[0].Digest)
	})

	t.Run("shows no choice of another user or tenant", func(t *testing.T) {
		h, in := shared.For(t), contract.SetPreferencesInput{TimeZone: "Asia/Tokyo"}
		testhost.Call(h, h.As("cy"), h.SetNotificationPreferences, in)
		setBobsPreferences(shared.For(t), in)
		testhost.Equal(t, bobsPreferences(h), defaults)
	})

	t.Run("refuses a malformed locale, and a caller without the scope", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.As("bob"), h.GetNotificationPreferences, contract.GetPreferencesInput{Locale: "not a tag"}, contract.CodeInvalidField, "locale")
		testhost.Refuses(h, h.System(), h.GetNotificationPreferences, contract.GetPreferencesInput{}, contract.CodeForbidden, "")
	})
}
