//go:build browser

package browsertest

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/kb"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func (s *site) awaitPreferences(what string, holds func(contract.Preferences) bool) {
	s.T.Helper()
	s.Eventually(what, func() bool {
		return holds(testhost.Call(s.Host, s.As("bob"), s.GetNotificationPreferences, contract.GetPreferencesInput{}))
	})
}

const switchedOn = "probe.all('.cells :checked').map(probe.nameOf).filter((name) => name.endsWith('Email'))"

func TestPreferencesAreSaved(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", "<belfry-preferences></belfry-preferences>"))
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Europe/Zurich"})

	b.choose("When to send Comments", "weekly")
	b.choose("Day of the digest of Comments", "friday")
	b.choose("Time of the digest of Comments", "07:30")
	s.awaitPreferences("the digest is set, in the browser's zone", func(p contract.Preferences) bool {
		return p.TimeZone == "Europe/Zurich" &&
			p.Categories[1].Digest == contract.Digest{Category: "comments", Frequency: "weekly", At: "07:30", Weekday: "friday"}
	})

	b.click("Quiet hours")
	b.choose("From", "07:00")
	b.says(".outcome", "must end at another time")
	expect(b, "probe.control('From').value", "22:00")
	b.choose("From", "21:00")
	b.choose("To", "06:00")
	b.click("For an hour")
	s.awaitPreferences("quiet hours and the pause are set", func(p contract.Preferences) bool {
		return p.PausedUntil != "" && *p.QuietHours == contract.QuietHours{From: "21:00", To: "06:00"}
	})
	b.click("Resume")
	s.awaitPreferences("the pause has ended", func(p contract.Preferences) bool { return p.PausedUntil == "" })

	b.click("Comments: Email")
	expect(b, switchedOn, []string{"All notifications: Email", "Security: Email"})
	b.press(" ", "Comments: Email")
	expect(b, switchedOn, []string{"All notifications: Email", "Comments: Email", "Security: Email"})
	b.click("All notifications: Email")
	expect(b, switchedOn, []string{"Security: Email"})
	expect(b, "probe.control('Security: Email').disabled", true)
}

func TestARefusedPreferenceGoesBack(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", bell))
	b.ring()
	b.click("Preferences")
	s.breakAPI("/v1/set")
	b.click("Comments: Email")
	b.says(".outcome", "That did not work")
	expect(b, "probe.control('Comments: Email').checked", true)
}

func TestFollowAndMute(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", `<belfry-follow source-type="task" source-id="42"></belfry-follow><belfry-preferences></belfry-preferences>`))
	stored := func(want contract.SubscriptionState) {
		t.Helper()
		in := contract.OwnSubscriptionInput{SourceType: "task", SourceID: "42"}
		if got := testhost.Call(s.Host, s.As("bob"), s.GetNotificationSubscription, in); got != want {
			t.Fatalf("the subscription is %+v, want %+v", got, want)
		}
	}
	b.says("section", "You do not follow anything yet.")
	b.click("Follow")
	b.shows("li.setting", "Task 42 Following Mute")
	stored(contract.SubscriptionState{Subscribed: true})
	b.press(kb.Tab, "Mute")
	b.press(kb.Enter, "Muted")
	stored(contract.SubscriptionState{Subscribed: true, Muted: true})
	b.shows("li.setting", "Task 42 Following Muted")

	b.run("probe.all('li.setting button')[0].click()")
	b.shows("[aria-pressed=true]", "Muted", "Muted")
	stored(contract.SubscriptionState{Muted: true})

	s.breakAPI("/v1/create")
	b.click("Follow")
	b.shows(".failure", "That did not work. Please try again.")
}

func TestASuppressedAddressIsSaid(t *testing.T) {
	s := newSite(t)
	h := s.Host
	testhost.Call(h, h.System(), h.ReportNotificationFeedback, contract.FeedbackInput{Channel: "email", Address: "bob@example.com", Kind: contract.FeedbackBounced})
	b := browse(t, s.page("bob", "<belfry-preferences></belfry-preferences>"))
	b.says(".suppressed", "Email cannot reach you")
	b.click("Comments: Email")
	b.says(".outcome", "Saved")
	b.says(".suppressed", "Email cannot reach you")
}
