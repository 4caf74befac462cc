//go:build browser

package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const (
	mail       = "document.querySelector('iframe').contentDocument"
	eventLinks = "a[id^=event-]"
)

// operate signs in as an operator, with a cookie, and opens the console.
func (b *tab) operate(s *site, route string) {
	b.t.Helper()
	b.do(chromedp.Navigate(s.page("operator", "")), chromedp.Navigate(s.console(route)))
}

func TestConsoleAsksForAToken(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.server.URL+mount+"/console")
	b.shows("h1", "You are not signed in")
	b.fill("Bearer token", "bob")
	b.click("Use token")
	b.shows("h1", "You are not an operator")
	b.fill("Bearer token", "Bearer operator")
	b.click("Use token")
	b.shows("h1", "Overview")
	b.do(chromedp.Reload())
	b.shows("h1", "Overview")
	b.click("Forget token")
	b.shows("h1", "You are not signed in")
}

func TestConsoleTracesAndReplaysAFailure(t *testing.T) {
	s := newSite(t)
	s.bounces.Store(true)
	s.Follow("task", "1", "ada", "bob", "dan")
	id := s.comment("Ada", "1", "Fix login", "Done")
	s.Log(testhost.Event("2", "Not dispatched yet", "bob"))

	b := browse(t, "about:blank")
	b.operate(s, "")
	expect(b, "[0, 2, 3].map((i) => probe.texts('.tiles .figure')[i])", []string{"1", "0", "1"})
	b.shows(".chart .figure", "2 in the last day", "1 in the last day", "0 + 1 in the last day")
	expect(b, "probe.all('.plot').map((plot) => [...plot.querySelectorAll('rect:not(.slot)')].some((bar) => bar.getBBox().height))", []bool{true, true, true})

	b.click("1 failed: email")
	b.click("Ada commented on Fix login")
	b.shows("h1", "Ada commented on Fix login")
	b.says(".entry", "They caused the event.")
	b.says(".entry", "550 mailbox is full")
	b.fill("Why did this user not get it?", "cleo")
	b.click("Explain")
	b.says(".entry", "At the time, cleo followed neither this task nor anything that it belongs to, and the event did not name them.")
	b.click("Show everybody")

	s.bounces.Store(false)
	b.click("Replay: the failures of event " + id)
	b.click("Cancel")
	b.click("Replay: the failures of event " + id)
	b.click("Replay")
	b.says("[role=status]", "Queued 1 message again.")
	s.Drain()
	if got := s.Trace(id, "dan").Recipients[0].Deliveries[0].Status; got != contract.DeliverySent {
		t.Errorf("after the replay the mail is %s", got)
	}
	b.do(chromedp.Reload())
	b.says(".entry .muted", "An earlier attempt failed: 550 mailbox is full")
	expect(b, "document.body.innerText.includes('SEND_REJECTED')", false)
	b.inspect("console-resent")
}

func TestConsoleSearches(t *testing.T) {
	s := newSite(t)
	s.notify("1", "One")
	s.comment("Ada", "2", "Two", "", contract.Recipient{UserID: "cleo"})
	s.Log(contract.Envelope{EventType: "unknown", SourceType: "page", SourceID: "3", Payload: []byte(`{}`)})
	s.Drain()

	b := browse(t, "about:blank")
	b.operate(s, "events")
	for _, search := range [][3]string{
		{"User id", "cleo", "Ada commented on Two"},
		{"Source id", "1", "One"},
		{"Source type", "page", "unknown"},
		{"Event type", "task.changed", "One"},
	} {
		b.shows(eventLinks, "unknown", "Ada commented on Two", "One")
		b.fill(search[0], search[1])
		b.click("Search")
		b.shows(eventLinks, search[2])
		b.click("Events")
	}
	b.shows(eventLinks, "unknown", "Ada commented on Two", "One")
	b.run("document.querySelector('select').value = 'FAILED'")
	b.click("Search")
	b.shows(eventLinks, "unknown")
	b.click("unknown")
	b.says(".callout", "CATEGORY_NOT_FOUND")
	b.says("main", "Not shown: its type is sensitive, or is not in the catalog.")

	id := s.Log(contract.Envelope{EventType: "account.signed_in", SourceType: "account", SourceID: "4", Payload: []byte(`{"data": {"id": 9007199254740993}}`)})
	s.Drain()
	b.do(chromedp.Navigate(s.console("events?id=" + id)))
	b.says("pre", "9007199254740993")

	b.do(chromedp.Navigate(s.console("events?id=999")))
	b.says("[role=alert]", "This could not be loaded")
}

func TestConsoleSaysWhyADeliveryWaits(t *testing.T) {
	s := newSite(t)
	s.Follow("task", "1", "bob")
	testhost.Call(s.Host, s.As("bob"), s.SetNotificationPreferences, contract.SetPreferencesInput{
		Digests: []contract.Digest{{Category: "comments", Frequency: contract.FrequencyWeekly}},
	})
	event := testhost.Envelope("task.commented", "1", contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "ada", Name: "Ada"}, Data: map[string]any{"title": "Fix login", "text": "Done", "url": "/tasks/1"},
	})
	event.Destinations = []contract.Destination{{Channel: "partner_webhook", Address: "crm"}}
	id := s.Log(event)
	s.Drain()

	b := browse(t, "about:blank")
	b.operate(s, "events?id="+id)
	b.says(".entry", "It waits to leave in one digest")
	b.inspect("console-waiting")
	// A long channel name keeps to one line.
	expect(b, "probe.all('.channel').map((name) => name.offsetHeight < 26)", []bool{true, true, true})
}

func TestConsoleShowsCategoriesByReason(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	b.operate(s, "catalog")
	b.click("account.signed_in")
	b.says("dd", "Only those whom the event names, whether or not they may read the source")
	b.click("task.commented if escalated")
	b.shows("dt", "Audience", "Category", "If escalated", "Title", "Body", "URL")
	b.says("dd", "Security (required)")
}

func TestConsolePreviews(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	b.operate(s, "catalog")
	b.click("task.commented")
	b.says(".sample", "Someone commented on Fix login")
	b.click("chat")
	b.says("pre", `"blocks": [`)
	b.click("de")
	b.says("pre", "Someone hat Fix login kommentiert")

	b.click("email")
	expect(b, mail+".querySelector('h1').innerText", "Someone hat Fix login kommentiert")
	expect(b, "getComputedStyle("+mail+".querySelector('h1')).fontSize", "22px") // the inline styles hold
	expect(b, mail+".documentElement.scrollHeight <= "+mail+".defaultView.innerHeight", true)

	b.fill("Payload", "{}")
	b.click("Render")
	b.says(".callout", "The templates fail on this payload")
}

func TestConsolePreviewsByReasonAndZone(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	b.operate(s, "catalog?type=invoice.submitted")
	b.shows(".sample b, .sample .pill", "An invoice waits for approval", "Approve", "Reject")
	b.says(".sample", "2:00")
	b.click("approver")
	b.shows(".sample b", "An invoice waits for your approval")
	b.choose("Time zone", "Asia/Tokyo")
	b.says(".sample", "11:00")
	b.inspect("console-reason")
}
