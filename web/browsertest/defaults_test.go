//go:build browser

package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const defaultsPage = `<belfry-preferences defaults></belfry-preferences>`

func (s *site) requireDefaults(b *tab, want ...contract.DefaultChoice) {
	s.T.Helper()
	expect(b, "probe.inState('saving')", []string{})
	testhost.Equal(s.T, testhost.Call(s.Host, s.Admin(), s.GetNotificationDefaults, contract.GetDefaultsInput{}).Choices, want)
}

func TestAnAdministratorSetsLocksAndResetsDefaults(t *testing.T) {
	s := newSite(t)
	mend := s.breakAPI("/defaults.js")
	b := browse(t, s.page("admin", defaultsPage))
	b.says(".blank", "could not be loaded")
	mend()
	b.shows("h2", "Defaults for everybody")

	release := s.stallAPI("/v1/set")
	b.doubleClick("Comments: Chat", func() {})
	b.doubleClick("Lock Comments: Chat", func() {})
	b.shows(".outcome", "Saving…")
	release()
	s.requireDefaults(b, contract.DefaultChoice{Category: "comments", Channel: "chat", Enabled: true, Locked: true})
	b.choose("When to send Comments", "daily")
	b.fill("Time zone", "Tokyo\r")
	b.shows(".digest bdi", "Tokyo")
	b.shows(".outcome p")
	b.inspect("defaults")

	mend = s.breakAPI("/v1/set")
	b.click("Lock Comments: Chat")
	b.says(".outcome", "Not saved: Comments: Chat")
	expect(b, "probe.control('Lock Comments: Chat').ariaPressed", "true")
	mend()
	b.click("Try again")
	s.requireDefaults(b, contract.DefaultChoice{Category: "comments", Channel: "chat", Enabled: true})

	b.click("Reset Comments: Chat")
	b.click("All notifications: Email")
	b.click("Lock All notifications: Email")
	s.requireDefaults(b, contract.DefaultChoice{Category: "*", Channel: "email", Locked: true})
	b.click("All notifications: Email")
	s.requireDefaults(b, contract.DefaultChoice{Category: "*", Channel: "email", Enabled: true})
}

func TestALockIsNearerToItsOwnSwitchThanToTheOneBelow(t *testing.T) {
	b := browse(t, newSite(t).page("admin", defaultsPage))
	b.do(chromedp.EmulateViewport(240, 1200)) // so that three channels wrap
	_, own := b.middleOf("Comments: Inbox")
	_, lock := b.middleOf("Lock Comments: Inbox")
	_, email := b.middleOf("Comments: Email")
	_, chat := b.middleOf("Comments: Chat")
	if below := max(email, chat); below-lock < lock-own+10 {
		t.Errorf("the lock is at %v, between switches at %v and %v", lock, own, below)
	}
}

func TestAUserSeesWhatIsInheritedOrLockedAndByWhom(t *testing.T) {
	s := newSite(t)
	s.SetDefaults(contract.SetDefaultsInput{
		Choices: []contract.DefaultChoice{{Category: "comments", Channel: "email", Enabled: true, Locked: true}, {Category: "comments", Channel: "chat", Enabled: true}},
		Digests: []contract.Digest{{Category: "comments", Frequency: "daily"}}, TimeZone: "Asia/Tokyo",
	})
	b := browse(t, s.page("bob", settings))
	b.shows(".tag", "Locked by Acme", "Set by Acme", "Required")
	b.shows(".digest bdi", "Tokyo")
	b.says(".note", "Inherited")
	expect(b, "probe.control('Comments: Email').disabled", true)
	expect(b, "performance.getEntriesByType('resource').some(({ name }) => name.includes('defaults.js'))", false)
	b.click("Comments: Inbox")
	b.says(".note", "Reset")
	b.shows(".outcome p")
	b.inspect("inherited")

	x, y := b.middleOf("When to send Comments")
	b.click("Comments: Chat")
	b.middleOf("Reset Comments: Chat")
	if x2, y2 := b.middleOf("When to send Comments"); x2 != x || y2 != y {
		t.Error("the page has moved")
	}
	mend := s.breakAPI("/v1/set")
	b.click("Reset Comments: Chat")
	b.says(".outcome", "Not saved: Comments: Chat")
	expect(b, "probe.control('Comments: Chat').checked", false)
	expect(b, "probe.focused()", "Comments: Chat")
	mend()
	b.click("Try again")
	expect(b, "probe.control('Comments: Chat').checked", true)
	b.says(".note", "Inherited")

	// A lock that the page has not heard of yet.
	s.SetDefaults(contract.SetDefaultsInput{Choices: []contract.DefaultChoice{{Category: "comments", Channel: "chat", Enabled: true, Locked: true}}})
	b.run("probe.control('Comments: Chat').click()")
	expect(b, "[probe.control('Comments: Chat').disabled, probe.control('Comments: Chat').checked]", []bool{true, true})
}

func TestTheUnsubscribePageIsTheTenantsOwn(t *testing.T) {
	s := newSite(t)
	link := token.Signer{Secrets: [][]byte{testhost.Config().Secret}}.Link(s.server.URL+mount, "", "bob", "", "email", []string{"comments"})
	b := browse(t, link)
	b.shows("header", "Acme")
	b.inspect("unsubscribe")
	s.SetDefaults(contract.SetDefaultsInput{Choices: []contract.DefaultChoice{{Category: "comments", Channel: "email", Enabled: true, Locked: true}}})
	b.click("Unsubscribe")
	b.says("p", "An administrator of Acme has turned this on")
	b.inspect("unsubscribe-locked")
}
