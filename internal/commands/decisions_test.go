package commands_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// fromTheCommit checks what a decision must show before any executor has run, and again after the clean-up.
func fromTheCommit(t *testing.T, h *testhost.Host, check func(h *testhost.Host)) {
	t.Helper()
	t.Run("from the commit", func(t *testing.T) { check(h.In(t)) })
	h.Drain()
	t.Run("after the clean-up", func(t *testing.T) { check(h.In(t)) })
}

// requireSilentOn ends the test if an answer, as JSON, holds one of the terms.
func requireSilentOn(h *testhost.Host, answer any, terms ...string) {
	h.T.Helper()
	text, err := json.Marshal(answer)
	h.Check(err)
	for _, term := range terms {
		if strings.Contains(string(text), term) {
			h.T.Fatalf("%q is in %s", term, text)
		}
	}
}

// underProject is an event on a task of project 7.
func underProject(taskID, title string, userIDs ...string) contract.Envelope {
	payload := contract.NotificationEventPayload{Parents: []contract.Source{{Type: "project", ID: "7"}}, Data: map[string]any{"title": title}}
	for _, id := range userIDs {
		payload.Recipients = append(payload.Recipients, contract.Recipient{UserID: id})
	}
	return testhost.Envelope("task.changed", taskID, payload)
}

func exportOf(h *testhost.Host, userID string) contract.UserExport {
	h.T.Helper()
	return testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: userID})
}

func groupsOf(h *testhost.Host, userID string) []contract.NotificationGroup {
	h.T.Helper()
	return testhost.Call(h, h.As(userID), h.ListNotificationGroups, contract.ListNotificationsInput{}).Items
}

func followersOf(h *testhost.Host, sourceType, sourceID string) (userIDs []string) {
	h.T.Helper()
	for _, s := range testhost.Call(h, h.System(), h.ListNotificationSubscribers, contract.ListSubscribersInput{SourceType: sourceType, SourceID: sourceID}).Items {
		userIDs = append(userIDs, s.UserID)
	}
	return userIDs
}

func standingOf(h *testhost.Host, userID, sourceType, sourceID string) contract.SubscriptionState {
	h.T.Helper()
	return testhost.Call(h, h.As(userID), h.GetNotificationSubscription, contract.OwnSubscriptionInput{SourceType: sourceType, SourceID: sourceID})
}

var emailInAnHour = testhost.WithEmail(catalog.Timing{Delay: time.Hour})

func TestARetractionHoldsFromItsCommit(t *testing.T) {
	t.Parallel()
	for name, in := range map[string]contract.RetractInput{
		"of a source":               {SourceType: "task", SourceID: "42"},
		"of a parent":               {SourceType: "project", SourceID: "7"},
		"of a source from one user": {SourceType: "task", SourceID: "42", UserID: "bob"},
		"of a parent from one user": {SourceType: "project", SourceID: "7", UserID: "bob"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testhost.New(t, emailInAnHour)
			h.Follow(in.SourceType, in.SourceID, "bob", "cy")
			id := h.Log(underProject("42", "taken back"))
			h.Notify("bob", "stays")
			fresh := h.Log(underProject("42", "taken back too", "bob"))
			testhost.Call(h, h.System(), h.RetractNotifications, in)

			fromTheCommit(t, h, func(h *testhost.Host) {
				h.RequireInbox("bob", "stays")
				testhost.Equal(h.T, h.Counts("bob"), contract.Counts{Unread: 1, Unseen: 1})
				testhost.Equal(h.T, len(groupsOf(h, "bob")), 1)
				testhost.Equal(h.T, h.Subscriptions("bob"), nil)
				testhost.Equal(h.T, standingOf(h, "bob", in.SourceType, in.SourceID), contract.SubscriptionState{})
				requireSilentOn(h, exportOf(h, "bob"), "taken back")
				bob := h.Trace(id, "bob").Recipients[0]
				testhost.Equal(h.T, []any{bob.InInbox, bob.Code, bob.Deliveries[0].Code}, []any{false, contract.CodeRetracted, contract.CodeRetracted})

				if in.UserID == "" {
					h.RequireInbox("cy")
					h.RequireStatus(fresh, contract.EventCancelled, contract.CodeRetracted)
					testhost.Equal(h.T, followersOf(h, in.SourceType, in.SourceID), nil)
				} else {
					testhost.Equal(h.T, h.Trace(id, "cy").Recipients[0].InInbox, true)
					testhost.Equal(h.T, followersOf(h, in.SourceType, in.SourceID), []string{"cy"})
				}
			})
		})
	}
}

func TestARetractionEndsFollowsAndKeepsMutes(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Follow("task", "42", "bob", "cy", "dee")
	h.Mute("task", "42", "cy")
	testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "42"})
	h.Follow("task", "42", "dee")
	h.Log(testhost.Event("42", "later"))

	fromTheCommit(t, h, func(h *testhost.Host) {
		testhost.Equal(h.T, standingOf(h, "cy", "task", "42"), contract.SubscriptionState{Muted: true})
		testhost.Equal(h.T, followersOf(h, "task", "42"), []string{"dee"})
	})
	h.RequireInbox("bob")
	h.RequireInbox("dee", "later")
}

func TestACancelHoldsFromItsCommit(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, emailInAnHour)
	waiting, failed := h.Log(testhost.Event("42", "its email waits", "bob")), h.Log(testhost.Raw(`{}`))
	event := testhost.Event("42", "reminder", "bob")
	event.NotBefore = h.Now().Add(time.Hour)
	reminder := h.Log(event)
	h.Drain()
	fresh := h.Log(testhost.Event("42", "new", "bob"))
	testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "42"})
	h.Log(testhost.Event("42", "later", "cy"))

	fromTheCommit(t, h, func(h *testhost.Host) {
		for _, id := range []string{failed, reminder, fresh} {
			h.RequireStatus(id, contract.EventCancelled, contract.CodeCancelled)
		}
		cancelled := testhost.Call(h, h.System(), h.ListNotificationEvents, contract.ListEventsInput{Status: contract.EventCancelled})
		testhost.Equal(h.T, len(cancelled.Items), 3)
		testhost.Equal(h.T, h.Trace(waiting, "bob").Recipients[0].Deliveries[0].Status, contract.DeliveryCancelled)
		testhost.Equal(h.T, exportOf(h, "bob").Items[0].Recipient.Deliveries[0].Status, contract.DeliveryCancelled)
		testhost.Equal(h.T, testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{}), contract.ReplayResult{})
		h.RequireInbox("bob", "its email waits")
	})
	h.Advance(3 * time.Hour)
	h.Drain()
	testhost.Equal(t, h.Sent(), []string{"cy@example.com"})
}

func TestAnErasureHoldsFromItsCommit(t *testing.T) {
	t.Parallel()
	const bob, name = "u-bob", "Robert Miller"
	h := testhost.New(t, emailInAnHour, testhost.WithTypes(catalog.EventType{Key: "task.said", Title: "{{.Actor.Name}} spoke"}))
	h.Follow("task", "42", bob, "cy")
	testhost.Call(h, h.As(bob), h.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Asia/Tokyo"})
	said := func(occurrence string) string {
		return h.Log(testhost.Envelope("task.said", "42", contract.NotificationEventPayload{Actor: &contract.Actor{ID: bob, Name: name}, Occurrence: occurrence}))
	}
	ids := []string{said("dispatched"), h.Log(testhost.Event("42", "news", bob))}
	h.Drain()
	ids = append(ids, said("new"))
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: bob})

	fromTheCommit(t, h, func(h *testhost.Host) {
		h.RequireInbox(bob)
		testhost.Equal(h.T, h.Counts(bob), contract.Counts{})
		testhost.Equal(h.T, groupsOf(h, bob), nil)
		testhost.Equal(h.T, h.Subscriptions(bob), nil)
		testhost.Equal(h.T, followersOf(h, "task", "42"), []string{"cy"})
		export := exportOf(h, bob)
		testhost.Equal(h.T, []any{len(export.Items), len(export.Subscriptions), export.Preferences.TimeZone}, []any{0, 0, ""})
		testhost.Equal(h.T, testhost.Call(h, h.System(), h.ListNotificationEvents, contract.ListEventsInput{UserID: bob}).Items, nil)

		titles := h.Titles("cy")
		testhost.Equal(h.T, titles[len(titles)-2:], []string{"news", "erased-user spoke"})
		answers := []any{
			h.Inbox("cy"), groupsOf(h, "cy"), exportOf(h, "cy"), h.Events(),
			testhost.Call(h, h.System(), h.PreviewNotification, contract.PreviewInput{EventType: "task.said"}),
		}
		for _, id := range ids {
			answers = append(answers, h.Trace(id, ""))
		}
		for _, answer := range answers {
			requireSilentOn(h, answer, bob, name)
		}
	})
	h.Advance(2 * time.Hour)
	h.Drain()
	testhost.Equal(t, h.Sent(), slices.Repeat([]string{"cy@example.com"}, 3))
}

func TestWhatAUserDoesAfterTheirErasureOutlivesItsCleanUp(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Follow("task", "42", "bob")
	testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{QuietHours: &contract.QuietHours{From: "22:00", To: "07:00"}})
	h.Notify("bob", "before")
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
	h.Follow("task", "42", "bob")
	testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Asia/Tokyo"})
	h.Log(testhost.Event("42", "after"))

	fromTheCommit(t, h, func(h *testhost.Host) {
		testhost.Equal(h.T, followersOf(h, "task", "42"), []string{"bob"})
		preferences := exportOf(h, "bob").Preferences
		testhost.Equal(h.T, []any{preferences.TimeZone, preferences.QuietHours == nil}, []any{"Asia/Tokyo", true})
	})
	h.RequireInbox("bob", "after")
}

func TestAnExportOmitsWhatWasRetractedFromAUserWhoseInboxIsOff(t *testing.T) {
	t.Parallel()
	for name, in := range map[string]contract.RetractInput{
		"from everybody": {SourceType: "task", SourceID: "42"},
		"from that user": {SourceType: "project", SourceID: "7", UserID: "bob"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testhost.New(t, emailInAnHour)
			testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "tasks", Channel: catalog.Inbox}}})
			h.Log(underProject("42", "taken back", "bob"))
			h.Drain()
			testhost.Equal(t, exportOf(h, "bob").Items[0].Title, "taken back")
			testhost.Call(h, h.System(), h.RetractNotifications, in)
			fromTheCommit(t, h, func(h *testhost.Host) { requireSilentOn(h, exportOf(h, "bob"), "taken back") })
		})
	}
}
