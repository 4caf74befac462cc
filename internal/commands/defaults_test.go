package commands_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func defaultFor(channel string, enabled, locked bool) contract.SetDefaultsInput {
	return contract.SetDefaultsInput{Choices: []contract.DefaultChoice{{Category: "tasks", Channel: channel, Enabled: enabled, Locked: locked}}}
}

func bobChooses(channel string, enabled bool) contract.SetPreferencesInput {
	return contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "tasks", Channel: channel, Enabled: enabled}}}
}

func dailyAt(at string) []contract.Digest {
	return []contract.Digest{{Category: "tasks", Frequency: "daily", At: at}}
}

func defaultsOf(h *testhost.Host) contract.Defaults {
	h.T.Helper()
	return testhost.Call(h, h.Admin(), h.GetNotificationDefaults, contract.GetDefaultsInput{})
}

func TestGetNotificationDefaults(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, preferenceCatalog)

	t.Run("gives the catalog to a tenant that has set nothing", func(t *testing.T) {
		h := shared.For(t)
		user := bobsPreferences(h)
		setBobsPreferences(h, bobChooses("email", false))
		testhost.Equal(t, defaultsOf(h), contract.Defaults{Channels: user.Channels, Categories: user.Categories})
	})

	t.Run("returns what was set, in the form that the setter takes", func(t *testing.T) {
		h := shared.For(t)
		in := contract.SetDefaultsInput{
			Choices: []contract.DefaultChoice{{Category: "*", Channel: "email"}, {Category: "tasks", Channel: "chat", Enabled: true, Locked: true}},
			Digests: []contract.Digest{
				{Category: "tasks", Frequency: "daily", At: "08:00", Weekday: "monday"},
				{Category: "tasks", Channel: "chat", Frequency: "weekly", At: "16:00", Weekday: "friday"},
			},
			TimeZone: "Asia/Tokyo",
		}
		got := h.SetDefaults(in)
		testhost.Equal(t, contract.SetDefaultsInput{Choices: got.Choices, Digests: got.Digests, TimeZone: got.TimeZone}, in)
		testhost.Equal(t, defaultsOf(h), got)
		testhost.Equal(t, bobsPreferences(h).Categories, got.Categories)
	})
}

func TestSetNotificationDefaults(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, preferenceCatalog, testhost.WithTypes(
		catalog.EventType{Key: "task.due", Title: "{{time .Data.at}}"}, catalog.EventType{Key: "task.code", Title: "Your code", Sensitive: true},
	))
	type change = contract.SetDefaultsInput
	midnight := func(h *testhost.Host) { h.SetTime(h.Now().UTC().Truncate(24 * time.Hour).Add(24 * time.Hour)) }
	sentAfter := func(h *testhost.Host, d time.Duration) []string {
		h.Advance(d)
		h.Drain()
		return h.Sent()
	}

	t.Run("sets a default for users who have not chosen, in its own tenant alone", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		h.SetDefaults(defaultFor("email", false, false))
		setBobsPreferences(h, bobChooses("email", true))
		id := h.Log(testhost.Event("1", "a", "bob", "cy"))
		other.Notify("cy", "a")
		testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
		testhost.Equal(t, other.Sent(), []string{"cy@example.com"})
		testhost.Equal(t, h.Trace(id, "cy").Recipients[0].Deliveries[0].Code, contract.CodeOffForTenant)
	})

	t.Run("overrides a user's choice while it is locked, with no unsubscribe link", func(t *testing.T) {
		h := shared.For(t)
		setBobsPreferences(h, bobChooses("email", false))
		h.SetDefaults(defaultFor("email", true, true))
		h.Notify("bob", "a")
		h.SetDefaults(defaultFor("email", true, false))
		h.Notify("bob", "b")
		testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
		if m := h.Messages()[0]; m.UnsubscribeURL != "" || m.Urgent {
			t.Errorf("the locked mail has the link %q, and urgent is %v", m.UnsubscribeURL, m.Urgent)
		}
	})

	t.Run("applies a choice to the messages that are waiting", func(t *testing.T) {
		h := shared.For(t)
		midnight(h)
		h.SetDefaults(change{Choices: defaultFor("chat", true, false).Choices, Digests: dailyAt("09:00")})
		id := h.Log(testhost.Event("1", "a", "bob"))
		h.Drain()
		h.SetDefaults(change{Choices: defaultFor("email", false, true).Choices, Reset: []contract.Cell{{Category: "tasks", Channel: "chat"}}})
		testhost.Equal(t, sentAfter(h, 10*time.Hour), nil)
		codes := make(map[string]contract.Code)
		for _, d := range h.Trace(id, "bob").Recipients[0].Deliveries {
			codes[d.Channel] = d.Code
		}
		testhost.Equal(t, codes, map[string]contract.Code{"chat": contract.CodeChannelOff, "email": contract.CodeOffForTenant})
	})

	t.Run("plans all waiting messages again, and writes two rows to do so", func(t *testing.T) {
		h := shared.For(t)
		midnight(h)
		h.SetDefaults(change{Digests: dailyAt("20:00")})
		h.Log(testhost.Event("1", "a", testhost.Numbered("user", 250)...))
		h.Drain()
		h.Advance(3 * time.Hour)

		tx := h.Begin()
		written := func() (rows int) {
			h.Check(tx.QueryRow(t.Context(), "SELECT sum(n_tup_ins + n_tup_del + n_tup_upd) FROM pg_stat_xact_user_tables WHERE relname <> 'tenant_defaults'").Scan(&rows))
			return rows
		}
		before := written()
		_, err := h.SetNotificationDefaults(h.Admin(), tx, change{TimeZone: "Asia/Tokyo"}) // where 20:00 is 11:00 UTC
		h.Check(err)
		testhost.Equal(t, written()-before, 1)
		h.Check(tx.Commit(t.Context()))

		testhost.Equal(t, len(sentAfter(h, 7*time.Hour)), 0)
		testhost.Equal(t, len(sentAfter(h, time.Hour+time.Minute)), 250)
	})

	t.Run("plans again the channels that the caller's process does not know", func(t *testing.T) {
		h := shared.For(t)
		midnight(h)
		h.SetDefaults(change{Digests: dailyAt("20:00")})
		h.Log(testhost.Event("1", "a", "bob"))
		h.Drain()
		older := h.Process(2, testhost.MultiTenant, func(c *belfry.Config) { c.Catalog[0].Channels = []string{catalog.Inbox} })
		older.SetDefaults(change{Digests: dailyAt("09:00")})
		testhost.Equal(t, sentAfter(h, 10*time.Hour), []string{"bob@example.com"})
	})

	t.Run("brings back nothing that was cancelled or retracted", func(t *testing.T) {
		h := shared.For(t)
		midnight(h)
		h.SetDefaults(change{Choices: defaultFor("email", true, true).Choices, Digests: dailyAt("20:00")})
		for _, id := range []string{"cancelled", "retracted", "kept"} {
			h.Log(testhost.Event(id, id, "bob"))
		}
		h.Drain()
		h.SetDefaults(change{Digests: []contract.Digest{{Category: "tasks", Frequency: "immediate"}}})
		testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "cancelled"})
		testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "retracted"})
		testhost.Equal(t, sentAfter(h, 24*time.Hour), []string{"bob@example.com"})
		items := h.Messages()[0].Items
		testhost.Equal(t, []any{len(items), items[0].Title}, []any{1, "kept"})
	})

	t.Run("applies to a message that is replayed", func(t *testing.T) {
		var attempts atomic.Int32
		h := testhost.New(t, preferenceCatalog, func(c *belfry.Config) {
			c.Channels["email"] = channel.AdapterFunc(func(context.Context, channel.Message) error {
				attempts.Add(1)
				return channel.Permanent(errors.New("refused"))
			})
		}).Tenant("acme")
		id := h.Log(testhost.Event("1", "a", "bob"))
		h.Drain()
		h.SetDefaults(defaultFor("email", false, true))
		testhost.Equal(t, testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{}).Messages, 1)
		h.Drain()
		testhost.Equal(t, h.Trace(id, "bob").Recipients[0].Deliveries[0].Code, contract.CodeOffForTenant)
		testhost.Equal(t, attempts.Load(), 1)
	})

	t.Run("neither stops nor delays a secret or a guest's mail", func(t *testing.T) {
		h := shared.For(t)
		midnight(h)
		h.SetDefaults(change{Choices: []contract.DefaultChoice{{Category: "*", Channel: "email", Locked: true}}, Digests: dailyAt("20:00")})
		h.Log(testhost.Envelope("task.code", "1", contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}}))
		testhost.Equal(t, sentAfter(h, 0), []string{"bob@example.com"})
		h.Log(testhost.Envelope("task.due", "1", contract.NotificationEventPayload{
			Recipients: []contract.Recipient{{UserID: "cy"}}, Guests: []contract.Guest{{Channel: "email", Address: "kim@example.com"}},
			Data: map[string]any{"at": "2030-01-01T01:00:00Z"},
		}))
		testhost.Equal(t, sentAfter(h, 0), []string{"bob@example.com", "kim@example.com"})
	})

	t.Run("keeps the digest of a user who has their own", func(t *testing.T) {
		h := shared.For(t)
		midnight(h)
		h.SetDefaults(change{Digests: dailyAt("20:00")})
		setBobsPreferences(h, contract.SetPreferencesInput{Digests: dailyAt("21:00")})
		h.Log(testhost.Event("1", "a", "bob", "cy"))
		h.Drain()
		h.SetDefaults(change{Digests: []contract.Digest{{Category: "tasks", Frequency: "default"}}})
		testhost.Equal(t, sentAfter(h, 0), []string{"cy@example.com"})
	})

	t.Run("outlives the erasure of a user, who then inherits again", func(t *testing.T) {
		h := shared.For(t)
		h.SetDefaults(change{Choices: defaultFor("email", false, false).Choices, TimeZone: "Asia/Tokyo"})
		inherited := bobsPreferences(h)
		setBobsPreferences(h, bobChooses("email", true))
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
		testhost.Equal(t, bobsPreferences(h), inherited)
		h.Drain()
		testhost.Equal(t, bobsPreferences(h), inherited)
	})

	t.Run("tells times in the tenant's zone", func(t *testing.T) {
		h := shared.For(t)
		h.SetDefaults(change{TimeZone: "Asia/Tokyo"})
		setBobsPreferences(h, contract.SetPreferencesInput{TimeZone: "America/New_York"})
		h.Log(testhost.Envelope("task.due", "1", contract.NotificationEventPayload{
			Recipients: []contract.Recipient{{UserID: "bob"}, {UserID: "cy"}}, Guests: []contract.Guest{{Channel: "email", Address: "kim@example.com"}},
			Data: map[string]any{"at": "2030-01-01T01:00:00Z"},
		}))
		h.Drain()
		clocks := make(map[string]string)
		for _, m := range h.Messages() {
			clocks[m.Address] = strings.Fields(m.Items[0].Title)[0]
		}
		testhost.Equal(t, clocks, map[string]string{"bob@example.com": "8:00", "cy@example.com": "10:00", "kim@example.com": "10:00"})
	})

	t.Run("loses neither of two changes to the defaults that race", func(t *testing.T) {
		h := shared.For(t)
		var calls sync.WaitGroup
		for _, channel := range []string{"email", "chat"} {
			calls.Go(func() {
				if _, err := h.SetNotificationDefaults(h.Admin(), h.Pool, defaultFor(channel, true, true)); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		testhost.Equal(t, len(defaultsOf(h).Choices), 2)
	})

	t.Run("works in a host with one tenant", func(t *testing.T) {
		h := shared.In(t).Process(2, preferenceCatalog, func(c *belfry.Config) { c.MultiTenant = false })
		h.SetDefaults(change{Choices: defaultFor("chat", true, false).Choices, TimeZone: "Asia/Tokyo"})
		h.Notify("bob", "a")
		testhost.Equal(t, len(h.Sent()), 2)
	})

	t.Run("refuses bad defaults, and changes nothing", func(t *testing.T) {
		h := shared.For(t)
		for field, in := range map[string]change{
			"choices[0].channel": defaultFor("fax", true, false),
			"choices[0].enabled": {Choices: []contract.DefaultChoice{{Category: "security", Channel: "email"}}},
			"choices[0].locked":  {Choices: []contract.DefaultChoice{{Category: "*", Channel: "email", Enabled: true, Locked: true}}},
			"reset[0].category":  {Reset: []contract.Cell{{Category: "task", Channel: "email"}}},
			"digests[0].channel": {Digests: []contract.Digest{{Category: "tasks", Channel: "inbox", Frequency: "daily"}}},
			"timeZone":           {Digests: dailyAt("09:00"), TimeZone: "Mars/Olympus"},
		} {
			testhost.Refuses(h, h.Admin(), h.SetNotificationDefaults, in, contract.CodeInvalidField, field)
		}
	})
}
