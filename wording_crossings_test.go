package belfry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// TestWordsOutlastReplayRetractionAndOtherTemplates has a stale process fail some events, and later send what a mended one made of them.
func TestWordsOutlastReplayRetractionAndOtherTemplates(t *testing.T) {
	t.Parallel()
	with := func(kind catalog.EventType) func(*belfry.Config) {
		return func(c *belfry.Config) {
			c.MultiTenant, c.Directory = true, directoryOfLocales(map[string]string{"bob": "de"})
			testhost.WithEmail(catalog.Timing{Window: time.Hour})(c)
			testhost.WithTypes(kind)(c)
		}
	}
	h := testhost.New(t, with(catalog.EventType{
		Key: "asked", Title: "Asked {{.Data.n}}", Body: "{{.Actor.Name}}: {{markdown .Data.note}}", Markdown: true, Expose: []string{"n"},
		ByReason: map[string]catalog.Text{"approver": {
			Title:   "Approve {{.Data.n}} by {{time .Data.due}}",
			Actions: []catalog.Action{{Key: "yes", Label: "Yes", URL: "/yes/{{.Data.n}}"}},
		}},
	}))
	stale := h.Process(4, with(catalog.EventType{Key: "asked", Title: "Stale {{.Data.missing}}", Expose: []string{"salary"}}))
	a, b := h.Tenant("a"), h.Tenant("b")
	h.SetTime(time.Date(2031, 1, 6, 9, 1, 0, 0, time.UTC))
	a.Follow("task", "1", "cy")
	testhost.Call(a, a.As("bob"), a.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Europe/Berlin"})
	ask := func(tenant *testhost.Host, n string) string {
		return tenant.Log(testhost.Envelope("asked", "1", contract.NotificationEventPayload{
			Actor: &contract.Actor{ID: "ada", Name: "*Ada*"}, Recipients: []contract.Recipient{{UserID: "bob", Reason: "approver"}}, Tag: n,
			Data: map[string]any{"n": n, "due": "2031-01-07T14:00:00Z", "note": "**now** <b>", "salary": 1},
		}))
	}
	for _, n := range []string{"one", "two", "three"} {
		ask(a, n)
	}
	ofB := ask(b, "two")
	stale.Drain()

	testhost.Equal(t, testhost.Call(a, a.System(), a.ReplayNotificationFailures, contract.ReplayInput{}), contract.ReplayResult{Events: 3})
	h.Drain()
	b.RequireStatus(ofB, contract.EventFailed, contract.CodeTemplateFailed)
	testhost.Call(b, b.System(), b.ReplayNotificationFailures, contract.ReplayInput{})
	h.Drain()
	testhost.Call(a, a.System(), a.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "1", Tag: "two"})
	h.Advance(2 * time.Hour)
	stale.Drain()

	sent := make(map[string][][]string)
	for _, m := range stale.Outbox.Messages() {
		var items []string
		for _, item := range m.Items {
			testhost.Equal(t, []string{item.Body, item.HTML}, []string{"*Ada*: now <b>", "<p>*Ada*: <strong>now</strong> &lt;b&gt;</p>"})
			items = append(items, fmt.Sprintf("%s %v %v", item.Title, item.Actions, item.Data))
		}
		to := m.TenantID + "/" + m.UserID
		sent[to] = append(sent[to], items)
	}
	testhost.Equal(t, sent, map[string][][]string{
		"a/bob": {{
			"Approve one by 15:00 CET [{yes Yes https://app.example.com/yes/one}] map[n:one]",
			"Approve three by 15:00 CET [{yes Yes https://app.example.com/yes/three}] map[n:three]",
		}},
		"a/cy":  {{"Asked one [] map[n:one]", "Asked three [] map[n:three]"}},
		"b/bob": {{"Approve two by 14:00 UTC [{yes Yes https://app.example.com/yes/two}] map[n:two]"}},
	})
	testhost.Equal(t, len(h.Outbox.Messages()), 0)

	testhost.Equal(t, stale.Tenant("a").TitlesOf("bob", contract.ListNotificationsInput{Locale: "de"}), []string{"Approve three by 15:00 CET", "Approve one by 15:00 CET"})
	inbox := stale.Tenant("b").Inbox("bob")
	testhost.Equal(t, len(inbox), 1)
	testhost.Equal(t, fmt.Sprintf("%s %v %s", inbox[0].Body, inbox[0].Actions, string(inbox[0].Data)), `*Ada*: now <b> [{yes Yes /yes/two}] {"n":"two"}`)
}
