package commands_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestCancelNotificationEvents(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Delay: time.Hour}),
		testhost.WithTypes(catalog.EventType{Key: "task.due", Title: "due"}),
		func(c *belfry.Config) {
			c.Channels["chat"] = channel.AdapterFunc(func(context.Context, channel.Message) error { return errors.New("down") })
		})
	task := contract.CancelInput{SourceType: "task", SourceID: "42"}
	cancel := func(h *testhost.Host, in contract.CancelInput) contract.CancelResult {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.CancelNotificationEvents, in)
	}
	reminder := func(h *testhost.Host, taskID string) contract.Envelope {
		event := testhost.Event(taskID, "due", "bob")
		event.EventType, event.NotBefore = "task.due", h.Now().Add(time.Hour)
		return event
	}
	later := func(h *testhost.Host) {
		h.T.Helper()
		h.Advance(2 * time.Hour)
		h.Drain()
	}

	t.Run("stops a reminder before it falls due", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(reminder(h, "42"))
		h.Drain()
		testhost.Equal(t, cancel(h, task), contract.CancelResult{Events: 1})
		later(h)
		h.RequireStatus(id, contract.EventCancelled, contract.CodeCancelled)
		h.RequireInbox("bob")
	})

	t.Run("stops waiting and retrying messages, and leaves the inbox alone", func(t *testing.T) {
		h := shared.For(t)
		event := testhost.Event("42", "changed", "bob")
		event.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}}
		id := h.Log(event)
		h.Drain()
		testhost.Equal(t, cancel(h, task), contract.CancelResult{Deliveries: 2})
		later(h)
		post := h.Trace(id, "").Destinations[0]
		testhost.Equal(t, []any{post.Status, post.Attempts}, []any{contract.DeliveryCancelled, 1})
		testhost.Equal(t, h.Sent(), nil)
		h.RequireInbox("bob", "changed")
	})

	t.Run("counts what was sent as too late", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "42")
		later(h)
		testhost.Equal(t, cancel(h, task), contract.CancelResult{TooLate: 1})
	})

	t.Run("spares other types, sources and tenants", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		h.Log(reminder(h, "42"))
		h.Log(testhost.Event("42", "changed", "bob"))
		h.Log(reminder(h, "43"))
		other.Log(reminder(h, "42"))
		testhost.Equal(t, cancel(h, contract.CancelInput{SourceType: "task", SourceID: "42", EventType: "task.due"}), contract.CancelResult{Events: 1})
		later(h)
		h.RequireInbox("bob", "due", "changed")
		other.RequireInbox("bob", "due")
	})

	t.Run("is undone when the caller rolls back", func(t *testing.T) {
		h := shared.For(t)
		h.Log(reminder(h, "42"))
		tx := h.Begin()
		testhost.Equal(t, testhost.CallIn(h, h.System(), tx, h.CancelNotificationEvents, task), contract.CancelResult{Events: 1})
		h.Check(tx.Rollback(t.Context()))
		later(h)
		h.RequireInbox("bob", "due")
	})

	t.Run("does nothing for an unknown source, or a second time", func(t *testing.T) {
		h := shared.For(t)
		testhost.Equal(t, cancel(h, task), contract.CancelResult{})
		h.Log(reminder(h, "42"))
		cancel(h, task)
		testhost.Equal(t, cancel(h, task), contract.CancelResult{})
	})

	t.Run("lets a new reminder through, but not a repeat of the cancelled one", func(t *testing.T) {
		h := shared.For(t)
		h.Log(reminder(h, "42"))
		cancel(h, task)
		again := testhost.Call(h, h.System(), h.LogNotificationEvent, reminder(h, "42"))
		testhost.Equal(t, []any{again.Duplicate, again.Event.Status}, []any{true, contract.EventCancelled})
		moved := reminder(h, "42")
		moved.Payload = []byte(`{"recipients": [{"userId": "bob"}], "occurrence": "2"}`)
		h.Log(moved)
		later(h)
		h.RequireInbox("bob", "due")
	})

	t.Run("refuses a blank source, a malformed type and an end user", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task"}, contract.CodeMissingEntityReference, "sourceId")
		testhost.Refuses(h, h.System(), h.CancelNotificationEvents,
			contract.CancelInput{SourceType: "task", SourceID: "42", EventType: "\x00"}, contract.CodeInvalidField, "eventType")
		testhost.Refuses(h, h.As("bob"), h.CancelNotificationEvents, task, contract.CodeForbidden, "")
	})

	t.Run("with a tag, drops one item from a digest", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{Digests: []contract.Digest{{Category: "tasks", Frequency: contract.FrequencyHourly}}})
		h.Log(tagged("comment/1", "first"))
		second := h.Log(tagged("comment/2", "second"))
		h.Drain()
		testhost.Equal(t, cancel(h, contract.CancelInput{SourceType: "task", SourceID: "42", Tag: "comment/1"}), contract.CancelResult{Deliveries: 1})
		later(h)
		later(h)
		items := h.Messages()[0].Items
		testhost.Equal(t, []any{len(h.Sent()), len(items), items[0].EventID}, []any{1, 1, second})
	})
}
