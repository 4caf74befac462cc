package discord_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/discord"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/internal/outline"
)

var service = adaptertest.Service{
	OK: adaptertest.Reply{Body: `{"id":"1","channel_id":"2"}`},
	New: func(s adaptertest.Setup) (adaptertest.Adapter, error) {
		return discord.New(discord.Config{WebhookURL: s.Lookup, AllowPrivate: s.AllowPrivate})
	},
}

func TestService(t *testing.T) {
	t.Parallel()
	t.Run("guard", service.CheckGuard)
	service.Run(t, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 404, Body: `{"message":"Unknown Webhook","code":10015}`},
		Text:  "HTTP 404 Not Found (code 10015)", Permanent: true, Gone: true,
	}, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 401, Body: `{"message":"Invalid Webhook Token","code":50027}`},
		Text:  "HTTP 401 Unauthorized (code 50027)", Permanent: true,
	}, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 429, Body: `{"message":"You are being rate limited.","retry_after":1.5,"global":false}`},
		Text:  "HTTP 429 Too Many Requests", Wait: 1500 * time.Millisecond,
	})
}

func TestNewNamesTheBadField(t *testing.T) {
	t.Parallel()
	_, err := discord.New(discord.Config{})
	adaptertest.Contains(t, fmt.Sprint(err), "Config.WebhookURL")
}

// shown sends m, checks it against Discord's rules, and returns its content.
func shown(t *testing.T, m channel.Message) string {
	t.Helper()
	r := service.Send(t, m)
	if r.URL.RawQuery != "thread_id=7&wait=true" || !strings.HasPrefix(r.UserAgent(), "DiscordBot (") {
		t.Errorf("sent to %s by %s", r.URL, r.UserAgent())
	}
	adaptertest.Contains(t, string(r.Body), `"allowed_mentions":{"parse":[]}`)
	content := adaptertest.Decode[struct{ Content string }](t, r).Content
	if n := outline.Length(content); n > 2000 {
		t.Errorf("%d characters", n)
	}
	return content
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	m := adaptertest.Marked()
	m.Items[0].SourceName, m.Items[0].Body = "", "# a\r\n - b\n12. c-d.\n> ||e|| ~~f~~ `g` _h_ \\"
	want := `**a Bcc\: b &amp; \<!channel\> \@everyone \<b\>\*c\*\</b\> \[d\](https\://e.example) {{DATE(x)}} =?utf-8?q?f?=**
\# a
 \- b
12\. c-d.
\> \|\|e\|\| \~\~f\~\~ ` + "\\`g\\`" + ` \_h\_ \\`
	if got := shown(t, m); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestDigest(t *testing.T) {
	t.Parallel()
	adaptertest.Contains(t, shown(t, adaptertest.Digest(3, 2)), "Task 0", "Comment 0", "Comment 2", "Task 1", "Comment 1")
	got := shown(t, adaptertest.Digest(2000, 2000))
	adaptertest.Contains(t, got, "Comment 1999", fmt.Sprint("… +", 2000-strings.Count(got, "Comment")))
}

func TestOversized(t *testing.T) {
	t.Parallel()
	for name, m := range adaptertest.Oversized() {
		t.Run(name, func(t *testing.T) { adaptertest.EndsWithLink(t, shown(t, m)) })
	}
}
