package commands_test

import (
	"context"
	"errors"
	"slices"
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

func TestEraseNotificationUser(t *testing.T) {
	t.Parallel()
	const bob, name, oldName, address = "u-bob", "Bob Müller", "Robert \"Rob\" M", "Bob.M@corp.example"
	withBob := func(c *belfry.Config) {
		c.Catalog[0].Events = append(c.Catalog[0].Events, catalog.EventType{
			Key: "task.said", Title: "{{.Actor.Name}}: {{.Data.title}}", URL: "/tasks/{{.SourceID}}{{with index .Data \"q\"}}?q={{urlquery .}}{{end}}",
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
			row = strings.ReplaceAll(row, "/tasks/"+bob, "") // a link is never rewritten
			for _, term := range []string{bob, "Müller", "Rob", "corp.example", "Bobby"} {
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
		h.Log(said(ada, "ask "+name+" or Bobby, at "+strings.ToLower(address), contract.Recipient{UserID: bob}, contract.Recipient{UserID: "di", Reason: "friend of " + address}))
		profile := testhost.Raw(`{"data":{"title":"x","votes":{"bob.m@corp.example":1,"cy":2.50}},"note":["u-bob"],"parents":[{"sourceType":"user","sourceId":"u-bob"}]}`)
		profile.SourceType, profile.SourceID = "profile", bob
		profile.Destinations = []contract.Destination{{Channel: "email", Address: address}, {Channel: "chat", Address: "team"}}
		id := h.Log(profile)
		h.Drain()
		h.Advance(2 * time.Hour)
		h.Drain()

		testhost.Equal(t, erase(h, bob, "Bobby"), contract.EraseUserResult{Notifications: 2, Subscriptions: 1, Events: 3})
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
		h.Log(said(ada, "for "+name, contract.Recipient{UserID: bob}))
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

	t.Run("changes nothing of anybody else's when the id is a common word", func(t *testing.T) {
		for _, id := range []string{"title", "admin", "tasks", "data", "user"} {
			h := shared.For(t)
			others := said(ada, "the admin has tasks with a title", contract.Recipient{UserID: "di", Reason: "admin"})
			others.Destinations = []contract.Destination{{Channel: "chat", Address: "admin-alerts"}, {Channel: "chat", Address: "admin"}}
			h.Log(others)
			h.Drain()
			before := h.Rows()
			erase(h, id)
			h.Drain()
			testhost.Equal(t, slices.DeleteFunc(h.Rows(), func(row string) bool { return strings.HasPrefix(row, "erased_address(") }), before)

			// In the user's own events, keys, links and destinations stay too.
			own := said(ada, "see /tasks/1 or https://admin/title", contract.Recipient{UserID: id})
			own.Destinations = others.Destinations
			h.Log(own)
			h.Drain()
			own.SourceID, own.NotBefore = "43", h.Now().Add(time.Minute)
			h.Log(own)
			erase(h, id)
			h.Drain()
			h.Advance(2 * time.Minute)
			h.Drain()
			var got []string
			for _, item := range h.Inbox("cy")[:2] {
				got = append(got, item.Title+" at "+item.URL)
			}
			testhost.Equal(t, got, []string{"Ada: see /tasks/1 or https://admin/title at /tasks/43", "Ada: see /tasks/1 or https://admin/title at /tasks/42"})
			testhost.Equal(t, slices.Sorted(slices.Values(h.Sent())), []string{"admin", "admin", "admin", "admin-alerts", "admin-alerts", "admin-alerts"})
		}
	})

	t.Run("rewrites names only in the user's own events", func(t *testing.T) {
		h := shared.For(t)
		about := said(ada, "about "+name)
		about.SourceType, about.SourceID = "user", bob
		h.Follow("task", "42", bob)
		for _, event := range []contract.Envelope{
			said(contract.Actor{ID: bob, Name: oldName}, "by "+name), said(ada, "for "+oldName, contract.Recipient{UserID: bob}), about, said(ada, "another "+name),
		} {
			h.Log(event)
		}
		h.Drain()
		erase(h, bob)
		fromTheCommit(t, h, func(h *testhost.Host) {
			h.RequireInbox("cy", "Ada: another "+name, "Ada: about erased-user", "Ada: for erased-user", "erased-user: by erased-user")
		})
	})

	t.Run("takes email addresses and aliases out of every event", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("invitation", address, "cy")
		invitation := testhost.Raw(`{"actor":{"id":"ada"},"recipients":[{"userId":"cy"}],"data":{"title":"Bobby is BOB.M@corp.example, not jim.bob.m@other.example","q":"Bob.M@corp.example"}}`)
		invitation.EventType, invitation.SourceType, invitation.SourceID = "task.said", "invitation", address
		h.Log(invitation)
		h.Drain()
		erase(h, bob, "Bobby")
		fromTheCommit(t, h, func(h *testhost.Host) {
			item := h.Inbox("cy")[0]
			testhost.Equal(h.T, []string{item.Title, item.URL, item.SourceID}, []string{"ada: erased-user is erased-user, not jim.bob.m@other.example", "", "erased-user"})
		})
		requireGone(h)
	})

	t.Run("finds a user who has no address without a scan", func(t *testing.T) {
		h := shared.For(t).Process(4, testhost.MultiTenant, withBob, func(c *belfry.Config) { c.Directory, c.Retention = nil, 24*time.Hour })
		hint := contract.Recipient{UserID: bob}
		h.Log(said(ada, "snoozed by cy", hint))
		h.Drain()
		testhost.Call(h, h.As("cy"), h.SnoozeNotification, contract.SnoozeInput{ID: h.Inbox("cy")[0].ID, Until: h.Now().Add(72 * time.Hour)})
		h.Advance(48 * time.Hour)
		h.Drain()
		h.RequireInbox(bob) // purged, so nothing of his leads to that event

		about, child, reminder, unknown := said(ada, "about "+oldName), testhost.Raw(`{"data":{"title":"x"},"parents":[{"sourceType":"user","sourceId":"u-bob"}]}`), said(ada, "due", hint), said(ada, "failed", hint)
		about.SourceType, about.SourceID, reminder.NotBefore, unknown.EventType = "profile", bob, h.Now().Add(time.Hour), "unknown"
		for _, event := range []contract.Envelope{said(contract.Actor{ID: bob, Name: name}, "caused"), said(ada, "hinted", hint), about, child, reminder, unknown} {
			h.Log(event)
		}
		h.Drain()
		h.Log(said(contract.Actor{ID: bob, Name: oldName}, "dispatched after the erasure"))
		h.Log(said(ada, "also after", hint))
		erase(h, bob)
		h.Drain()
		requireGone(h)
	})

	t.Run("erases a guest by aliases alone", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "di")
		h.Mute("task", "7", "di")
		h.Log(said(ada, "dispatched for "+address))
		h.Drain()
		h.Log(said(ada, "new"))
		testhost.Equal(t, erase(h, "", address), contract.EraseUserResult{Events: 1})
		fromTheCommit(t, h, func(h *testhost.Host) {
			titles := h.Titles("di")
			testhost.Equal(h.T, []any{titles[len(titles)-1], len(h.Subscriptions("di"))}, []any{"Ada: dispatched for erased-user", 2})
		})
		h.RequireInbox("di", "Ada: new", "Ada: dispatched for erased-user")
		requireGone(h)
	})

	t.Run("clears the errors that quote an address", func(t *testing.T) {
		var mended atomic.Bool
		h := testhost.New(t, withBob, func(c *belfry.Config) {
			c.Channels["chat"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
				switch {
				case m.Address == "gone":
					return channel.Gone(errors.New("ask " + address))
				case m.Address == "other":
					return channel.Permanent(errors.New("no such room"))
				case mended.Load():
					return nil
				}
				return errors.New("the token of " + address + " has expired")
			})
		})
		post := func(title string, rooms ...string) {
			event := said(ada, title)
			for _, room := range rooms {
				event.Destinations = append(event.Destinations, contract.Destination{Channel: "chat", Address: room})
			}
			h.Log(event)
			h.Drain()
		}
		post("sent at the second attempt", "team")
		mended.Store(true)
		h.Advance(time.Hour)
		h.Drain()
		mended.Store(false)
		post("failed", "other")
		post("waiting", "gone", "team")
		erase(h, bob)
		h.Drain()
		requireGone(h)
		testhost.Equal(t, strings.Contains(strings.Join(h.Rows(), ""), "no such room"), true)
	})

	t.Run("counts and changes nothing in a dry run", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", bob)
		h.Log(said(contract.Actor{ID: bob}, "caused"))
		h.Log(said(ada, "write to "+address))
		h.Log(said(ada, "followed"))
		h.Drain()
		before, want := h.Rows(), contract.EraseUserResult{Notifications: 3, Subscriptions: 1, Events: 2}
		testhost.Equal(t, testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: bob, DryRun: true}), want)
		h.Drain()
		testhost.Equal(t, h.Rows(), before)
		testhost.Equal(t, erase(h, bob), want)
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
		testhost.Refuses(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: " ", Aliases: []string{address}}, contract.CodeMissingRequiredField, "userId")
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
