//go:build browser

package browsertest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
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

// browseFrom opens the settings page in a browser whose clock is in a zone.
func (s *site) browseFrom(t *testing.T, zone string) *tab {
	t.Helper()
	b := browse(t, "about:blank")
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	b.do(chromedp.Navigate(s.page("bob", settings)))
	return b
}

func TestPreferencesAreSaved(t *testing.T) {
	s := newSite(t)
	b := s.browseFrom(t, "Europe/Zurich")
	b.choose("When to send Comments", "weekly")
	b.choose("Day of the digest of Comments", "friday")
	b.choose("Time of the digest of Comments", "07:30")
	s.awaitPreferences("the digest is set, and the zone is not", func(p contract.Preferences) bool {
		return p.TimeZone == "" &&
			p.Categories[1].Digest == contract.Digest{Category: "comments", Frequency: "weekly", At: "07:30", Weekday: "friday"}
	})

	b.shows(".digest bdi", "UTC")
	b.click("Use this device’s: Zurich")
	b.shows(".digest bdi", "Zurich")

	b.click("Quiet hours")
	b.choose("From", "07:00")
	b.says(".outcome", "must end at another time")
	expect(b, "probe.control('From').value", "22:00")
	b.choose("From", "21:00")
	b.choose("To", "06:00")
	b.click("For an hour")
	s.awaitPreferences("quiet hours and the pause are set", func(p contract.Preferences) bool {
		return p.PausedUntil != "" && p.TimeZone == "Europe/Zurich" && *p.QuietHours == contract.QuietHours{From: "21:00", To: "06:00"}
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

func TestAFailedSaveIsNotHiddenByTheNext(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", bell))
	b.ring()
	b.click("Preferences")
	mend := s.breakAPI("/v1/set")
	b.click("Comments: Email")
	b.says(".outcome", "Not saved: Comments: Email")
	expect(b, "probe.control('Comments: Email').checked", true)

	mend()
	b.click("Comments: Chat")
	expect(b, "probe.inState('saving')", []string{})
	expect(b, "probe.control('Comments: Chat').checked", true)
	expect(b, "probe.inState('failed')", []string{"Comments: Email"})
	b.click("Back to notifications")
	b.click("Preferences")
	b.says(".outcome", "Not saved: Comments: Email")

	b.click("Try again")
	b.shows(".outcome", "Saved")
	expect(b, "probe.control('Comments: Email').checked", false)
}

func TestChangesOnASlowLinkOutliveThePage(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", settings))
	release := s.stallAPI("/v1/set")
	switches := []string{"Comments: Inbox", "Comments: Chat", "Comments: Email"}
	for _, name := range switches {
		b.doubleClick(name, func() {})
	}
	b.choose("When to send Comments", "hourly")
	expect(b, "probe.inState('saving').toSorted()", []string{"Comments: Chat", "Comments: Email", "Comments: Inbox", "When to send Comments"})
	b.shows(".outcome", "Saving…")
	b.choose("When to send Comments", "daily") // waits for the one before, until the page is left
	b.do(chromedp.Navigate(s.page("bob", "")))
	s.Eventually("every change has left", func() bool { return s.callsOf("setNotificationPreferences") == 5 })
	release()
	s.awaitPreferences("the three switches are stored", func(p contract.Preferences) bool {
		return !slices.ContainsFunc(p.Categories[1].Channels, func(c contract.ChannelPreference) bool { return c.Enabled != (c.Channel == "chat") })
	})
}

func TestTheLastOfSeveralChangesToOneSettingStays(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", settings))
	release := s.stallAPI("/v1/set")
	b.choose("When to send Comments", "hourly")
	b.choose("When to send Comments", "weekly")
	b.choose("Day of the digest of Comments", "friday")
	release()
	b.shows(".outcome", "Saved")
	testhost.Equal(t, s.callsOf("setNotificationPreferences"), 2)
	s.awaitPreferences("the digest is the last one chosen", func(p contract.Preferences) bool {
		return p.Categories[1].Digest.Frequency == "weekly" && p.Categories[1].Digest.Weekday == "friday"
	})
}

func TestKeysSaveOnlyWhatIsChosen(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", settings))
	b.click("Quiet hours")
	expect(b, "(probe.control('From').focus(), true)", true)
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown))
	b.shows(".outcome", "Press Enter to save")
	b.press(kb.Escape, "From")
	expect(b, "probe.control('From').value", "22:00")
	b.press(kb.ArrowUp+kb.ArrowUp+kb.ArrowUp, "From")
	// chromedp's Enter would also send its character, which a prevented key does not.
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Enter"})
	b.shows(".outcome", "Saved")
	b.press(kb.Tab, "To")
	b.press(kb.ArrowUp+kb.ArrowUp+kb.Tab, "For an hour")
	s.awaitPreferences("both ends are set", func(p contract.Preferences) bool {
		return *p.QuietHours == contract.QuietHours{From: "20:30", To: "06:00"}
	})

	b.fill("Time zone", "Atlantis")
	b.says(".matches", "No time zone matches")
	b.press(kb.Tab, "Quiet hours")
	expect(b, "probe.control('Time zone').value", "UTC")
	for typed, zone := range map[string]string{"Tokyo": "Asia/Tokyo", "kyiv": "Europe/Kyiv", "Calcutta": "Asia/Kolkata", "São P": "America/Sao_Paulo"} {
		b.fill("Time zone", typed+kb.Enter)
		s.awaitPreferences("the zone is "+zone, func(p contract.Preferences) bool { return p.TimeZone == zone })
	}
	testhost.Equal(t, s.callsOf("setNotificationPreferences"), 7) // the switch, two ends and four zones
}

func TestAPauseEndsInTheChosenZone(t *testing.T) {
	s := newSite(t)
	testhost.Call(s.Host, s.As("bob"), s.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Asia/Tokyo"})
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	s.Check(err)
	b := s.browseFrom(t, "America/Los_Angeles")
	before := time.Now()
	b.click("Until tomorrow")
	b.says(".pause", "9:00 AM")
	s.awaitPreferences("the pause ends at nine on Tokyo's next day", func(p contract.Preferences) bool {
		return slices.ContainsFunc([]time.Time{before, time.Now()}, func(now time.Time) bool {
			year, month, day := now.In(tokyo).Date()
			return p.PausedUntil == time.Date(year, month, day+1, 9, 0, 0, 0, tokyo).UTC().Format(time.RFC3339)
		})
	})

	b.doubleClick("Resume", func() { expect(b, "probe.inState('saving')", []string{}) })
	b.says(".pause", "Not paused")
	s.awaitPreferences("the pause has ended", func(p contract.Preferences) bool { return p.PausedUntil == "" })
}

func TestTwoTabsKeepEachOthersQuietHours(t *testing.T) {
	s := newSite(t)
	url := s.page("bob", settings)
	first := browse(t, url)
	second := first.open(url)
	const hours = "['From', 'To'].map((name) => probe.control(name)?.value ?? '')"
	first.click("Quiet hours")
	expect(second, hours, []string{"22:00", "07:00"})

	release := s.stallAPI("/v1/set")
	first.choose("From", "20:00")
	second.choose("To", "05:00")
	release()
	expect(first, hours, []string{"20:00", "05:00"})
	expect(second, hours, []string{"20:00", "05:00"})

	first.click("Quiet hours")
	expect(second, hours, []string{"", ""})
	second.click("Quiet hours")
	expect(first, hours, []string{"20:00", "05:00"})

	// Another device, which no message between tabs tells of.
	testhost.Call(s.Host, s.As("bob"), s.SetNotificationPreferences, contract.SetPreferencesInput{QuietHours: &contract.QuietHours{To: "08:00"}})
	first.run("dispatchEvent(new Event('focus'))")
	expect(first, hours, []string{"20:00", "08:00"})
}

func TestFollowAndMute(t *testing.T) {
	s := newSite(t)
	b := browse(t, s.page("bob", `<belfry-follow source-type="task" source-id="42"></belfry-follow><belfry-preferences></belfry-preferences>`))
	stored := func(want contract.SubscriptionState) {
		t.Helper()
		in := contract.OwnSubscriptionInput{SourceType: "task", SourceID: "42"}
		s.Eventually(fmt.Sprintf("the subscription is %+v", want), func() bool {
			return testhost.Call(s.Host, s.As("bob"), s.GetNotificationSubscription, in) == want
		})
	}
	b.says("section", "You do not follow anything yet.")
	b.doubleClick("Follow", func() { b.shows("li.setting", "Record 42 Following Mute") })
	expect(b, "probe.control('Record 42').pathname", "/records/42")
	stored(contract.SubscriptionState{Subscribed: true})
	b.press(kb.Tab, "Mute")
	b.press(kb.Enter, "Muted")
	stored(contract.SubscriptionState{Subscribed: true, Muted: true})
	b.shows("[aria-pressed=true]", "Muted", "Muted")

	b.run("probe.all('li.setting button')[0].click()")
	b.shows("[aria-pressed=true]", "Following", "Following")
	stored(contract.SubscriptionState{Subscribed: true})

	b.click("Following")
	b.shows("li.setting", "Record 42 Follow Mute") // it keeps its line
	stored(contract.SubscriptionState{})

	s.breakAPI("/v1/create")
	b.click("Follow")
	b.shows(".failure", "That did not work. Please try again.")
	b.shows("[aria-pressed=true]")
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
