//go:build browser

package browsertest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/internal/testkit/testhost"
)

func (s *site) awaitStreams(n int32) {
	s.T.Helper()
	s.Eventually(fmt.Sprint(n, " streams are open"), func() bool { return s.streams.Load() == n })
}

func TestBurstWhileTheStreamDropsAndReconnects(t *testing.T) {
	s := newSite(t)
	burst := func(from, to int) {
		for i := from; i < to; i++ {
			s.Log(testhost.Event(fmt.Sprint(i), fmt.Sprint("Item ", i), "bob"))
			if i%25 == 24 {
				s.Drain()
			}
		}
	}
	b := browse(t, s.page("bob", bell))
	b.ring()
	s.awaitStreams(1)

	burst(0, 150)
	s.server.CloseClientConnections()
	burst(150, 300)
	mend := s.breakAPI("/v1/")
	s.Eventually("the stream is down", func() bool { s.server.CloseClientConnections(); return s.streams.Load() == 0 })
	b.says(".notice", "Reconnecting")
	burst(300, 500) // nothing comes after these to prompt the page
	mend()

	b.shows("[role=tab] b", "500")
	b.shows(".badge", "99+")
	b.shows(".notice", "")
	titles := s.Titles("bob")
	const shown = "probe.all('.title').length"
	expect(b, "probe.texts('.title')[0]", titles[0])
	for before := value[int](b, shown); before < len(titles); before = value[int](b, shown) {
		b.click("Show more")
		expect(b, fmt.Sprint(shown, " > ", before), true)
	}
	b.shows(".title", titles...)
	s.awaitStreams(1)
}

func TestTwoTabsStayInStep(t *testing.T) {
	s := newSite(t)
	url := s.page("bob", `<belfry-follow source-type="task" source-id="1"></belfry-follow><belfry-inbox inline></belfry-inbox>`)
	first := browse(t, url)
	second := first.open(url)

	s.notify("1", "One")
	first.shows(".unread .title", "One")
	second.shows(".unread .title", "One")
	second.click("Mark as read")
	first.shows(".unread .title")
	first.click("Archive") // this changes no count
	second.shows(".left", "No longer in this list")
	second.moveAway()
	second.says(".blank", "No notifications yet")

	first.click("Follow")
	second.shows("[aria-pressed=true]", "Following")
}

func TestManyWindowsShareOneStream(t *testing.T) {
	s := newSite(t)
	url := s.page("bob", bell)
	windows := []*tab{browse(t, url)}
	s.awaitStreams(1)
	for range 7 {
		windows = append(windows, windows[0].open(url))
	}
	s.notify("1", "One")
	for _, window := range windows {
		window.shows(".badge", "1")
	}
	if opened := s.opened.Load(); opened != 1 {
		t.Errorf("%d streams were opened, want 1", opened)
	}

	windows[0].do(chromedp.Navigate("about:blank"))
	s.Eventually("another window takes over", func() bool { return s.opened.Load() == 2 })
	s.notify("2", "Two")
	for _, window := range windows[1:] {
		window.shows(".badge", "2")
	}
}

// A plain HTTP origin has no locks to share a stream with.
func TestHiddenTabsHoldNoStream(t *testing.T) {
	s := newSite(t)
	url := strings.Replace(s.page("bob", bell), "127.0.0.1", "insecure.test", 1)
	first := browse(t, url)
	expect(first, "isSecureContext", false)
	last := first
	for range 7 {
		last = first.open(url, chromedp.WithNewWindow(false))
	}
	s.notify("1", "One")
	last.shows(".badge", "1")
	s.awaitStreams(1)

	call(first, page.BringToFront, cdp.Empty{})
	first.shows(".badge", "1")
}

func TestBearerTokens(t *testing.T) {
	s := newSite(t)
	s.notify("1", "One")
	b := browse(t, s.page("", `<belfry-inbox token="bob"></belfry-inbox><belfry-inbox token="cleo"></belfry-inbox>`))
	s.awaitStreams(2)
	s.notify("2", "Two")
	expect(b, "probe.all('.bell').map(probe.nameOf)", []string{"Notifications, 2 unread", "Notifications"})

	b.run("document.querySelector('belfry-inbox').token = 'cleo'")
	b.shows(".badge")
	s.awaitStreams(1)
	b.run("document.body.replaceChildren()")
	s.awaitStreams(0)
}

func TestARefusedTokenIsRefreshed(t *testing.T) {
	s := newSite(t)
	s.serve("app.js", "", `import { configure } from "`+mount+`/belfry.js";
		let token = "expired";
		configure({ token: async ({ refresh }) => (refresh ? (token = "bob") : token) });`)
	b := browse(t, s.page("", bell+`<script type="module" src="/app.js"></script>`))
	s.notify("1", "One")
	b.ring()
	b.shows(".title", "One")
	s.notify("2", "Two")
	b.shows(".title", "Two", "One")
}

func TestInsideReact(t *testing.T) {
	s := newSite(t)
	bundle, err := exec.CommandContext(t.Context(), "../node_modules/.bin/esbuild", "--bundle", "--format=esm", "testdata/react.tsx").Output()
	s.Check(err)
	s.serve("react.js", "", string(bundle))
	b := browse(t, s.page("", `<script type="module" src="/react.js"></script>`))
	b.shows("output", "bob has 0 at /")
	s.awaitStreams(1)
	b.click("Follow")
	b.shows("[aria-pressed=true][data-state=saved]", "Following")

	s.comment("Ada", "42", "Fix login", "Done")
	b.shows("output", "bob has 1 at /")
	b.ring()
	b.shows("h2", "Inbox")
	b.click("Ada commented on Fix login")
	b.shows("output", "bob has 0 at /tasks/42")
	if opened := s.opened.Load(); opened != 1 {
		t.Errorf("rendering again opened %d streams, want 1", opened)
	}

	s.Log(testhost.Event("1", "For cleo", "cleo"))
	s.Drain()
	b.click("Switch user")
	b.shows("output", "cleo has 1 at /tasks/42")
	b.shows("[aria-pressed=true]")
	s.awaitStreams(1)
}
