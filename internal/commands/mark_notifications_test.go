package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestMarkNotifications(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	type flags struct{ Seen, Read, Archived bool }

	for _, c := range []struct {
		name  string
		marks []contract.Mark
		want  flags
	}{
		{"seeing an item leaves it unread", []contract.Mark{"seen"}, flags{Seen: true}},
		{"reading an item also sees it", []contract.Mark{"read"}, flags{Seen: true, Read: true}},
		{"seeing a read item leaves it read", []contract.Mark{"read", "seen"}, flags{Seen: true, Read: true}},
		{"marking an item unread leaves it seen", []contract.Mark{"read", "unread"}, flags{Seen: true}},
		{"archiving an item does not read it", []contract.Mark{"archived"}, flags{Archived: true}},
		{"an item comes back from the archive as it was left", []contract.Mark{"archived", "read", "unarchived"}, flags{Seen: true, Read: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := shared.For(t)
			ids := h.Notify("bob", "item")
			for _, as := range c.marks {
				h.Mark("bob", as, ids...)
			}
			archive := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{State: contract.StateArchived})
			got := append(h.Inbox("bob"), archive.Items...)[0]
			testhost.Equal(t, flags{got.Seen, got.Read, got.Archived}, c.want)
		})
	}

	t.Run("leaves a snoozed item to return unseen", func(t *testing.T) {
		h := shared.For(t)
		id := h.Notify("bob", "a")[0]
		snoozeForAnHour(h, id)
		testhost.Equal(t, h.Mark("bob", contract.MarkRead, id), 0)
		all := contract.MarkAllInput{AsOf: listOf(h, contract.StateSnoozed).AsOf, State: contract.StateSnoozed, As: contract.MarkRead}
		testhost.Equal(t, testhost.Call(h, h.As("bob"), h.MarkAllNotifications, all).Changed, 0)
		h.Advance(time.Hour)
		testhost.Equal(t, h.Counts("bob"), contract.Counts{Unread: 1, Unseen: 1})
	})

	t.Run("ends the snooze of an item that it archives", func(t *testing.T) {
		h := shared.For(t)
		id := h.Notify("bob", "a")[0]
		snoozeForAnHour(h, id)
		h.Mark("bob", contract.MarkArchived, id)
		testhost.Equal(t, listOf(h, contract.StateArchived).Items[0].SnoozedUntil, time.Time{})
		h.Mark("bob", contract.MarkUnarchived, id)
		h.RequireInbox("bob", "a")
	})

	t.Run("counts only the items that changed", func(t *testing.T) {
		h := shared.For(t)
		ids := h.Notify("bob", "a", "b")
		testhost.Equal(t, h.Mark("bob", contract.MarkRead, ids[0], ids[0]), 1)
		testhost.Equal(t, h.Mark("bob", contract.MarkRead, ids...), 1)
		testhost.Equal(t, h.Mark("bob", contract.MarkRead, ids...), 0)
	})

	t.Run("does not bring back a retracted item", func(t *testing.T) {
		h := shared.For(t)
		ids := h.Notify("bob", "42")
		tx := h.Begin()
		testhost.CallIn(h, h.System(), tx, h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "42"})
		testhost.Equal(t, h.Mark("bob", contract.MarkArchived, ids...), 1)
		h.Check(tx.Commit(t.Context()))
		for range 2 { // before its clean-up, and after
			testhost.Equal(t, h.Mark("bob", contract.MarkUnarchived, ids...), 0)
			h.RequireInbox("bob")
			h.Drain()
		}
	})

	t.Run("keeps both of two concurrent marks", func(t *testing.T) {
		h := shared.For(t)
		ids := h.Notify("bob", "item")
		tx := h.Begin()
		testhost.CallIn(h, h.As("bob"), tx, h.MarkNotifications, contract.MarkInput{IDs: ids, As: contract.MarkRead})
		archived := testhost.Go(h, h.As("bob"), h.MarkNotifications, contract.MarkInput{IDs: ids, As: contract.MarkArchived})
		h.AwaitBlocked(1)
		h.Check(tx.Commit(t.Context()))
		testhost.Equal(t, archived().Changed, 1)
		h.Mark("bob", contract.MarkUnarchived, ids...)
		testhost.Equal(t, h.Inbox("bob")[0].Read, true)
	})

	t.Run("marks none when one id is of another inbox", func(t *testing.T) {
		h := shared.For(t)
		in := contract.MarkInput{IDs: append(h.Notify("bob", "his"), h.Notify("ada", "hers")...), As: contract.MarkRead}
		testhost.Refuses(h, h.As("bob"), h.MarkNotifications, in, contract.CodeNotFound, "ids[1]")
	})

	t.Run("requires ids and a known mark", func(t *testing.T) {
		h := shared.For(t)
		ctx, mark := h.As("bob"), h.MarkNotifications
		testhost.Refuses(h, ctx, mark, contract.MarkInput{As: contract.MarkRead}, contract.CodeMissingRequiredField, "ids")
		testhost.Refuses(h, ctx, mark, contract.MarkInput{IDs: []string{}}, contract.CodeMissingRequiredField, "as")
		testhost.Refuses(h, ctx, mark, contract.MarkInput{IDs: []string{}, As: "starred"}, contract.CodeInvalidField, "as")
	})
}
