package commands_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotificationEvents(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant).For(t)
	unroutable := testhost.Event("unroutable", "news", "cy")
	unroutable.Destinations = []contract.Destination{{Channel: "fax", Address: "1"}}
	shared.Mute("task", "plain", "muter")
	shared.Log(testhost.Event("plain", "news", "bob"))
	shared.Log(unroutable)
	shared.Drain()
	shared.PassDeadline()
	shared.Log(testhost.Envelope("task.unknown", "failed", contract.NotificationEventPayload{}))
	shared.Log(testhost.Event("cancelled", "news", "bob"))
	testhost.Call(shared, shared.System(), shared.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "cancelled"})
	shared.Drain()
	shared.Log(testhost.Event("pending", "news", "bob"))

	type filter = contract.ListEventsInput
	// sources follows a list to its end, one event a page.
	sources := func(h *testhost.Host, in filter) (ids []string) {
		h.T.Helper()
		for in.Limit = 1; ; {
			page := testhost.Call(h, h.System(), h.ListNotificationEvents, in)
			for _, event := range page.Items {
				testhost.Equal(h.T, event.Payload, nil)
				ids = append(ids, event.SourceID)
			}
			if in.Cursor = page.NextCursor; in.Cursor == "" {
				return ids
			}
		}
	}
	type search struct {
		in   filter
		want []string
	}
	for name, searches := range map[string][]search{
		"pages through events, newest first and without payloads": {{filter{}, []string{"pending", "cancelled", "failed", "unroutable", "plain"}}},
		"filters events by status": {
			{filter{Status: contract.EventPending}, []string{"pending"}},
			{filter{Status: contract.EventDispatched}, []string{"unroutable", "plain"}},
			{filter{Status: contract.EventFailed}, []string{"failed"}},
			{filter{Status: contract.EventCancelled}, []string{"cancelled"}},
		},
		"filters events by type and by source": {
			{filter{EventType: "task.unknown"}, []string{"failed"}},
			{filter{SourceType: "task", SourceID: "plain"}, []string{"plain"}},
			{filter{SourceType: "project"}, nil},
		},
		"finds the events that a user was considered for, told or not": {
			{filter{UserID: "bob"}, []string{"plain"}},
			{filter{UserID: "muter"}, []string{"plain"}},
		},
		"finds the events with a failed delivery": {{filter{FailedDeliveries: true}, []string{"unroutable"}}},
		"holds events to every filter at once": {
			{filter{FailedDeliveries: true, UserID: "cy", Status: contract.EventDispatched, SourceType: "task", SourceID: "unroutable"}, []string{"unroutable"}},
			{filter{FailedDeliveries: true, UserID: "bob"}, nil},
			{filter{Status: contract.EventFailed, EventType: "task.changed"}, nil},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, s := range searches {
				testhost.Equal(t, sources(shared.In(t), s.in), s.want)
			}
		})
	}

	t.Run("finds a match behind thousands that pass only one filter", func(t *testing.T) {
		h := shared.For(t)
		h.Log(testhost.Envelope("task.rare", "oldest", contract.NotificationEventPayload{}))
		var crowd contract.LogEventsInput
		for _, id := range testhost.Numbered("t", 5001) {
			crowd.Events = append(crowd.Events, testhost.Envelope("task.changed", id, contract.NotificationEventPayload{}))
		}
		testhost.Call(h, h.System(), h.LogNotificationEvents, crowd)
		testhost.Equal(t, sources(h, filter{Status: contract.EventPending, EventType: "task.rare"}), []string{"oldest"})
	})

	mailing := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Delay: time.Hour}), func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			if m.UserID == "dan" {
				return channel.Permanent(errors.New("550 no such mailbox"))
			}
			return nil
		})
	})
	list := func(h *testhost.Host, in filter) contract.EventList {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.ListNotificationEvents, in)
	}

	t.Run("finds the events with a waiting or sent delivery on a channel", func(t *testing.T) {
		h := mailing.For(t)
		h.Log(testhost.Event("sent", "news", "bob"))
		h.Log(testhost.Event("failed", "news", "dan"))
		h.Drain()
		h.Advance(2 * time.Hour)
		h.Log(testhost.Event("delayed", "news", "bob"))
		fax := testhost.Event("unserved", "news")
		fax.Destinations = unroutable.Destinations
		h.Log(fax)
		h.Drain()
		for in, want := range map[filter][]string{
			{DeliveryStatus: contract.DeliveryPending}:                   {"unserved", "delayed"},
			{DeliveryStatus: contract.DeliveryPending, Channel: "email"}: {"delayed"},
			{DeliveryStatus: contract.DeliveryPending, Channel: "fax"}:   {"unserved"},
			{DeliveryStatus: contract.DeliverySent, Channel: "email"}:    {"sent"},
			{DeliveryStatus: contract.DeliverySent, Channel: "chat"}:     nil,
			{DeliveryStatus: contract.DeliveryFailed, Channel: "email"}:  {"failed"},
			{DeliveryStatus: contract.DeliveryFailed, Channel: "chat"}:   nil,
		} {
			testhost.Equal(t, sources(h, in), want)
		}
	})

	t.Run("pages through a crowd of waiting or failed deliveries, or of one source's events", func(t *testing.T) {
		h := mailing.For(t)
		var crowd contract.LogEventsInput
		for _, title := range testhost.Numbered("news", 600) {
			crowd.Events = append(crowd.Events, testhost.Event("busy", title, "dan"), testhost.Event("other", title))
		}
		testhost.Call(h, h.System(), h.LogNotificationEvents, crowd)
		h.Drain()
		requireBusy := func(in filter) {
			t.Helper()
			var ids []string
			for in.Limit = 250; ; {
				page := list(h, in)
				for _, event := range page.Items {
					testhost.Equal(t, event.SourceID, "busy")
					ids = append(ids, event.ID)
				}
				if in.Cursor = page.NextCursor; in.Cursor == "" {
					break
				}
			}
			testhost.Equal(t, []int{len(ids), len(slices.Compact(slices.Sorted(slices.Values(ids))))}, []int{600, 600})
		}
		requireBusy(filter{SourceType: "task", SourceID: "busy"})
		requireBusy(filter{DeliveryStatus: contract.DeliveryPending, Channel: "email"})
		h.Advance(2 * time.Hour)
		h.Drain()
		requireBusy(filter{DeliveryStatus: contract.DeliveryFailed})
		testhost.Equal(t, sources(h, filter{DeliveryStatus: contract.DeliveryPending}), nil)
	})

	rare := testhost.WithTypes(catalog.EventType{Key: "task.rare", Title: "Rare"})
	toBob := contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}}

	t.Run("finds a user's rare type without looking at their other events", func(t *testing.T) {
		h := testhost.New(t, rare)
		h.Log(testhost.Envelope("task.rare", "oldest", toBob))
		var crowd contract.LogEventsInput
		for _, id := range testhost.Numbered("t", 5000) {
			crowd.Events = append(crowd.Events, testhost.Event(id, "news", "bob"))
		}
		testhost.Call(h, h.System(), h.LogNotificationEvents, crowd)
		h.Drain()
		h.Log(testhost.Envelope("task.rare", "pending", toBob))

		// A search that looked at them would have to stop, and return a cursor.
		for in, want := range map[filter]int{{UserID: "bob", EventType: "task.rare"}: 1, {EventType: "task.rare"}: 2, {UserID: "cy", EventType: "task.changed"}: 0} {
			page := list(h, in)
			testhost.Equal(t, []any{len(page.Items), page.NextCursor}, []any{want, ""})
		}
		page := list(h, filter{UserID: "bob", SourceType: "project"})
		testhost.Equal(t, []any{len(page.Items), page.NextCursor != ""}, []any{0, true})
		testhost.Equal(t, sources(h, filter{UserID: "bob", SourceID: "oldest"}), []string{"oldest"})
	})

	t.Run("pages through a user's items in every state, each once", func(t *testing.T) {
		h := shared.For(t)
		h.Mute("task", "muted", "bob")
		h.Mute("task", "muted too", "bob")
		h.Follow("task", "unseen", "bob")
		for _, id := range []string{"snoozed", "read", "muted", "archived", "muted too", "unseen"} {
			if strings.HasPrefix(id, "muted") {
				h.Log(testhost.Event(id, id))
			} else {
				h.Log(testhost.Event(id, id, "bob"))
			}
			h.Drain()
		}
		items := h.Inbox("bob")
		h.Mark("bob", contract.MarkArchived, items[1].ID)
		h.Mark("bob", contract.MarkRead, items[2].ID)
		testhost.Call(h, h.As("bob"), h.SnoozeNotification, contract.SnoozeInput{ID: items[3].ID, Until: h.Now().Add(time.Hour)})
		testhost.Equal(t, sources(h, filter{UserID: "bob"}), []string{"snoozed", "unseen", "muted too", "archived", "muted", "read"})
	})

	t.Run("finds a type's remaining events after a purge", func(t *testing.T) {
		h := testhost.New(t, rare, func(c *belfry.Config) { c.Retention = 30 * 24 * time.Hour })
		h.Log(testhost.Envelope("task.rare", "old", toBob))
		h.Notify("bob", "old")
		h.Advance(20 * 24 * time.Hour)
		h.Log(testhost.Envelope("task.rare", "new", toBob))
		h.Drain()
		h.Advance(20 * 24 * time.Hour)
		h.Drain()
		testhost.Equal(t, sources(h, filter{EventType: "task.rare"}), []string{"new"})
		var blocks []string
		h.Check(h.Pool.QueryRow(t.Context(), "SELECT array_agg(event_type) FROM belfry.event_block").Scan(&blocks))
		testhost.Equal(t, blocks, []string{"task.rare"})
	})

	t.Run("counts each event's outcomes by channel", func(t *testing.T) {
		h := mailing.For(t)
		h.Mute("task", "1", "muter")
		h.Log(testhost.Event("1", "mixed", "bob", "dan"))
		h.Drain()
		h.Advance(2 * time.Hour)
		h.Log(testhost.Event("2", "crowded", testhost.Numbered("user", 51)...))
		h.Log(testhost.Raw(`{}`))
		h.Drain()
		testhost.Equal(t, list(h, filter{Summarize: true}).Summaries, []contract.EventSummary{
			{Explanation: "The event failed: a template could not be rendered."},
			{Title: "crowded", Partial: true, Channels: []contract.ChannelOutcomes{{Channel: "inbox", Sent: 50}, {Channel: "email", Pending: 50}}},
			{Title: "mixed", Channels: []contract.ChannelOutcomes{{Channel: "inbox", Sent: 2, NotSent: 1}, {Channel: "email", Sent: 1, Failed: 1}}},
		})
	})

	t.Run("explains each event for one user, considered or not", func(t *testing.T) {
		h := mailing.For(t)
		h.Log(testhost.Event("1", "for Dan", "dan"))
		h.Log(testhost.Event("1", "for Bob", "bob"))
		h.Drain()
		h.Advance(2 * time.Hour)
		h.Drain()
		got := list(h, filter{SourceType: "task", SourceID: "1", ExplainFor: "dan"}).Summaries
		testhost.Equal(t, []string{got[0].Title, got[0].Recipient.Explanation},
			[]string{"for Bob", "At the time, dan followed neither this task nor anything that it belongs to, and the event did not name them."})
		mail := got[1].Recipient.Deliveries[0]
		testhost.Equal(t, []any{mail.Status, mail.Explanation, mail.StoppedAt.IsZero()}, []any{contract.DeliveryFailed, "550 no such mailbox", false})
	})

	t.Run("refuses an unknown status", func(t *testing.T) {
		h := shared.In(t)
		testhost.Refuses(h, h.System(), h.ListNotificationEvents, filter{Status: "pending"}, contract.CodeInvalidField, "status")
		testhost.Refuses(h, h.System(), h.ListNotificationEvents, filter{DeliveryStatus: "LOST"}, contract.CodeInvalidField, "deliveryStatus")
		testhost.Refuses(h, h.System(), h.ListNotificationEvents, filter{DeliveryStatus: "SENT", FailedDeliveries: true}, contract.CodeInvalidField, "deliveryStatus")
		testhost.Refuses(h, h.System(), h.ListNotificationEvents, filter{Channel: "email"}, contract.CodeMissingRequiredField, "deliveryStatus")
	})
}
