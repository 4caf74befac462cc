//go:build browser

package browsertest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

var screenshots = flag.String("screenshots", "", "a directory for a picture of every view")

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
}

// inspect checks the view at both widths and in both themes: it fits, and axe-core finds nothing serious.
func (b *tab) inspect(view string) {
	b.t.Helper()
	b.run(b.read("../node_modules/axe-core/axe.min.js"))
	for _, screen := range [][2]int64{{360, 760}, {1200, 800}} {
		for _, scheme := range []string{"dark", "light"} {
			name := fmt.Sprintf("%s-%d-%s", view, screen[0], scheme)
			b.do(chromedp.EmulateViewport(screen[0], screen[1]))
			b.prefer(scheme)
			expect(b, "document.getAnimations().length", 0)
			expect(b, "document.documentElement.scrollWidth <= innerWidth", true)
			expect(b, "probe.all('.card.flush').some((card) => card.scrollWidth > card.clientWidth)", false)
			for _, finding := range value[[]string](b, "probe.seriousFindings()") {
				b.t.Errorf("%s: %s", name, finding)
			}
			if *screenshots != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				b.check(err)
				b.check(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644))
			}
		}
	}
}

func TestComponentViews(t *testing.T) {
	s := newSite(t)
	const header = `<header><belfry-follow source-type="task" source-id="1"></belfry-follow>` + bell + `</header>`
	b := browse(t, s.page("", header))
	b.ring()
	b.says(".blank", "Sign in")
	b.inspect("signed-out")

	b.do(chromedp.Navigate(s.page("bob", header)))
	b.ring()
	b.says(".blank", "No notifications yet")
	b.inspect("empty")

	s.Follow("task", "1", "bob")
	s.Follow("project", "7", "bob")
	s.SetTime(time.Now().Add(-26 * time.Hour))
	s.notify("5", "The nightly export has finished")
	s.comment("Dan", "4", "Upgrade PostgreSQL", "Staging is done.", contract.Recipient{UserID: "bob", Reason: "assigned"})
	b.shows(".badge", "2")
	b.says(".title", "Upgrade")
	b.click("Mark all as read")
	b.shows(".badge")
	s.Advance(23 * time.Hour)
	s.comment("Dan", "1", "Fix login", "I can reproduce it in Safari.")
	s.comment("Cleo", "1", "Fix login", "The cookie is set for the wrong path, so the second request comes without it. A fix is up for review, with a test.")
	s.Advance(170 * time.Minute)
	s.comment("Ada", "2", "Pricing page", "@bob does this wording work for you?", contract.Recipient{UserID: "bob", Reason: "mentioned"})
	s.invoice("7")
	b.says(".title", "invoice")
	b.inspect("inbox")

	b.click("Archive")
	b.says(".left", "Undo")
	s.invoice("8")
	b.shows(".arrived", "New notifications")
	b.run("probe.all('.scroll')[0].scrollTop = 1")
	b.press(kb.Tab, "Undo")
	b.inspect("undo")
	b.click("All")

	b.click("2 updates")
	b.click(details)
	expect(b, "probe.all('.members .row, [part=follow]:enabled').length", 4)
	b.inspect("details")

	b.click("Preferences")
	b.choose("When to send Comments", "weekly")
	b.click("Quiet hours")
	b.says(".hours", "From")
	b.shows(".outcome p")
	b.run("probe.all('.scroll')[0].scrollTop = 0")
	b.inspect("inbox-preferences")

	b.do(chromedp.Navigate(s.page("bob", "<belfry-preferences></belfry-preferences>")))
	b.says("li.setting", "Record 1")
	b.inspect("preferences")

	b.do(chromedp.Navigate(s.page("bob", `<div lang="ar">`+inline+settings+`</div>`)))
	b.click("تحديثان")
	b.click("التأجيل والكتم وسبب وصول هذا إليك")
	s.breakAPI("/v1/set")
	b.click("ساعات الهدوء")
	b.says(".outcome", "لم يُحفظ")
	b.fill("المنطقة الزمنية", "Ca")
	b.inspect("arabic")
}

func TestConsoleViews(t *testing.T) {
	s := newSite(t)
	s.Follow("task", "1", "ada", "bob", "cleo", "dan")
	var id string
	for step := range 60 {
		s.SetTime(time.Now().Add(time.Duration(step-59) * 24 * time.Minute))
		s.bounces.Store(step > 56 || step == 20)
		for i := range 2 + step*(70-step)/160 + step*7%4 {
			s.Log(testhost.Event(fmt.Sprint(step), fmt.Sprint("Change ", i), "bob"))
		}
		if step%17 == 6 {
			s.Log(testhost.Envelope("task.renamed", fmt.Sprint(step), contract.NotificationEventPayload{}))
		}
		for i := range 1 + step*step%7/2 {
			id = s.comment("Ada", "1", "Fix login", fmt.Sprintf("Build %d.%d is out.", step, i))
		}
	}
	s.Log(testhost.Event("2", "Pricing page", "bob"))
	s.Advance(3 * time.Second)

	b := browse(t, s.console(""))
	b.shows("h1", "You are not signed in")
	b.inspect("console-sign-in")
	b.operate(s, "")
	b.says("th", "email")
	b.inspect("console-overview")
	b.click("Replay: the failures on email")
	b.inspect("console-replay")
	b.click("Cancel")
	b.click("Events")
	b.says("td", "task.commented")
	b.inspect("console-events")
	b.do(chromedp.Navigate(s.console("events?id=" + id)))
	b.says(".entry", "mailbox is full")
	b.inspect("console-trace")
	b.do(chromedp.Navigate(s.console("catalog?type=task.commented")))
	b.says(".sample", "Fix login")
	b.inspect("console-catalog")
	b.click("email")
	expect(b, mail+".querySelectorAll('h1').length", 1)
	b.inspect("console-mail")
}
