package commands_test

import (
	"testing"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestGetNotificationUser(t *testing.T) {
	t.Parallel()
	var records testhost.Records
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), records.AsPart("task"))
	get := func(h *testhost.Host, in contract.GetUserInput) contract.UserInfo {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.GetNotificationUser, in)
	}

	t.Run("returns their preferences, follows and suppressions", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "1", "cleo", "bob")
		h.Mute("task", "2", "cleo")
		testhost.Call(h, h.As("cleo"), h.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Asia/Tokyo"})
		for _, address := range []string{"Cleo@example.com", "bob@example.com"} {
			testhost.Call(h, h.System(), h.ReportNotificationFeedback, contract.FeedbackInput{Channel: "email", Address: address, Kind: contract.FeedbackBounced})
		}
		in := contract.GetUserInput{UserID: "cleo", Page: contract.Page{Limit: 1}}
		got := get(h, in)
		testhost.Equal(t, []any{got.Known, got.Preferences.TimeZone, len(got.Suppressions), got.Suppressions[0].Address, got.Subscriptions[0].Name},
			[]any{true, "Asia/Tokyo", 1, "cleo@example.com", "Record 1"})
		in.Cursor = got.NextCursor
		testhost.Equal(t, get(h, in).Subscriptions[0].Muted, true)
	})

	t.Run("says how they stand to a source", func(t *testing.T) {
		h := shared.For(t)
		for _, id := range []string{"followed", "secret", "broken"} {
			h.Follow("task", id, "cleo")
		}
		h.Mute("task", "muted", "cleo")
		records.Deny("cleo", "secret")
		records.Break("broken")
		for id, want := range map[string]string{
			"followed": "cleo follows this task.",
			"broken":   "cleo follows this task.",
			"secret":   "The application says that cleo may not read this task, so they are not told of it.",
			"muted":    "cleo has muted this task, so they hear of it only when an event names them.",
			"other":    "cleo does not follow this task, so they hear of it only when an event names them, or if they follow something that it belongs to.",
		} {
			got := get(h, contract.GetUserInput{UserID: "cleo", SourceType: "task", SourceID: id})
			testhost.Equal(t, []any{got.Source.Explanation, got.Source.MayRead == nil, got.Incomplete}, []any{want, id == "broken", true})
		}
	})

	t.Run("knows nothing of a misspelt or erased id", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("cleo", "news")
		known := func(id string) bool { return get(h, contract.GetUserInput{UserID: id}).Known }
		testhost.Equal(t, []bool{known("cleo"), known("celo")}, []bool{true, false})
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "cleo"})
		testhost.Equal(t, known("cleo"), false)
		h.Drain()
		testhost.Equal(t, known("cleo"), false)
	})

	t.Run("refuses a blank user, and half a source", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.GetNotificationUser, contract.GetUserInput{}, contract.CodeMissingRequiredField, "userId")
		testhost.Refuses(h, h.System(), h.GetNotificationUser, contract.GetUserInput{UserID: "cleo", SourceID: "1"}, contract.CodeMissingRequiredField, "sourceType")
	})
}
