//go:build browser

package browsertest

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAReplayShowsItsOutcomeOnAPhone(t *testing.T) {
	s := newSite(t)
	s.bounces.Store(true)
	s.Follow("task", "1", "dan")
	s.comment("Ada", "1", "Fix login", "Done")

	b := browse(t, "about:blank")
	b.usePhone()
	b.operate(s, "")
	const replay = "Replay: the failures on email"
	mend := s.breakAPI("/v1/replay")
	b.click(replay)
	b.click("Replay")
	b.showsInView(".toast .bad p", "“Replay” failed: The server answered 503.")
	mend()
	b.click("Dismiss")

	release := s.stallAPI("/v1/replay")
	b.click(replay)
	b.doubleClick("Replay", func() { b.showsInView(".toast p", "Working…") })
	release()
	b.showsInView(".toast p", "Queued 1 message again.")
	testhost.Equal(t, s.callsOf("replayNotificationFailures"), 2)
	s.Drain()
	b.showsInView(".toast .bad p", "Queued 1 message, and 1 failed again.")
	b.inspect("console-failed-again")
}

func TestBackFindsThePlaceInAList(t *testing.T) {
	s := newSite(t)
	s.fill(80)
	b := browse(t, "about:blank")
	b.operate(s, "events")
	const rows = "document.querySelectorAll('.events tbody tr').length"
	expect(b, rows, 25)

	release := s.stallAPI("/v1/listNotificationEvents")
	b.doubleClick("Show more", func() {})
	mend := s.breakAPI("/v1/listNotificationEvents")
	release()
	b.shows(".more", "That failed. Try again")
	mend()
	b.click("That failed. Try again")
	expect(b, rows, 50)
	b.click("Show more")

	_, before := b.point("Item 9") // the 71st row
	b.click("Item 9")
	b.shows("h1", "Item 9")
	b.run("history.back()")
	expect(b, "probe.focused()", "Item 9")
	expect(b, "(({ y, height }) => y + height / 2)(document.activeElement.getBoundingClientRect())", before)
	expect(b, rows, 75)
}

func TestExplainKnowsASnoozeAndAnUnknownID(t *testing.T) {
	s := newSite(t)
	id := s.Log(testhost.Event("1", "Fix login", "bob"))
	s.Drain()
	testhost.Call(s.Host, s.As("bob"), s.SnoozeNotification, contract.SnoozeInput{ID: s.Inbox("bob")[0].ID, Until: s.Now().Add(time.Hour)})

	b := browse(t, "about:blank")
	b.operate(s, "events?id="+id)
	b.fill("Why did this user not get it?", "bbo")
	b.click("Explain")
	b.says(".entry", "Belfry has nothing stored about this user id, so check its spelling.")
	b.fill("Why did this user not get it?", "bob")
	b.click("Explain")
	b.shows(".entry .pill", "Snoozed")
	b.says(".entry", "their inbox does not show it until it returns")
}

func (b *tab) usePhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(360, 640))
}

// showsInView is shows for what needs no scrolling.
func (b *tab) showsInView(selector string, texts ...string) {
	b.t.Helper()
	expect(b, js("probe.textsInView(%s)", selector), texts)
}
