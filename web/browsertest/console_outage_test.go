//go:build browser

package browsertest

import (
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

func TestTheOverviewDuringAndAfterAnOutage(t *testing.T) {
	var relay *testmail.Server
	s := newSite(t, func(c *belfry.Config) {
		relay = testmail.Start(t, testmail.Options{})
		adapter, err := email.New(email.Config{Addr: relay.Addr, Security: email.NoTLS, From: "notify@example.com"})
		must(t, err)
		t.Cleanup(func() { _ = adapter.Close() })
		c.Channels["email"] = adapter
	})
	relay.Refuse(t, testmail.Refusals{Sender: 421})
	s.Follow("task", "1", testhost.Numbered("user", 30)...)
	s.comment("Ada", "1", "Fix login", "Done")
	s.Advance(2 * time.Hour)
	s.Drain()

	b := browse(t, "about:blank")
	b.operate(s, "overview?minutes=60")
	b.shows(".problem.bad h2", "email is failing, and is held")
	expect(b, `/^Since .+, for 2(\.\d)? h\. 30 messages waiting$/.test(probe.texts('.problem p')[0])`, true)
	b.says(".problem code", "421")
	b.shows(".callout.good")
	b.inspect("console-outage")

	b.click("30 messages waiting")
	b.shows("td .pill:not(.good)", "email: 30 waiting")
	b.run("history.back()")

	const retry = "Retry now: email"
	mend := s.breakAPI("/v1/retry")
	b.click(retry)
	b.says(".toast .bad", "“Retry now” failed: The server answered 503.")
	mend()

	release := s.stallAPI("/v1/retry")
	b.doubleClick(retry, func() { b.shows(".toast p", "Working…") })
	b.shows(".slow p", "The server is slow to answer…")
	release()
	b.shows(".toast p, .slow p", "Trying email now…")
	testhost.Equal(t, s.callsOf("retryNotificationChannel"), 2)
	s.Drain()
	b.says(".toast .bad", "email failed again")

	relay.Refuse(t, testmail.Refusals{})
	b.click(retry)
	b.shows(".toast p", "Trying email now…")
	s.Drain()
	b.shows(".toast p", "email is no longer failing.")
	b.shows(".problem, .callout.good", "Nothing is failing or late.")
	// The event is two hours old, and its mail counts by when it was sent.
	b.shows(".chart .figure", "0 in the last hour", "30 in the last hour", "0 + 0 in the last hour")
	testhost.Equal(t, len(relay.Wait(t, 30)), 30)
	b.inspect("console-recovered")

	b.click("30 Messages sent")
	b.shows("td .pill.good", "inbox: 30 arrived", "email: 30 sent")
}

func TestOldFiguresDoNotSayThatAllIsWell(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	b.operate(s, "")
	b.shows(".callout", "Nothing is failing or late.")
	mend := s.breakAPI("/v1/getNotificationStats")
	b.shows(".callout p", "This may be out of date: The server answered 503.")
	mend()
	b.shows(".callout", "Nothing is failing or late.")

	b.run("document.cookie = 'user=expired; path=/'")
	b.shows("h1", "You are not signed in")
}
