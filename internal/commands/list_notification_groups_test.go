package commands_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotificationGroups(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	type filter = contract.ListNotificationsInput
	// comment tells bob of one event for each actor, and drains.
	comment := func(h *testhost.Host, taskID string, actors ...string) {
		h.T.Helper()
		var in contract.LogEventsInput
		for i, actor := range actors {
			in.Events = append(in.Events, testhost.Envelope("task.changed", taskID, contract.NotificationEventPayload{
				Actor: &contract.Actor{ID: actor, Name: strings.ToUpper(actor)}, Recipients: []contract.Recipient{{UserID: "bob"}},
				Data: map[string]any{"title": actor}, Occurrence: fmt.Sprint(i),
			}))
		}
		testhost.Call(h, h.System(), h.LogNotificationEvents, in)
		h.Drain()
	}
	list := func(h *testhost.Host, in filter) contract.NotificationGroupList {
		h.T.Helper()
		return testhost.Call(h, h.As("bob"), h.ListNotificationGroups, in)
	}
	require := func(h *testhost.Host, in filter, want ...string) {
		h.T.Helper()
		var got []string
		for _, g := range list(h, in).Items {
			got = append(got, fmt.Sprintf("%s by %s: %d of %d unread", g.Latest.SourceID, g.Latest.Title, g.Unread, g.Count))
		}
		testhost.Equal(h.T, got, want)
	}

	t.Run("gives one entry for each source, in the order of their newest items", func(t *testing.T) {
		h := shared.For(t)
		comment(h, "1", "ada")
		comment(h, "2", "cy")
		comment(h, "1", "di")
		h.Mark("bob", contract.MarkRead, h.Inbox("bob")[2].ID)
		require(h, filter{}, "1 by di: 1 of 2 unread", "2 by cy: 1 of 1 unread")
		testhost.Equal(t, list(h, filter{}).Items[0].Latest, h.Inbox("bob")[0])
	})

	t.Run("names the latest three actors once each, and counts the rest", func(t *testing.T) {
		h := shared.For(t)
		comment(h, "1", "eve", "di", "ada", "cy", "ada")
		h.Notify("bob", "1") // with no actor
		group := list(h, filter{}).Items[0]
		testhost.Equal(t, group.Actors, []contract.Actor{{ID: "ada", Name: "ADA"}, {ID: "cy", Name: "CY"}, {ID: "di", Name: "DI"}})
		testhost.Equal(t, group.ActorCount, 4)
	})

	t.Run("counts every item, but the actors of the newest 100 alone", func(t *testing.T) {
		h := shared.For(t)
		comment(h, "1", testhost.Numbered("u", 120)...)
		group := list(h, filter{}).Items[0]
		testhost.Equal(t, []int{group.Count, group.ActorCount}, []int{120, 100})
	})

	t.Run("stops counting at 1,000, and finds a group that lies behind 10,000 items", func(t *testing.T) {
		h := shared.For(t)
		comment(h, "1", "ada")
		comment(h, "2", "ada")
		_, err := h.Pool.Exec(t.Context(), `
			INSERT INTO belfry.notification (tenant_id, user_id, event_id, arrived_at, source_key, state, category, reason, code)
			SELECT tenant_id, user_id, -i, arrived_at, source_key, state, category, reason, code
			FROM (SELECT * FROM belfry.notification WHERE tenant_id = $1 ORDER BY event_id DESC LIMIT 1) n, generate_series(1, 10500) i`, h.TenantID)
		h.Check(err)
		first := list(h, filter{})
		second := list(h, filter{Page: contract.Page{Cursor: first.NextCursor}})
		testhost.Equal(t, []int{len(first.Items), first.Items[0].Count, first.Items[0].Unread, len(second.Items)}, []int{1, 1000, 1000, 1})
		testhost.Equal(t, []bool{first.Items[0].Capped, second.Items[0].Capped, second.NextCursor == ""}, []bool{true, false, true})
		testhost.Equal(t, second.Items[0].Latest.SourceID, "1")
	})

	t.Run("groups only the items that the filters let through", func(t *testing.T) {
		h := shared.For(t)
		comment(h, "1", "unread", "read", "archived", "snoozed")
		comment(h, "2", "ada")
		items := h.Inbox("bob")
		testhost.Call(h, h.As("bob"), h.SnoozeNotification, contract.SnoozeInput{ID: items[1].ID, Until: h.Now().Add(time.Hour)})
		h.Mark("bob", contract.MarkArchived, items[2].ID)
		h.Mark("bob", contract.MarkRead, items[3].ID, items[0].ID)
		require(h, filter{SourceType: "task", SourceID: "1"}, "1 by read: 1 of 2 unread")
		require(h, filter{State: contract.StateUnread}, "1 by unread: 1 of 1 unread")
		require(h, filter{State: contract.StateArchived}, "1 by archived: 1 of 1 unread")
		require(h, filter{State: contract.StateSnoozed}, "1 by snoozed: 1 of 1 unread")
		require(h, filter{Category: "other"})
	})

	t.Run("neither skips nor repeats a group that gets a new item between pages", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "1", "2", "3")
		first := list(h, filter{Page: contract.Page{Limit: 2}})
		comment(h, "1", "ada")
		comment(h, "3", "ada")
		next := filter{Page: contract.Page{Limit: 2, Cursor: first.NextCursor}}
		require(h, next, "1 by 1: 1 of 1 unread")
		testhost.Equal(t, list(h, next).NextCursor, "")
	})

	t.Run("lets a group be marked as one, without what arrived since", func(t *testing.T) {
		h := shared.For(t)
		comment(h, "2", "ada")
		comment(h, "1", "ada", "cy")
		asOf := list(h, filter{}).AsOf
		comment(h, "1", "di")
		testhost.Call(h, h.As("bob"), h.MarkAllNotifications, contract.MarkAllInput{AsOf: asOf, As: contract.MarkRead, SourceType: "task", SourceID: "1"})
		require(h, filter{}, "1 by di: 1 of 3 unread", "2 by ada: 1 of 1 unread")
	})

	t.Run("shows no group of another user or tenant", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("cy", "1")
		shared.For(t).Notify("bob", "1")
		require(h, filter{})
	})

	t.Run("refuses a bad filter, and the cursor of another list or user", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "1", "2")
		one := filter{Page: contract.Page{Limit: 1}}
		ofItems := testhost.Call(h, h.As("bob"), h.ListNotifications, one).NextCursor
		for field, in := range map[string]filter{
			"state": {State: "new"}, "locale": {Locale: "not a tag"}, "cursor": {Page: contract.Page{Cursor: ofItems}},
		} {
			testhost.Refuses(h, h.As("bob"), h.ListNotificationGroups, in, contract.CodeInvalidField, field)
		}
		testhost.Refuses(h, h.As("bob"), h.ListNotificationGroups, filter{SourceType: "task"}, contract.CodeMissingEntityReference, "sourceId")
		testhost.Refuses(h, h.As("cy"), h.ListNotificationGroups,
			filter{Page: contract.Page{Cursor: list(h, one).NextCursor}}, contract.CodeInvalidField, "cursor")
	})
}
