//go:build browser

package browsertest

import (
	"cmp"
	"context"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel/apns"
	"github.com/belfry/belfry/channel/fcm"
	"github.com/belfry/belfry/channel/twilio"
	"github.com/belfry/belfry/channel/webpush"
)

func TestAPreviewSaysWhatIsWrongWithAPayload(t *testing.T) {
	s := newSite(t)
	b := browse(t, "about:blank")
	b.usePhone()
	b.operate(s, "catalog?type=task.commented")
	b.says(".sample", "Fix login")
	for _, c := range [][2]string{
		{`{"data":`, "The payload is not JSON"},
		{`{"guests": 1}`, "This payload could not be logged"},
		{`{}`, "The templates fail on this payload"},
	} {
		b.fill("Payload", c[0])
		b.doubleClick("Render", func() {})
		expect(b, js("probe.textsInView('.callout').map((text) => text.startsWith(%s))", c[1]), []bool{true})
		b.shows(".sample")
	}
	b.inspect("console-bad-payload")

	b.usePhone()
	b.fill("Payload", `{"actor": {"id": "a", "name": "Ada"}, "data": {"title": "Mine", "text": "", "url": "/"}}`)
	release := s.stallAPI("/v1/preview")
	b.click("Render")
	b.showsInView(".slow p", "The server is slow to answer…")
	mend := s.breakAPI("/v1/preview")
	release()
	b.showsInView("#sample [role=alert] p", "This may be out of date: The server answered 503.")
	mend()
	b.click("Try again")
	b.showsInView(".sample b, .callout", "Ada commented on Mine")
}

func noCredentials[T any](context.Context, string) (none T, _ error) { return none, nil }

func TestAPreviewShowsPushesAndTextsAsAPhoneWould(t *testing.T) {
	s := newSite(t, func(c *belfry.Config) {
		var errs [4]error
		c.Channels["android"], errs[0] = fcm.New(fcm.Config{Credentials: noCredentials[fcm.Credentials]})
		c.Channels["ios"], errs[1] = apns.New(apns.Config{Credentials: noCredentials[apns.Credentials]})
		c.Channels["sms"], errs[2] = twilio.New(twilio.Config{Credentials: noCredentials[twilio.Credentials]})
		key, _ := webpush.GenerateKey()
		c.Channels["browser"], errs[3] = webpush.New(webpush.Config{PrivateKey: key, Subject: "mailto:ops@example.com"})
		must(t, cmp.Or(errs[:]...))
	})
	b := browse(t, "about:blank")
	b.operate(s, "catalog?type=task.commented")
	for channel, key := range map[string]string{"android": `"android": {`, "ios": `"aps": {`, "browser": `"tag":`} {
		b.click(channel)
		b.shows("[aria-label=Channel] [aria-pressed=true]", channel)
		b.says("pre", key)
		b.shows(".sample b, .sample p", "Someone commented on Fix login", "It works for me now.")
	}
	b.inspect("console-push")
	b.click("sms")
	b.says(".bubble", "Someone commented on Fix login")
	b.inspect("console-sms")
}
