package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestRetractNotifications(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Delay: time.Hour}))
	retract := func(h *testhost.Host, sourceType, sourceID, userID string) contract.RetractResult {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: sourceType, SourceID: sourceID, UserID: userID})
	}
	inProject := func(title string) contract.Envelope {
		return testhost.Envelope("task.changed", "42", contract.NotificationEventPayload{
			Recipients: []contract.Recipient{{UserID: "bob"}, {UserID: "cy"}},
			Parents:    []contract.Source{{Type: "project", ID: "7"}}, Data: map[string]any{"title": title},
		})
	}

	t.Run("clears a record's subscriptions, inbox items and waiting messages", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob", "cy")
		id := h.Log(testhost.Event("42", "gone"))
		h.Notify("bob", "stays")
		testhost.Equal(t, retract(h, "task", "42", ""), contract.RetractResult{Subscriptions: 2, Notifications: 2, Deliveries: 2})
		h.RequireInbox("bob", "stays")
		h.RequireInbox("cy")
		testhost.Equal(t, h.Subscriptions("bob"), nil)
		testhost.Equal(t, h.Trace(id, "cy").Recipients[0].Code, contract.CodeRetracted)
		h.Advance(2 * time.Hour)
		h.Drain()
		testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
	})

	t.Run("reaches events that have the record as a parent, dispatched or not", func(t *testing.T) {
		h := shared.For(t)
		h.Log(inProject("dispatched"))
		reminder := inProject("reminder")
		reminder.NotBefore = h.Now().Add(time.Hour)
		waiting := h.Log(reminder)
		h.Drain()
		fresh := h.Log(inProject("new"))
		testhost.Equal(t, retract(h, "project", "7", "").Notifications, 2)
		h.Drain()
		h.RequireInbox("bob")
		h.RequireStatus(waiting, contract.EventCancelled, contract.CodeRetracted)
		h.RequireStatus(fresh, contract.EventCancelled, contract.CodeRetracted)
	})

	t.Run("with a userId, leaves everybody else alone", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("project", "7", "bob", "cy")
		h.Log(inProject("dispatched"))
		h.Drain()
		h.Log(inProject("new"))
		testhost.Equal(t, retract(h, "project", "7", "bob"), contract.RetractResult{Subscriptions: 1, Notifications: 1, Deliveries: 1})
		h.Drain()
		h.RequireInbox("bob")
		h.RequireInbox("cy", "new", "dispatched")
		testhost.Equal(t, len(h.Subscriptions("cy")), 1)
	})

	t.Run("takes back what its own transaction logged before, and not after", func(t *testing.T) {
		h := shared.For(t)
		tx := h.Begin()
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, inProject("before"))
		testhost.CallIn(h, h.System(), tx, h.RetractNotifications, contract.RetractInput{SourceType: "project", SourceID: "7"})
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, inProject("after"))
		h.Check(tx.Commit(t.Context()))
		h.Drain()
		h.RequireInbox("bob", "after")
	})

	t.Run("keeps a failed event from being replayed", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(testhost.Raw(`{}`))
		h.Drain()
		h.RequireStatus(id, contract.EventFailed, contract.CodeTemplateFailed)
		retract(h, "task", "42", "")
		testhost.Equal(t, testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{}).Events, 0)
	})

	t.Run("is not undone by a duplicate of a retracted event", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "42")
		retract(h, "task", "42", "")
		h.Notify("bob", "42")
		h.RequireInbox("bob")
	})

	t.Run("finds nothing to retract the second time", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "42")
		retract(h, "task", "42", "")
		testhost.Equal(t, retract(h, "task", "42", ""), contract.RetractResult{})
	})
}
