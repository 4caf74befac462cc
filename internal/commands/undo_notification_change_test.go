package commands_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestUndoNotificationChange(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	undo := func(h *testhost.Host, change contract.MarkResult) int {
		h.T.Helper()
		return testhost.Call(h, h.As("bob"), h.UndoNotificationChange, contract.UndoInput{Undo: change.Undo}).Changed
	}
	archiveAll := func(h *testhost.Host, state contract.InboxState) contract.MarkResult {
		h.T.Helper()
		in := contract.MarkAllInput{AsOf: listOf(h, state).AsOf, State: state, As: contract.MarkArchived}
		return testhost.Call(h, h.As("bob"), h.MarkAllNotifications, in)
	}

	t.Run("gives a snoozed item back its state and its place", func(t *testing.T) {
		h := shared.For(t)
		id := h.Notify("bob", "a", "b", "c")[1]
		h.Mark("bob", contract.MarkRead, id)
		before := listOf(h, contract.StateAll)
		h.Advance(time.Second)
		testhost.Equal(t, undo(h, snoozeForAnHour(h, id)), 1)
		testhost.Equal(t, h.Inbox("bob"), before.Items)
		all := contract.MarkAllInput{AsOf: before.AsOf, As: contract.MarkArchived}
		testhost.Equal(t, testhost.Call(h, h.As("bob"), h.MarkAllNotifications, all).Changed, 3)
	})

	t.Run("gives an archived item back its snooze", func(t *testing.T) {
		h := shared.For(t)
		snoozeForAnHour(h, h.Notify("bob", "a")[0])
		before := listOf(h, contract.StateSnoozed).Items
		testhost.Equal(t, undo(h, archiveAll(h, contract.StateSnoozed)), 1)
		testhost.Equal(t, listOf(h, contract.StateSnoozed).Items, before)
	})

	t.Run("leaves in the archive what was there before", func(t *testing.T) {
		h := shared.For(t)
		h.Mark("bob", contract.MarkArchived, h.Notify("bob", "a", "b")[0])
		undo(h, archiveAll(h, contract.StateAll))
		h.RequireInbox("bob", "b")
	})

	t.Run("does not restore a retracted item", func(t *testing.T) {
		h := shared.For(t)
		change := snoozeForAnHour(h, h.Notify("bob", "a")[0])
		testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "a"})
		for range 2 { // before its clean-up, and after
			testhost.Equal(t, undo(h, change), 0)
			h.RequireInbox("bob")
			h.Drain()
		}
	})

	t.Run("covers 500 items and no more", func(t *testing.T) {
		h := shared.For(t)
		var in contract.LogEventsInput
		for i := range contract.MaxUndo {
			in.Events = append(in.Events, testhost.Event("1", fmt.Sprint(i), "bob"))
		}
		testhost.Call(h, h.System(), h.LogNotificationEvents, in)
		h.Drain()
		testhost.Equal(t, undo(h, archiveAll(h, contract.StateAll)), contract.MaxUndo)
		thread(h, "one more")
		testhost.Equal(t, archiveAll(h, contract.StateAll), contract.MarkResult{Changed: contract.MaxUndo + 1})
	})

	t.Run("refuses a token that is missing, damaged, or of another user or tenant", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		in, command := contract.UndoInput{Undo: snoozeForAnHour(h, h.Notify("bob", "a")[0]).Undo}, h.UndoNotificationChange
		testhost.Refuses(h, h.As("bob"), command, contract.UndoInput{}, contract.CodeMissingRequiredField, "undo")
		testhost.Refuses(h, h.As("bob"), command, contract.UndoInput{Undo: in.Undo[1:]}, contract.CodeInvalidField, "undo")
		testhost.Refuses(h, h.As("cy"), command, in, contract.CodeInvalidField, "undo")
		testhost.Refuses(h, other.As("bob"), command, in, contract.CodeInvalidField, "undo")
	})
}
