package commands_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func groupList(h *testhost.Host, userID string) contract.NotificationGroupList {
	h.T.Helper()
	return testhost.Call(h, h.As(userID), h.ListNotificationGroups, contract.ListNotificationsInput{})
}

func TestWhatAUserHasLostIsInNoListOrExportAndReturnsWithTheirAccess(t *testing.T) {
	t.Parallel()
	for name, look := range map[string]func(*testhost.Host) int{
		"a list": func(h *testhost.Host) int { return len(h.Inbox("bob")) },
		"groups": func(h *testhost.Host) int { return len(groupList(h, "bob").Items) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var tasks testhost.Records
			h := testhost.New(t, tasks.AsPart("task"), testhost.WithTypes(catalog.EventType{Key: "removed", Title: "removed", Audience: catalog.HintedOnly}))
			ids := h.Notify("bob", "secret", "retracted", "open")
			h.Log(testhost.Event("secret", "secret too", "bob"))
			h.Log(testhost.Envelope("removed", "secret", contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}}))
			h.Drain()
			h.Mark("bob", contract.MarkRead, ids[0])
			tasks.Deny("bob", "secret")
			tasks.Deny("bob", "retracted")

			export := testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "bob"})
			testhost.Equal(t, slices.ContainsFunc(export.Items, func(e contract.ExportedEvent) bool { return strings.HasPrefix(e.Title, "secret") }), false)
			testhost.Equal(t, []int{look(h), h.Counts("bob").Unread}, []int{2, 2})
			h.RequireInbox("bob", "removed", "open")
			testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "retracted"})
			h.Drain()

			tasks.Reset()
			h.RequireInbox("bob", "removed", "open")
			h.Advance(61 * time.Minute)
			look(h)
			testhost.Equal(t, h.Counts("bob").Unread, 3)
			h.RequireInbox("bob", "removed", "secret too", "open", "secret")
		})
	}
}

func TestACheckThatFailsLeavesOutItsOwnItemsAndHidesNothing(t *testing.T) {
	t.Parallel()
	var tasks testhost.Records
	h := testhost.New(t, tasks.AsPart("task"))
	h.Notify("bob", "broken", "sound")
	tasks.Break("broken")
	list, groups := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{}), groupList(h, "bob")
	testhost.Equal(t, []any{len(list.Items), list.Incomplete, len(groups.Items), groups.Incomplete}, []any{1, true, 1, true})
	if _, err := h.ExportNotificationUser(h.System(), h.Pool, contract.ExportUserInput{UserID: "bob"}); err == nil {
		t.Error("the export guessed")
	}
	tasks.Reset()
	h.RequireInbox("bob", "sound", "broken")
}

func TestAListChecksABoundedNumberOfSourcesAndThenNoMore(t *testing.T) {
	t.Parallel()
	var tasks testhost.Records
	h := testhost.New(t, tasks.AsPart("task"))
	h.Notify("bob", testhost.Numbered("t", 2000)...)
	tasks.Deny("bob", "*")
	pages := 0
	for page := (contract.Page{}); pages == 0 || page.Cursor != ""; pages++ {
		list := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{Page: page})
		testhost.Equal(t, list.Items, nil)
		page.Cursor = list.NextCursor
	}
	tasks.Calls.Store(0)
	h.RequireInbox("bob")
	testhost.Equal(t, []int{pages, h.Counts("bob").Unread, int(tasks.Calls.Load())}, []int{2, 0, 0})
}

func TestAListHoldsNoConnectionWhileItAsksAndWritesNothingInACallersTransaction(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Notify("bob", "lost")
	var small *testhost.Host
	small = h.Process(1, func(c *belfry.Config) {
		c.Access = func(ctx context.Context, _ contract.Source, _ []string) ([]string, error) {
			return nil, small.Pool.Ping(ctx)
		}
	})
	tx := h.Begin()
	_, err := tx.Exec(t.Context(), "SET TRANSACTION READ ONLY")
	h.Check(err)
	testhost.Equal(t, testhost.CallIn(h, h.As("bob"), tx, small.ListNotifications, contract.ListNotificationsInput{}).Items, nil)
	small.RequireInbox("bob")
	testhost.Equal(t, h.Counts("bob").Unread, 0)
}

func TestAHiddenItemReturnsWhenItsRecordMovesToAParentThatTheUserMayRead(t *testing.T) {
	t.Parallel()
	var projects testhost.Records
	h := testhost.New(t, projects.AsPart("project"), testhost.WithTypes(catalog.EventType{Key: "filed", Title: "{{.SourceID}}", Audience: catalog.ParentReaders}))
	move := func(task, project string, recipients ...contract.Recipient) {
		h.Log(testhost.Envelope("filed", task, contract.NotificationEventPayload{
			Parents: []contract.Source{{Type: "project", ID: project}}, Moved: true, Recipients: recipients,
		}))
	}
	for _, task := range []string{"stays", "to open", "to closed"} {
		move(task, "old", contract.Recipient{UserID: "bob"})
	}
	h.Drain()
	projects.Deny("bob", "old")
	projects.Deny("bob", "closed")
	h.RequireInbox("bob")

	move("to open", "open")
	move("to closed", "closed")
	h.Advance(61 * time.Minute)
	h.RequireInbox("bob", "to open")
	testhost.Equal(t, h.Counts("bob").Unread, 1)

	projects.Reset()
	h.Advance(61 * time.Minute)
	h.RequireInbox("bob", "to closed", "to open", "stays")
}
