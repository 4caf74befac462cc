package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestCountNotifications(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)

	t.Run("counts the unread and the unseen, without the archived or the snoozed", func(t *testing.T) {
		h := shared.For(t)
		ids := h.Notify("bob", "archived", "read", "seen", "snoozed", "unseen")
		h.Mark("bob", contract.MarkArchived, ids[0])
		h.Mark("bob", contract.MarkRead, ids[1])
		h.Mark("bob", contract.MarkSeen, ids[2])
		testhost.Call(h, h.As("bob"), h.SnoozeNotification, contract.SnoozeInput{ID: ids[3], Until: h.Now().Add(time.Hour)})
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 2, Unseen: 1})
		testhost.Equal(t, h.Counts("cy"), contract.Counts{})
	})

	t.Run("is exact up to 10,000, and says when it is capped", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", testhost.Numbered("t", contract.MaxCount)...)
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 10_000, Unseen: 10_000})
		h.Mark("bob", contract.MarkSeen, h.Notify("bob", "one", "two")...)
		h.Mark("bob", contract.MarkSeen, h.Inbox("bob")[2].ID)
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 10_000, Unseen: 9_999, Capped: true})
	})
}
