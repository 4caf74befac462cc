package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestSnoozeNotificationGroup(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	groupOf := func(h *testhost.Host, state contract.InboxState, d time.Duration) contract.SnoozeGroupInput {
		return contract.SnoozeGroupInput{AsOf: listOf(h, state).AsOf, State: state, SourceType: "task", SourceID: "1", Until: h.Now().Add(d)}
	}

	t.Run("hides a source's items, but none that came later or is another user's", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "elsewhere")
		thread(h, "a", "b")
		in := groupOf(h, contract.StateAll, time.Hour)
		thread(h, "later")
		testhost.Equal(t, testhost.Call(h, h.As("bob"), h.SnoozeNotificationGroup, in).Changed, 2)
		h.RequireInbox("bob", "later", "elsewhere")
		h.RequireInbox("cy", "later", "b", "a")
	})

	t.Run("brings a group back with only its newest and its unread items unread", func(t *testing.T) {
		h := shared.For(t)
		thread(h, "unread", "read", "newest")
		items := h.Inbox("bob")
		h.Mark("bob", contract.MarkRead, items[0].ID, items[1].ID)
		testhost.Call(h, h.As("bob"), h.SnoozeNotificationGroup, groupOf(h, contract.StateAll, time.Hour))
		testhost.Call(h, h.As("bob"), h.SnoozeNotificationGroup, groupOf(h, contract.StateSnoozed, -time.Hour))
		h.RequireInbox("bob", "newest", "read", "unread")
		testhost.Equal(t, h.TitlesOf("bob", contract.ListNotificationsInput{State: contract.StateUnseen}), []string{"newest", "unread"})
	})

	t.Run("requires an asOf, a source and a time", func(t *testing.T) {
		h := shared.For(t)
		in, snooze := groupOf(h, contract.StateAll, time.Hour), h.SnoozeNotificationGroup
		testhost.Refuses(h, h.As("cy"), snooze, in, contract.CodeInvalidField, "asOf")
		in.Until = time.Time{}
		testhost.Refuses(h, h.As("bob"), snooze, in, contract.CodeMissingRequiredField, "until")
		in.SourceType, in.SourceID = "", ""
		testhost.Refuses(h, h.As("bob"), snooze, in, contract.CodeMissingEntityReference, "sourceType")
		in.AsOf = ""
		testhost.Refuses(h, h.As("bob"), snooze, in, contract.CodeMissingRequiredField, "asOf")
	})
}

// thread tells bob and cy of events about task 1.
func thread(h *testhost.Host, titles ...string) {
	h.T.Helper()
	for _, title := range titles {
		h.Log(testhost.Event("1", title, "bob", "cy"))
	}
	h.Drain()
}

func listOf(h *testhost.Host, state contract.InboxState) contract.NotificationList {
	h.T.Helper()
	return testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{State: state})
}

func snoozeForAnHour(h *testhost.Host, id string) contract.MarkResult {
	h.T.Helper()
	return testhost.Call(h, h.As("bob"), h.SnoozeNotification, contract.SnoozeInput{ID: id, Until: h.Now().Add(time.Hour)})
}
