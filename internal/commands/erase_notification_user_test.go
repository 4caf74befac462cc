package commands_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestEraseNotificationUser(t *testing.T) {
	t.Parallel()
	const bob, name, oldName, address = "u-bob", "Bob Müller", "Robert \"Rob\" M", "Bob.M@corp.example"
	withBob := func(c *belfry.Config) {
		c.Catalog[0].Events = append(c.Catalog[0].Events, catalog.EventType{
			Key: "task.said", Title: "{{.Actor.Name}}: {{.Data.title}}", URL: "/s?q={{urlquery .Data.title}}",
			Translations: map[string]catalog.Text{"de": {Title: "{{.Actor.Name}} sagt {{.Data.title}}"}},
		})
		c.Directory = func(_ context.Context, ids []string) (map[string]channel.Contact, error) {
			contacts := map[string]channel.Contact{bob: {Name: name, Addresses: map[string]string{"email": address}}}
			for _, id := range slices.DeleteFunc(ids, func(id string) bool { return id == bob }) {
				contacts[id] = channel.Contact{Addresses: map[string]string{"email": id + "@example.com"}}
			}
			return contacts, nil
		}
	}
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Delay: time.Hour}), withBob)
	erase := func(h *testhost.Host, userID string, aliases ...string) contract.EraseUserResult {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: userID, Aliases: aliases, SourceTypes: []string{"user", "profile"}})
	}
	said := func(actor contract.Actor, title string, to ...contract.Recipient) contract.Envelope {
		return testhost.Envelope("task.said", "42", contract.NotificationEventPayload{
			Actor: &actor, Recipients: append(to, contract.Recipient{UserID: "cy"}), Data: map[string]any{"title": title},
		})
	}
	ada := contract.Actor{ID: "ada", Name: "Ada"}
	requireGone := func(h *testhost.Host) {
		h.T.Helper()
		for _, row := range h.Rows() {
			for _, term := range []string{bob, "Müller", "M%C3%BCller", "Rob", "corp.example", "Bobby"} {
				if strings.Contains(strings.Replace(row, h.TenantID, "", 1), term) {
					h.T.Fatalf("%q is still in %s", term, row)
				}
			}
		}
	}

	t.Run("leaves the user's id, name and address in no row of the tenant", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", bob)
		h.Follow("profile", bob, "cy")
		testhost.Call(h, h.As(bob), h.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Europe/Zurich"})
		h.Log(said(contract.Actor{ID: bob, Name: oldName}, "hello"))
		h.Log(said(ada, "ask "+name+" or Bobby, at "+strings.ToLower(address), contract.Recipient{UserID: "di", Reason: "friend of " + bob}))
		profile := testhost.Raw(`{"data":{"title":"x","votes":{"u-bob":1,"cy":2.50}},"note":["u-bob"],"parents":[{"sourceType":"user","sourceId":"u-bob"}]}`)
		profile.SourceType, profile.SourceID = "profile", bob
		profile.Destinations = []contract.Destination{{Channel: "email", Address: address}, {Channel: "chat", Address: "team"}}
		id := h.Log(profile)
		h.Drain()
		h.Advance(2 * time.Hour)
		h.Drain()

		testhost.Equal(t, erase(h, bob, "Bobby"), contract.EraseUserResult{Notifications: 2, Subscriptions: 1, Events: 1})
		h.Drain()
		requireGone(h)
		h.RequireInbox("cy", "x", "Ada: ask erased-user or erased-user, at erased-user", "erased-user: hello")
		testhost.Equal(t, string(h.Trace(id, "").Event.Payload),
			`{"data":{"title":"x","votes":{"cy":2.50}},"note":["erased-user"],"parents":[{"sourceId":"erased-user","sourceType":"user"}]}`)
		testhost.Equal(t, erase(h, bob, "Bobby"), contract.EraseUserResult{})
	})

	t.Run("keeps everybody else's notifications, and other tenants' rows", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		other.Notify(bob, "theirs")
		before := other.Rows()
		h.Log(said(contract.Actor{ID: "namesake", Name: name}, "a u-bobsleigh", contract.Recipient{UserID: "u-bob.jr"}, contract.Recipient{UserID: bob}))
		erase(h, bob)
		h.Drain()
		h.RequireInbox("u-bob.jr", name+": a u-bobsleigh")
		h.RequireInbox(bob)
		testhost.Equal(t, other.Rows(), before)
	})

	t.Run("does not let waiting work or a retried emit bring the user back", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", bob)
		h.Log(said(ada, "email waits"))
		reminder := said(contract.Actor{ID: bob, Name: name}, "reminder", contract.Recipient{UserID: bob})
		reminder.NotBefore = h.Now().Add(time.Minute)
		h.Log(reminder)
		h.Drain()
		fresh := said(ada, "new", contract.Recipient{UserID: bob})
		h.Log(fresh)

		erase(h, bob)
		testhost.Equal(t, testhost.Call(h, h.System(), h.LogNotificationEvent, fresh).Duplicate, true)
		for range 2 {
			h.Advance(2 * time.Hour)
			h.Drain()
		}
		requireGone(h)
		h.RequireInbox("cy", "erased-user: reminder", "Ada: new", "Ada: email waits")
		testhost.Equal(t, h.Sent(), slices.Repeat([]string{"cy@example.com"}, 3))
	})

	t.Run("fences out a dispatcher that has already read the user", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", bob)
		h.Log(said(ada, "for "+name))
		var once sync.Once
		var err error
		h.Process(4, testhost.MultiTenant, withBob, func(c *belfry.Config) {
			c.Access = func(_ context.Context, _ contract.Source, ids []string) ([]string, error) {
				once.Do(func() { _, err = h.EraseNotificationUser(h.System(), h.Pool, contract.EraseUserInput{UserID: bob}) })
				return ids, nil
			}
		}).Drain()
		h.Check(err)
		h.Drain()
		requireGone(h)
		h.RequireInbox("cy", "Ada: for erased-user")
	})

	t.Run("lets a half-dispatched audience resume after the user", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "zed")
		id := h.Log(testhost.Event("42", "big", "ada", bob))
		h.Drain()
		// As a first chunk that ended with the user would have left it.
		_, err := h.Pool.Exec(t.Context(), `WITH undone AS (DELETE FROM belfry.notification WHERE tenant_id = $1 AND user_id = 'zed'),
			unsent AS (DELETE FROM belfry.delivery WHERE tenant_id = $1 AND user_id = 'zed')
			INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes, lane, resume_after)
			VALUES ($1, $2::text::bigint, 0, 'chunk', $3)`, h.TenantID, id, bob)
		h.Check(err)
		erase(h, bob)
		h.Drain()
		requireGone(h)
		h.RequireStatus(id, contract.EventDispatched, "")
		h.RequireInbox("ada", "big")
		h.RequireInbox("zed", "big")
	})

	t.Run("erases a short numeric id only where it stands for the user", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(said(contract.Actor{ID: "42", Name: "Eve"}, "task 42", contract.Recipient{UserID: "42"}))
		h.Drain()
		erase(h, "42")
		event := h.Trace(id, "").Event
		testhost.Equal(t, event.SourceID, "42")
		testhost.Equal(t, string(event.Payload), `{"actor":{"id":"erased-user","name":"erased-user"},"data":{"title":"task 42"},"recipients":[{"userId":"cy"}]}`)
	})

	t.Run("leaves alone a record whose id only looks like the user's", func(t *testing.T) {
		h := shared.For(t)
		for _, id := range []string{"1000042", "website"} {
			h.Follow("task", id, "cy")
			h.Follow("user", id, "cy")
			h.Log(testhost.Event(id, "about it"))
			h.Drain()
			testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: id})
			h.Drain()
			left := h.Subscriptions("cy")
			testhost.Equal(t, []any{len(left), left[0].SourceType}, []any{1, "task"})
			testhost.Equal(t, testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: id}),
				contract.RetractResult{Subscriptions: 1, Notifications: 1, Deliveries: 1})
		}
	})

	t.Run("holds no connection while it asks the directory", func(t *testing.T) {
		h := shared.For(t)
		h.Notify(bob, "gone")
		var small *testhost.Host
		small = h.Process(1, testhost.MultiTenant, func(c *belfry.Config) {
			c.Directory = func(ctx context.Context, _ []string) (map[string]channel.Contact, error) {
				return nil, small.Pool.Ping(ctx)
			}
		})
		testhost.Equal(t, erase(small, bob).Notifications, 1)
	})

	t.Run("writes nothing when the directory fails", func(t *testing.T) {
		h := shared.For(t)
		h.Notify(bob, "kept")
		errDown := errors.New("down")
		broken := h.Process(2, testhost.MultiTenant, func(c *belfry.Config) {
			c.Directory = func(context.Context, []string) (map[string]channel.Contact, error) { return nil, errDown }
		})
		if _, err := broken.EraseNotificationUser(h.System(), h.Pool, contract.EraseUserInput{UserID: bob}); !errors.Is(err, errDown) {
			t.Fatalf("got %v, want the directory's error", err)
		}
		h.RequireInbox(bob, "kept")
	})

	t.Run("refuses bad input", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{}, contract.CodeMissingRequiredField, "userId")
		testhost.Refuses(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: bob, Aliases: []string{" "}}, contract.CodeMissingRequiredField, "aliases[0]")
		testhost.Refuses(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: bob, Aliases: testhost.Numbered("a", 101)}, contract.CodeLimitExceeded, "aliases")
	})
}

func TestAnErasureDoesNotUndoARetractionOfTheUsersOwnRecord(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{Delay: time.Hour}))
	event := testhost.Event("bob", "about Bob", "cy")
	event.SourceType = "user"
	h.Log(event)
	h.Drain()
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
	testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "user", SourceID: "bob"})
	for range 2 {
		h.Advance(time.Hour)
		h.Drain()
		h.RequireInbox("cy")
	}
	testhost.Equal(t, h.Sent(), nil)
	testhost.Equal(t, h.Events()[0].SourceID, "erased-user")
}
