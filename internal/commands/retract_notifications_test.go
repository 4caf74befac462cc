package commands_test

import (
	"slices"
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

	t.Run("with a tag or a type, takes back only that, and ends no follow", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		h.Log(tagged("comment/1", "first"))
		h.Log(tagged("comment/2", "second"))
		h.Drain()
		narrow := func(in contract.RetractInput) contract.RetractResult {
			in.SourceType, in.SourceID = "task", "42"
			return testhost.Call(h, h.System(), h.RetractNotifications, in)
		}
		testhost.Equal(t, narrow(contract.RetractInput{EventType: "task.other"}), contract.RetractResult{})
		testhost.Equal(t, narrow(contract.RetractInput{Tag: "comment/1"}), contract.RetractResult{Notifications: 1, Deliveries: 1})
		for range 2 { // before the clean-up, and after
			h.RequireInbox("bob", "second")
			testhost.Equal(t, []int{h.Counts("bob").Unread, len(h.Subscriptions("bob"))}, []int{1, 1})
			h.Drain()
		}
		narrow(contract.RetractInput{EventType: "task.changed"})
		h.Drain()
		h.RequireInbox("bob")
		testhost.Equal(t, len(h.Subscriptions("bob")), 1)
	})

	t.Run("goes by the parents that a record has moved to", func(t *testing.T) {
		in := func(project, title string, moved bool) contract.Envelope {
			parents := []contract.Source{{Type: "project", ID: project}}
			if !moved {
				parents = append(parents, contract.Source{Type: "team", ID: "red"})
			}
			return testhost.Envelope("task.changed", "42", contract.NotificationEventPayload{
				Recipients: []contract.Recipient{{UserID: "bob"}}, Parents: parents, Moved: moved, Data: map[string]any{"title": title},
			})
		}
		for _, c := range []struct {
			sourceType, sourceID string
			left                 []string
		}{{"project", "p", []string{"due", "moved", "old"}}, {"project", "q", nil}, {"team", "red", []string{"moved"}}} {
			h := shared.For(t)
			h.Follow("project", "p", "in-p")
			h.Follow("project", "q", "in-q")
			h.Log(in("p", "old", false))
			reminder := in("p", "due", false)
			reminder.NotBefore = h.Now().Add(time.Hour)
			h.Log(reminder)
			h.Drain()
			h.Log(in("q", "moved", true))
			retract(h, c.sourceType, c.sourceID, "") // while the move is not even dispatched
			testhost.Equal(t, []int{len(h.Inbox("bob")), h.Counts("bob").Unread}, slices.Repeat([]int{len(c.left) / 3}, 2))
			h.Drain()
			h.Advance(2 * time.Hour)
			h.Drain()
			h.RequireInbox("bob", c.left...)
			if len(c.left) == 3 {
				h.RequireInbox("in-p", "old")
				h.RequireInbox("in-q", "due", "moved")
			}
		}
	})
}
