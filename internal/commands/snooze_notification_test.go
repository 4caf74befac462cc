package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestSnoozeNotification(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}))
	snooze := func(h *testhost.Host, id string, d time.Duration) time.Time {
		h.T.Helper()
		until := h.Now().Add(d)
		testhost.Call(h, h.As("bob"), h.SnoozeNotification, contract.SnoozeInput{ID: id, Until: until})
		return until
	}

	t.Run("hides an item from the list and the counts, and shows it as snoozed", func(t *testing.T) {
		h := shared.For(t)
		until := snooze(h, h.Notify("bob", "a", "b")[0], time.Hour)
		h.RequireInbox("bob", "b")
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 1, Unseen: 1})
		snoozed := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{State: contract.StateSnoozed}).Items
		testhost.Equal(t, len(snoozed), 1)
		testhost.Equal(t, snoozed[0].SnoozedUntil, until)
	})

	t.Run("brings even a read and archived item back unseen at the top, with no new message", func(t *testing.T) {
		h := shared.For(t)
		id := h.Notify("bob", "a", "b")[0]
		h.Mark("bob", contract.MarkRead, id)
		h.Mark("bob", contract.MarkArchived, id)
		snooze(h, id, time.Hour)
		h.Advance(time.Hour)
		h.Drain()
		h.RequireInbox("bob", "a", "b")
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 2, Unseen: 2})
		testhost.Equal(t, len(h.Sent()), 2)
	})

	t.Run("moves the time when snoozed again, and wakes the item for a time that has passed", func(t *testing.T) {
		h := shared.For(t)
		id := h.Notify("bob", "a", "b")[0]
		snooze(h, id, time.Hour)
		snooze(h, id, 3*time.Hour)
		h.Advance(2 * time.Hour)
		h.RequireInbox("bob", "b")
		snooze(h, id, -24*time.Hour)
		h.RequireInbox("bob", "a", "b")
	})

	t.Run("keeps a returned item out of an earlier list's mark-all", func(t *testing.T) {
		h := shared.For(t)
		id := h.Notify("bob", "a", "b")[0]
		asOf := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{}).AsOf
		snooze(h, id, time.Hour)
		h.Advance(time.Hour)
		testhost.Call(h, h.As("bob"), h.MarkAllNotifications, contract.MarkAllInput{AsOf: asOf, As: contract.MarkRead})
		testhost.Equal(t, h.TitlesOf("bob", contract.ListNotificationsInput{State: contract.StateUnread}), []string{"a"})
	})

	t.Run("does not find an item of another user or tenant, or a retracted one", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		in := contract.SnoozeInput{ID: h.Notify("bob", "a")[0], Until: h.Now().Add(time.Hour)}
		testhost.Refuses(h, h.As("cy"), h.SnoozeNotification, in, contract.CodeNotFound, "id")
		testhost.Refuses(h, other.As("bob"), h.SnoozeNotification, in, contract.CodeNotFound, "id")
		h.RequireInbox("bob", "a")
		testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "a"})
		testhost.Refuses(h, h.As("bob"), h.SnoozeNotification, in, contract.CodeNotFound, "id")
	})

	t.Run("refuses a missing id, and a time that is missing or out of range", func(t *testing.T) {
		h := shared.For(t)
		id, ctx := h.Notify("bob", "a")[0], h.As("bob")
		testhost.Refuses(h, ctx, h.SnoozeNotification, contract.SnoozeInput{Until: h.Now()}, contract.CodeMissingRequiredField, "id")
		testhost.Refuses(h, ctx, h.SnoozeNotification, contract.SnoozeInput{ID: id}, contract.CodeMissingRequiredField, "until")
		testhost.Refuses(h, ctx, h.SnoozeNotification, contract.SnoozeInput{ID: id, Until: h.Now().AddDate(9000, 0, 0)}, contract.CodeInvalidField, "until")
	})
}
