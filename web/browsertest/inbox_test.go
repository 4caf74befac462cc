//go:build browser

package browsertest

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const (
	bell     = "<belfry-inbox></belfry-inbox>"
	details  = "Snooze, mute and why you got this"
	inline   = "<belfry-inbox inline></belfry-inbox>"
	settings = "<belfry-preferences></belfry-preferences>"
)

func (s *site) counts() contract.Counts {
	return testhost.Call(s.Host, s.As("bob"), s.CountNotifications, contract.Empty{})
}

func TestInboxMarksArchivesAndSnoozes(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", bell))
	b.click("Notifications")
	b.says(".blank", "No notifications yet")

	s.notify("1", "One")
	s.notify("2", "Two")
	s.notify("3", "Three")
	b.shows(".title", "Three", "Two", "One")
	b.shows(".badge", "3")
	s.Eventually("what is on show is seen", func() bool { return s.counts() == contract.Counts{Unread: 3} })

	b.click("Mark as read")
	b.shows(".unread .title", "Two", "One")
	b.click("Archive")
	b.shows(".title", "Two", "One")
	b.click("Archived")
	b.shows(".title", "Three")
	b.click("Move to inbox")
	b.shows(".left", "Moved to the inbox Undo")

	b.click("Unread 2")
	b.click(details)
	b.says(".details", "It was sent to you directly.")
	b.click("For an hour")
	b.shows(".title", "One")
	b.shows(".badge", "1")
	b.click("Snoozed")
	b.shows(".title", "Two")
	s.Advance(2 * time.Hour)
	b.says(".blank", "Nothing is snoozed")
	b.shows(".badge", "2")

	b.click("All")
	b.shows(".title", "Two", "Three", "One")
	b.click("Mark all as read")
	b.shows(".badge")
	b.shows(".unread")
}

func TestInboxGroupsBySource(t *testing.T) {
	s := newSite(t)
	s.Follow("task", "1", "bob")
	s.notify("2", "Elsewhere")
	s.comment("Ada", "1", "Fix login", "First")
	s.comment("Cleo", "1", "Fix login", "Second")
	b := browse(t, s.page("bob", bell))
	b.ring()
	b.shows(".title", "Cleo commented on Fix login", "Elsewhere")
	b.click(details)
	b.says(".details", "You follow Fix login.")
	b.click("2 updates")
	b.shows(".members .body", "Second", "First")

	b.shows(".tally", "2")
	b.run("probe.all('.members .tool')[0].click()")
	b.shows(".tally", "1")

	b.click("Mark as read")
	b.shows(".unread .title", "Elsewhere")
}

func TestInboxKeepsItsPagesWhenAnItemArrives(t *testing.T) {
	s := newSite(t)
	for i := range 60 {
		s.Log(testhost.Event("1", fmt.Sprint("Item ", i), "bob"))
	}
	s.Drain()
	b := browse(t, s.page("bob", "<belfry-inbox inline ungrouped></belfry-inbox>"))
	b.shows(".title", s.Titles("bob")[:25]...)
	b.click("Show more")
	b.shows(".title", s.Titles("bob")[:50]...)

	b.run("probe.control('Show more').focus()")
	b.press(kb.Enter, "Item 9") // the first that it has added
	b.shows(".more")

	s.notify("1", "Newest")
	b.click("New notifications")
	b.shows(".title", s.Titles("bob")...)
	b.shows(".more")
}

func TestFollowingALinkMarksItRead(t *testing.T) {
	s := newSite(t)
	s.notify("7", "Seven")
	b := browse(t, s.page("bob", bell))
	b.ring()
	b.click("Seven")
	expect(b, "location.pathname", "/tasks/7")
	s.Eventually("it is read", func() bool { return s.counts().Unread == 0 })
}

func TestInboxByKeyboard(t *testing.T) {
	s := newSite(t)
	s.notify("1", "One")
	s.notify("2", "Two")
	b := browse(t, s.page("bob", bell+"<button>After</button>"))
	b.shows(".badge", "2")

	b.press(kb.Tab, "Notifications, 2 unread")
	b.press(kb.Enter, "All")
	b.press(kb.End, "Archived")
	b.press(kb.Home, "All")
	b.press(kb.ArrowRight, "Unread 2")
	b.shows(".title", "Two", "One")
	b.press(kb.ArrowDown, "Two")
	b.press(kb.ArrowDown, "One")
	b.press(kb.ArrowUp, "Two")
	b.press(kb.Tab, "Mark as read")
	b.press(kb.Enter, "Marked as read") // the row has left the list, and keeps its place
	b.press(kb.ArrowDown, "One")
	b.shows(".badge", "1")
	b.press(kb.Escape, "Notifications, 1 unread")
	b.shows(".panel")

	b.press(kb.Enter, "Unread 1")
	b.shows(".title", "One")
	b.press(kb.Tab, "One")
	b.press(kb.Tab, "Mark as read")
	b.press(kb.Tab, "Archive")
	b.press(kb.Tab, details)
	b.press(kb.Tab, "After")
	b.shows(".panel")
}

func TestInboxSaysWhatIsWrong(t *testing.T) {
	s := newSite(t)
	s.notify("1", "One")
	b := browse(t, s.page("", bell))
	b.click("Notifications, not connected")
	b.says("[role=alert]", "Sign in to see your notifications.")

	mend := s.breakAPI("/v1/list")
	b.do(chromedp.Navigate(s.page("bob", bell)))
	b.ring()
	b.says("[role=alert]", "This could not be loaded.")
	b.click("Try again")
	mend()
	b.shows(".title", "One")

	mend = s.breakAPI("/v1/mark")
	b.click("Archive")
	b.shows(".notice", "That did not work. Please try again.")
	b.shows(".title", "One")
	mend()
	b.shows(".notice", "") // with no further click

	release := s.stallAPI("/v1/mark")
	b.click("Archive")
	b.shows("[aria-busy=true] .title", "One")
	b.shows(".notice", "This is taking longer than usual…")
	release()
	b.shows(".title")
	b.shows(".notice", "")

	release = s.stallAPI("/v1/list")
	b.click("Archived")
	b.shows(".skeleton .muted", "This is taking longer than usual…")
	release()
	b.shows(".title", "One")
}

func TestThemes(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", "<belfry-inbox inline></belfry-inbox>"))
	const background = "getComputedStyle(probe.all('.panel')[0]).backgroundColor"
	const light, dark = "rgb(255, 255, 255)", "rgb(26, 28, 35)"
	b.prefer("dark")
	expect(b, background, dark)
	b.run("document.body.style.colorScheme = 'light'")
	expect(b, background, light)
	b.run("document.querySelector('belfry-inbox').setAttribute('theme', 'dark')")
	expect(b, background, dark)
	b.run("document.body.style.setProperty('--belfry-background', 'rgb(1, 2, 3)')")
	expect(b, background, "rgb(1, 2, 3)")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'">`
	s := newSite(t)
	s.Follow("task", markup, "bob")
	id := s.comment(markup, markup, markup, markup, contract.Recipient{UserID: markup, Reason: markup})
	title := markup + " commented on " + markup

	b := browse(t, s.page("bob", "<belfry-inbox inline></belfry-inbox><belfry-preferences></belfry-preferences>"))
	b.shows(".title, .body", title, markup)
	b.click(details)
	b.says(".details", "You follow "+markup)
	b.shows("li.setting > span", "Record "+markup)
	b.shows("img")

	b.operate(s, "events?id="+id)
	b.shows("h1", title)
	b.says(".entry", markup)
	b.shows("main img")

	b.do(chromedp.Navigate(s.console("catalog?type=task.commented")))
	b.fill("Payload", js(`{"actor": {"id": "ada"}, "data": {"title": %s, "text": "", "url": ""}}`, markup))
	b.click("Render")
	b.says(".sample", markup)
	b.click("email")
	expect(b, mail+".querySelector('h1').innerText", "ada commented on "+markup)
	expect(b, mail+".images.length", 0)
}

// The server drops such links too, so the page is given them by a stand-in.
func TestOnlyWebLinksAreFollowed(t *testing.T) {
	s := newSite(t)
	var items string
	for i, url := range []string{"javascript:void(0)", " java\tscript:void(0)", "data:text/html,x", "http://[", "/tasks/1", "https://example.com/"} {
		items += js(`,{"id": %s, "title": "Link", "url": %s, "read": true, "createdAt": "2030-01-01T00:00:00Z"}`, fmt.Sprint(i), url)
	}
	s.serve("stand-in/v1/listNotifications", "", `{"items": [`+items[1:]+`]}`)
	b := browse(t, s.page("bob", `<belfry-inbox inline ungrouped api="/stand-in"></belfry-inbox>`))
	expect(b, "probe.all('.title').map((title) => title.getAttribute('href') ?? '')", []string{"", "", "", "", "/tasks/1", "https://example.com/"})
}

func TestALargeGroupSaysThatItsCountIsCapped(t *testing.T) {
	s := newSite(t)
	var in contract.LogEventsInput
	for _, title := range testhost.Numbered("Change ", contract.MaxGroupCount+1) {
		in.Events = append(in.Events, testhost.Event("1", title, "bob"))
	}
	testhost.Call(s.Host, s.System(), s.LogNotificationEvents, in)
	s.Drain()
	b := browse(t, s.page("bob", inline))
	b.shows(".fold", "1,000+ updates")
	expect(b, "probe.all('.tally').map(probe.nameOf)", []string{"1,000+ unread"})
}
