//go:build browser

package browsertest

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAListIsGreenOnlyForWhatArrived(t *testing.T) {
	s := newSite(t)
	s.bounces.Store(true)
	s.Follow("task", "1", "bob", "dan", "eve")
	s.Mute("task", "1", "eve")
	s.comment("Ada", "1", "Fix login", "Done")
	s.comment("Ada", "2", "Pricing page", "Anybody?")

	b := browse(t, "about:blank")
	b.operate(s, "events")
	b.shows("td .pill", "Reached nobody", "inbox: 1 not sent, 2 arrived", "email: 1 failed, 1 sent")
	b.shows(".pill.good")

	b.fill("User id", "dan")
	b.click("Search")
	b.shows(".pill.bad", "Failed")
	b.shows(".pill.good", "Unread")
	b.says(".entry", "550 mailbox is full")
	b.inspect("console-events-of-user")

	b.fill("User id", "eve")
	b.click("Search")
	b.says(".entry", "They have muted the source")
	b.shows(".pill.good")
}

func TestTheUserPageSaysWhatTheyGot(t *testing.T) {
	s := newSite(t, func(c *belfry.Config) {
		c.Channels["push"] = belfrytest.Devices(new(belfrytest.Recorder))
		c.Catalog[0].Channels = append(c.Catalog[0].Channels, "push")
	})
	s.SetTime(time.Now().Truncate(time.Hour).Add(time.Minute)) // so that both comments fall into one hour
	s.Register("cleo", "the phone's secret", "Cleo’s phone")
	s.Follow("task", "1", "cleo")
	testhost.Call(s.Host, s.As("cleo"), s.SetNotificationPreferences, contract.SetPreferencesInput{
		Digests: []contract.Digest{{Category: "comments", Frequency: contract.FrequencyHourly}},
	})
	s.comment("Ada", "1", "Fix login", "I can reproduce it.")
	s.comment("Bob", "1", "Fix login", "So can I.")
	s.Log(testhost.Event("1", "Fix login is done"))
	s.Advance(2 * time.Hour)
	s.Drain()
	testhost.Call(s.Host, s.System(), s.ReportNotificationFeedback, contract.FeedbackInput{
		Channel: "email", Address: "cleo@example.com", Kind: contract.FeedbackBounced,
	})

	b := browse(t, "about:blank")
	b.operate(s, "users")
	b.inspect("console-users")
	release := s.stallAPI("/v1/listNotificationEvents")
	b.fill("User id", "cleo")
	b.click("Look up")
	b.says("section", "push · since")
	b.shows(".blank", "Loading…")
	mend := s.breakAPI("/v1/listNotificationEvents")
	release()
	b.says("[role=alert]", "This could not be loaded")
	mend()
	b.click("Try again")

	b.shows(eventLinks, "Fix login is done", "Bob commented on Fix login", "Ada commented on Fix login")
	b.shows(".channel", "inbox", "push Cleo’s phone", "email", "inbox", "email", "inbox", "email")
	b.shows(".digest li, .digest .pill", "Bob commented on Fix login", "Ada commented on Fix login", "Sent")
	b.says(".preferences", "Hourly")
	b.says("section", "Record 1 Following")
	expect(b, "document.body.innerHTML.includes('secret')", false)
	b.inspect("console-user")

	const lift = "Lift: cleo@example.com"
	mend = s.breakAPI("/v1/delete")
	b.click(lift)
	b.click("Lift")
	b.says(".toast .bad", "“Lift” failed")
	mend()
	b.doubleClick(lift, func() { b.shows("dialog h2", "Send to cleo@example.com again?") })
	b.doubleClick("Lift", func() { b.shows("dialog") })
	b.says("section", "None of their addresses has bounced or complained.")
	testhost.Equal(t, s.callsOf("deleteNotificationSuppression"), 2)
}

func TestTheUserPageSaysWhyTheyHeardNothing(t *testing.T) {
	s := newSite(t)
	s.Follow("task", "1", "bob")
	s.Follow("task", "2", "cleo")
	s.comment("Ada", "1", "Fix login", "Done")

	b := browse(t, "about:blank")
	b.operate(s, "events?userId=cleo&sourceType=task&sourceId=1")
	b.says(".entry", "At the time, cleo followed neither this task nor anything that it belongs to")
	b.click("See their preferences and follows")
	b.says(".callout", "cleo does not follow this task")
	b.shows(".timeline .pill", "Not told")
	b.inspect("console-heard-nothing")

	s.records.Deny("cleo", "2")
	b.fill("Source id", "2")
	b.click("Look up")
	b.says(".callout", "The application says that cleo may not read this task")
	b.says(".entry", "No event has task 2 as its source.")

	s.records.Break("2")
	b.do(chromedp.Reload())
	b.says(".callout", "The application did not answer")

	b.fill("User id", "celo")
	b.click("Look up")
	b.says(".callout", "Belfry has nothing stored about this user id.")
}

func TestTheUserPageSaysWhoSetEachPreference(t *testing.T) {
	s := newSite(t)
	s.SetDefaults(contract.SetDefaultsInput{
		TimeZone: "Asia/Tokyo",
		Choices:  []contract.DefaultChoice{{Category: "comments", Channel: "email", Locked: true}, {Category: "comments", Channel: "chat", Enabled: true}},
		Digests:  []contract.Digest{{Category: "comments", Frequency: contract.FrequencyDaily, At: "08:00"}},
	})
	testhost.Call(s.Host, s.As("cleo"), s.SetNotificationPreferences, contract.SetPreferencesInput{
		Choices: []contract.Choice{{Category: "comments", Channel: "inbox"}},
		Digests: []contract.Digest{{Category: "comments", Channel: "chat", Frequency: contract.FrequencyHourly}},
	})
	b := browse(t, "about:blank")
	b.operate(s, "users?userId=cleo")
	b.shows(".preferences dd", "Asia/Tokyo the tenant’s default", "On the catalog’s default",
		"Off their choice", "Off locked by the tenant", "On the tenant’s default", "Hourly", "Daily at 08:00 the tenant’s default",
		"On the catalog’s default", "On required", "On required")
	b.inspect("console-preferences")
}
