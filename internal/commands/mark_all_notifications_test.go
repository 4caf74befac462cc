package commands_test

import (
	"cmp"
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestMarkAllNotifications(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	asOf := func(h *testhost.Host, userID string) string {
		h.T.Helper()
		return testhost.Call(h, h.As(userID), h.ListNotifications, contract.ListNotificationsInput{Page: contract.Page{Limit: 1}}).AsOf
	}
	markAll := func(h *testhost.Host, in contract.MarkAllInput) int {
		h.T.Helper()
		in.AsOf = cmp.Or(in.AsOf, asOf(h, "bob"))
		return testhost.Call(h, h.As("bob"), h.MarkAllNotifications, in).Changed
	}
	unread := contract.ListNotificationsInput{State: contract.StateUnread}

	t.Run("marks every page of the list, and nothing that came later", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "a", "b", "c")
		h.Notify("cy", "a")
		listed := asOf(h, "bob")
		h.Notify("bob", "later")
		testhost.Equal(t, markAll(h, contract.MarkAllInput{AsOf: listed, As: contract.MarkRead}), 3)
		testhost.Equal(t, h.TitlesOf("bob", unread), []string{"later"})
		testhost.Equal(t, h.Counts("cy").Unread, 1)
	})

	t.Run("keeps to the state, category and source given", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "a", "b", "c")
		testhost.Equal(t, markAll(h, contract.MarkAllInput{As: contract.MarkRead, Category: "billing"}), 0)
		testhost.Equal(t, markAll(h, contract.MarkAllInput{As: contract.MarkRead, Category: "tasks", SourceType: "task", SourceID: "b"}), 1)
		testhost.Equal(t, markAll(h, contract.MarkAllInput{As: contract.MarkArchived, State: contract.StateRead}), 1)
		h.RequireInbox("bob", "c", "a")
	})

	t.Run("reaches the archive only when asked to, or when unarchiving", func(t *testing.T) {
		h := shared.For(t)
		h.Mark("bob", contract.MarkArchived, h.Notify("bob", "a")...)
		testhost.Equal(t, markAll(h, contract.MarkAllInput{As: contract.MarkRead}), 0)
		testhost.Equal(t, markAll(h, contract.MarkAllInput{As: contract.MarkSeen, State: contract.StateArchived}), 1)
		testhost.Equal(t, markAll(h, contract.MarkAllInput{As: contract.MarkUnarchived}), 1)
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 1})
	})

	t.Run("requires the asOf of one of the caller's lists", func(t *testing.T) {
		h := shared.For(t)
		in := contract.MarkAllInput{As: contract.MarkRead}
		testhost.Refuses(h, h.As("bob"), h.MarkAllNotifications, in, contract.CodeMissingRequiredField, "asOf")
		for _, in.AsOf = range []string{"2030-01-01T09:00:00Z", asOf(h, "ada")} {
			testhost.Refuses(h, h.As("bob"), h.MarkAllNotifications, in, contract.CodeInvalidField, "asOf")
		}
	})
}
