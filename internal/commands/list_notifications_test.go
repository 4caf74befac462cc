package commands_test

import (
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotifications(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, func(c *belfry.Config) {
		c.Catalog = append(c.Catalog, catalog.Category{Key: "comments", Events: []catalog.EventType{{
			Key: "task.commented", Title: "{{.Actor.Name}} commented", Body: "{{.Data.text}}", URL: "/tasks/{{.SourceID}}", SourceName: "Task {{.SourceID}}",
			Translations: map[string]catalog.Text{"de": {Title: "{{.Actor.Name}} hat kommentiert"}},
		}}})
	})
	comment := testhost.Envelope("task.commented", "42", contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "ada", Name: "Ada"}, Recipients: []contract.Recipient{{UserID: "bob", Reason: "mentioned"}},
		Data: map[string]any{"text": "<b>Hi</b>"},
	})
	type filter = contract.ListNotificationsInput

	t.Run("describes an item in full", func(t *testing.T) {
		h := shared.For(t)
		event := testhost.Call(h, h.System(), h.LogNotificationEvent, comment).Event
		h.Drain()
		got := h.Inbox("bob")
		testhost.Equal(t, got, []contract.Notification{{
			ID: got[0].ID, EventID: event.ID, EventType: "task.commented", SourceType: "task", SourceID: "42", SourceName: "Task 42",
			Category: "comments", Actor: &contract.Actor{ID: "ada", Name: "Ada"}, Title: "Ada commented", Body: "<b>Hi</b>",
			URL: "/tasks/42", Reason: "mentioned", CreatedAt: event.CreatedAt,
		}})
	})

	t.Run("filters by state, and shows archived items only in their own", func(t *testing.T) {
		h := shared.For(t)
		ids := h.Notify("bob", "archived", "read", "seen", "unseen")
		h.Mark("bob", contract.MarkArchived, ids[0])
		h.Mark("bob", contract.MarkRead, ids[1])
		h.Mark("bob", contract.MarkSeen, ids[2])
		for state, want := range map[contract.InboxState][]string{
			"": {"unseen", "seen", "read"}, contract.StateAll: {"unseen", "seen", "read"},
			contract.StateUnseen: {"unseen"}, contract.StateUnread: {"unseen", "seen"}, contract.StateRead: {"read"},
			contract.StateArchived: {"archived"}, contract.StateSnoozed: nil,
		} {
			testhost.Equal(t, h.TitlesOf("bob", filter{State: state}), want)
		}
	})

	t.Run("filters by category and by source", func(t *testing.T) {
		h := shared.For(t)
		h.Log(comment)
		h.Notify("bob", "42", "43")
		testhost.Equal(t, h.TitlesOf("bob", filter{Category: "tasks"}), []string{"43", "42"})
		testhost.Equal(t, h.TitlesOf("bob", filter{SourceType: "task", SourceID: "42"}), []string{"42", "Ada commented"})
		testhost.Equal(t, h.TitlesOf("bob", filter{Category: "comments", SourceType: "task", SourceID: "43"}), nil)
	})

	t.Run("gives 50 items a page, and every page the asOf of the first", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", testhost.Numbered("t", 51)...)
		first := testhost.Call(h, h.As("bob"), h.ListNotifications, filter{})
		h.Notify("bob", "later")
		second := testhost.Call(h, h.As("bob"), h.ListNotifications, filter{Page: contract.Page{Cursor: first.NextCursor}})
		testhost.Equal(t, []int{len(first.Items), len(second.Items)}, []int{50, 1})
		testhost.Equal(t, []string{second.Items[0].Title, second.AsOf, second.NextCursor}, []string{"t0", first.AsOf, ""})
	})

	t.Run("shows items in the reader's language", func(t *testing.T) {
		h := shared.For(t)
		h.Log(comment)
		h.Drain()
		testhost.Equal(t, h.TitlesOf("bob", filter{Locale: "de-AT"}), []string{"Ada hat kommentiert"})
	})

	t.Run("refuses an unknown state, half a source and a bad locale", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.As("bob"), h.ListNotifications, filter{State: "new"}, contract.CodeInvalidField, "state")
		testhost.Refuses(h, h.As("bob"), h.ListNotifications, filter{SourceType: "task"}, contract.CodeMissingEntityReference, "sourceId")
		testhost.Refuses(h, h.As("bob"), h.ListNotifications, filter{Locale: "not a tag"}, contract.CodeInvalidField, "locale")
	})
}
