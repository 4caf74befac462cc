//go:build browser

package browsertest

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const places = "probe.places()"

// fill puts items about n sources into bob's inbox.
func (s *site) fill(n int) {
	for i := range n {
		s.Log(testhost.Event(fmt.Sprint(i), fmt.Sprint("Item ", i), "bob"))
	}
	s.Drain()
}

func (s *site) awaitCounts(want contract.Counts) {
	s.T.Helper()
	s.Eventually(fmt.Sprintf("the counts are %+v", want), func() bool { return s.counts() == want })
}

func TestNothingMovesUnderThePointer(t *testing.T) {
	s := newSite(t)
	s.fill(3)
	b := browse(t, s.page("bob", bell))
	b.ring()
	x, y := b.point("Archive")
	before := value[[]int](b, places)

	s.notify("9", "Newcomer")
	s.notify("2", "More about 2") // joins the row under the pointer
	testhost.Call(s.Host, s.System(), s.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "1"})
	s.Drain()
	b.shows(".arrived, .title, .left", "New notifications", "Item 2", "No longer in this list", "Item 0")
	expect(b, places, before)

	b.do(chromedp.MouseClickXY(x, y))
	b.says(".left", "Moved to the archive")
	expect(b, places, before)
	s.RequireInbox("bob", "More about 2", "Newcomer", "Item 0")

	b.moveAway()
	b.shows(".arrived, .title, .left", "", "More about 2", "Newcomer", "Item 0")
}

func TestNothingMovesUnderTheFocusOrAFinger(t *testing.T) {
	s := newSite(t)
	s.fill(2)
	b := browse(t, s.page("bob", inline))
	b.shows(".title", "Item 1", "Item 0")
	b.run("probe.control('All').focus()")
	b.press(kb.ArrowDown, "Item 1")
	s.notify("8", "Newcomer")
	b.shows(".arrived, .title", "New notifications", "Item 1", "Item 0")
	b.press(kb.Tab+kb.Tab+kb.Enter, "Moved to the archive")
	b.press(kb.Tab, "Undo")
	b.press(kb.Enter, "Item 1")
	b.run("probe.control('New notifications').focus()")
	b.press(kb.Enter, "Newcomer")

	b.run("document.activeElement.blur()")
	call(b, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	b.run("addEventListener('pointerdown', (event) => (window.touched = event.pointerType))")
	x, y := b.middleOf("All")
	call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}})
	expect(b, "window.touched", "touch")
	s.notify("9", "Another")
	b.shows(".arrived, .title", "New notifications", "Newcomer", "Item 1", "Item 0")
}

func TestADoubleClickActsOnceAndCanBeUndone(t *testing.T) {
	s := newSite(t)
	s.fill(3)
	s.Mark("bob", contract.MarkRead, s.Inbox("bob")[2].ID)
	b := browse(t, s.page("bob", bell))
	b.doubleClick("Notifications, 2 unread", func() { b.shows(".title", "Item 2", "Item 1", "Item 0") })
	s.awaitCounts(contract.Counts{Unread: 2})
	before := s.Inbox("bob")

	b.doubleClick("Archive", func() { b.says(".left", "Moved to the archive") })
	b.shows(".title", "Item 1", "Item 0")
	s.RequireInbox("bob", "Item 1", "Item 0")
	b.moveAway() // which leaves the time to undo it
	b.click("Undo")
	b.shows(".title", "Item 2", "Item 1", "Item 0")

	b.run(js("probe.all('.tool').findLast((tool) => tool.title === %s).click()", details))
	b.doubleClick("Until tomorrow", func() { b.says(".left", "Returns") })
	s.RequireInbox("bob", "Item 2", "Item 1")
	mend := s.breakAPI("/v1/undo")
	b.click("Undo")
	b.says(".notice", "That did not work")
	mend()
	b.click("Undo")
	b.shows(".title", "Item 2", "Item 1", "Item 0")
	testhost.Equal(t, s.Inbox("bob"), before)
}

func TestMarkAllLeavesWhatArrivedOffScreen(t *testing.T) {
	s := newSite(t)
	s.fill(20)
	b := browse(t, s.page("bob", bell))
	b.ring()
	s.awaitCounts(contract.Counts{Unread: 20})
	b.middleOf("Item 0") // scrolls down
	s.notify("99", "Newcomer")
	b.shows(".arrived", "New notifications")
	b.click("Mark all as read")
	b.shows(".unread")
	s.awaitCounts(contract.Counts{Unread: 1, Unseen: 1})

	b.click("Close")
	b.ring()
	b.shows(".unread .title", "Newcomer")
	expect(b, "probe.all('.scroll')[0].scrollTop", 0)
}

func TestASnoozedRowReturnsUnreadUnlessItIsArchived(t *testing.T) {
	s := newSite(t)
	s.notify("1", "Alone")
	s.notify("2", "First")
	s.notify("2", "Second")
	b := browse(t, s.page("bob", inline))
	b.run("addEventListener('belfry-open', (event) => event.preventDefault())")
	snoozeTheFirst := func() {
		b.click("All")
		b.click(details)
		b.click("For an hour")
		b.says(".left", "Returns")
	}
	snoozeTheFirst()
	s.RequireInbox("bob", "Alone")
	b.click("Snoozed")
	b.shows(".fold", "2 updates")
	b.click(details)
	b.click("Bring back now")
	b.says(".left", "Moved to the inbox")
	s.RequireInbox("bob", "Second", "First", "Alone")

	snoozeTheFirst()
	snoozeTheFirst()
	b.click("Snoozed")
	b.click("Second")
	expect(b, "probe.control('Mark all as read').ariaDisabled", "true")
	b.click("Archive")
	b.shows(".title", "Second")
	b.click("Archived")
	b.shows(".title, time", "Alone", "now")
	s.Advance(2 * time.Hour)
	s.awaitCounts(contract.Counts{Unread: 2, Unseen: 2})
}

func TestBackClosesThePanelOnAPhone(t *testing.T) {
	s := newSite(t)
	s.notify("7", "Seven")
	b := browse(t, s.page("bob", bell))
	b.do(chromedp.EmulateViewport(360, 760))
	path := value[string](b, "location.pathname")
	b.click("Notifications, 1 unread")
	b.shows(".title", "Seven")
	b.run("history.back()")
	b.shows(".panel")
	expect(b, "location.pathname", path)

	b.click("Notifications, 1 unread")
	b.click("Seven")
	expect(b, "location.pathname", "/tasks/7")
	b.run("history.back()")
	b.shows(".title", "Seven")
	b.click("Close")
	expect(b, "history.state === null", true) // no entry is left over
}

func TestAnExpiredSignIn(t *testing.T) {
	s := newSite(t)
	s.notify("1", "One")
	b := browse(t, s.page("bob", inline+settings))
	for _, session := range []string{"expired", "redirected"} {
		b.shows(".title", "One")
		b.middleOf("Comments: Email")
		b.run(js("document.cookie = 'user=' + %s", session))
		b.run("['Archive', 'Comments: Email'].map(probe.control).forEach((control) => control.click())")
		b.shows("[role=alert] p", "Sign in to see your notifications.", "Sign in to see your notifications.")
		b.says(".outcome", "Not saved: Comments: Email")
		b.run("document.cookie = 'user=bob'") // in another tab, say
	}
	b.shows(".title", "One")
	expect(b, "probe.control('Comments: Email').checked", true)
}
