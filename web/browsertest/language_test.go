//go:build browser

package browsertest

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/contract"
)

const loadedLanguages = "performance.getEntriesByType('resource').flatMap(({name}) => name.match(/\\w+(?=\\.json)/) ?? [])"

func TestAPageLoadsOnlyItsOwnLanguage(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	for _, c := range []struct {
		lang, heading, direction string
		loads                    []string
	}{
		{"en-GB", "Notifications", "ltr", nil},
		{"nl", "Notifications", "ltr", nil},
		{"de_CH", "Benachrichtigungen", "ltr", []string{"de"}},
		{"fr-CA", "Notifications", "ltr", []string{"fr"}},
		{"es-419", "Notificaciones", "ltr", []string{"es"}},
		{"pt-BR", "Notificações", "ltr", []string{"pt"}},
		{"ja", "通知", "ltr", []string{"ja"}},
		{"zh-Hans-CN", "通知", "ltr", []string{"zh"}},
		{"ar-EG", "الإشعارات", "rtl", []string{"ar"}},
	} {
		b.do(chromedp.Navigate(s.page("bob", `<div lang="`+c.lang+`">`+inline+settings+`</div>`)))
		expect(b, "probe.texts('h2')[0]", c.heading)
		expect(b, "probe.all('.panel').map((panel) => getComputedStyle(panel).direction)", []string{c.direction, c.direction})
		expect(b, loadedLanguages, c.loads)
	}
}

func TestTheBrowsersLanguageServesAPageWithNone(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	call(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "test", AcceptLanguage: "nl,es,en"})
	b.do(chromedp.Navigate(s.serve("bare.html", "bob", `<!doctype html><script type="module" src="`+mount+`/belfry.js"></script>`+inline)))
	b.shows("h2", "Notificaciones")
}

func TestEnglishStandsInForALanguageThatDoesNotLoad(t *testing.T) {
	s := newSite(t)
	s.breakAPI("/languages/")
	b := browse(t, s.page("bob", `<belfry-inbox inline lang="ar"></belfry-inbox>`))
	b.says(".blank", "No notifications yet")
}

func TestTheHostsWordsComeFirst(t *testing.T) {
	s := newSite(t)
	s.Follow("task", "1", "bob")
	s.comment("Ada", "1", "Login", "Eins")
	s.comment("Ada", "1", "Login", "Zwei")
	b := browse(t, s.page("bob", `<div lang="de_CH"><belfry-inbox inline
		strings='{"notifications": "Mitteilungen", "updates": {"one": "Eine Änderung", "other": "{count} Änderungen"}}'></belfry-inbox></div>`))
	b.shows("h2", "Mitteilungen")
	b.shows(".title", "Ada hat Login kommentiert")
	b.shows(".fold", "2 Änderungen")
	b.shows("time", "jetzt")
	b.shows("[aria-selected=true]", "Alle")
}

func TestANameCannotReorderItsSentence(t *testing.T) {
	s := newSite(t)
	s.comment("Ada", "1", "\u2069\u202eplan", "", contract.Recipient{UserID: "bob", Reason: "following_parent"})
	b := browse(t, s.page("bob", inline))
	b.click(details)
	expect(b, "probe.leftToRight('.details p', ['follow', 'plan', 'belongs', 'to.'])", []string{"follow", "plan", "belongs", "to."})
}
