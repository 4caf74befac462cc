package slack_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/slack"
)

var service = adaptertest.Service{
	OK: adaptertest.Reply{Body: `{"ok":true,"channel":"C024BE91L","ts":"1503435956.000247"}`},
	New: func(s adaptertest.Setup) (adaptertest.Adapter, error) {
		return slack.New(slack.Config{BaseURL: s.URL + "/api/", Token: s.Lookup})
	},
}

func TestService(t *testing.T) {
	t.Parallel()
	refusal := func(code string, permanent bool) adaptertest.Failure {
		reply := adaptertest.Reply{Body: `{"ok":false,"error":"` + code + `"}`}
		return adaptertest.Failure{Reply: reply, Text: "chat.postMessage: " + code, Permanent: permanent}
	}
	failures := []adaptertest.Failure{
		refusal("internal_error", false), refusal("invalid_auth", false), refusal("ratelimited", false),
		{Reply: adaptertest.Reply{Body: "<html>"}, Text: "chat.postMessage: the reply was not understood"},
	}
	for code := range strings.FieldsSeq(`not_in_channel token_revoked account_inactive missing_scope restricted_action invalid_blocks msg_blocks_too_long`) {
		failures = append(failures, refusal(code, true))
	}
	for _, code := range []string{"channel_not_found", "is_archived"} {
		failure := refusal(code, true)
		failure.Gone = true
		failures = append(failures, failure)
	}
	// This one is about Config.BaseURL, not the conversation.
	failures = append(failures, adaptertest.Failure{Reply: adaptertest.Reply{Status: 404}, Text: "HTTP 404 Not Found"})
	service.Run(t, failures...)
}

func TestNewNamesTheBadField(t *testing.T) {
	t.Parallel()
	_, err := slack.New(slack.Config{})
	adaptertest.Contains(t, fmt.Sprint(err), "Config.Token")
	_, err = slack.New(slack.Config{BaseURL: "slack.com", Token: func(context.Context, string, string) (string, error) { return "", nil }})
	adaptertest.Contains(t, fmt.Sprint(err), "Config.BaseURL")
}

type text struct{ Type, Text string }

// shown sends m, checks it against Slack's limits, and returns a line for each text.
func shown(t *testing.T, m channel.Message) string {
	t.Helper()
	r := service.Send(t, m)
	body := adaptertest.Decode[struct {
		Channel, Text string
		Mrkdwn        any
		Blocks        []struct {
			Type     string
			Text     *text
			Elements []text
		}
	}](t, r)
	if r.URL.Path != "/api/chat.postMessage" || body.Channel != m.Address || body.Mrkdwn != false {
		t.Errorf("sent to %s: %s", r.URL, r.Body)
	}
	adaptertest.Contains(t, r.Header.Get("Authorization"), "Bearer ", adaptertest.Secret)
	if len(body.Blocks) > 50 || outline.Length(body.Text) > 4000 {
		t.Errorf("%d blocks, and %d characters of text", len(body.Blocks), outline.Length(body.Text))
	}
	lines := []string{body.Text}
	for _, block := range body.Blocks {
		if block.Text != nil {
			block.Elements = []text{*block.Text}
		}
		for _, text := range block.Elements {
			if n := outline.Length(text.Text); n == 0 || n > 3000 || (block.Type == "header" && n > 150) {
				t.Errorf("a %s of %d characters", block.Type, n)
			}
			lines = append(lines, text.Type+": "+text.Text)
		}
	}
	return strings.Join(lines, "\n")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	got := shown(t, adaptertest.Marked())
	if strings.ContainsAny(got, "<>\r") || strings.Contains(got, "mrkdwn") || strings.Contains(got, "javascript") {
		t.Errorf("markup or a link got through:\n%s", got)
	}
	decoded := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(got)
	adaptertest.Contains(t, decoded, adaptertest.MarkupLine, adaptertest.MarkupLine, adaptertest.MarkupLine, outline.Text(adaptertest.Markup))
}

func TestDigest(t *testing.T) {
	t.Parallel()
	adaptertest.Contains(t, shown(t, adaptertest.Digest(3, 2)), "Comment 2 (+2)", "Task 0", "Comment 0", "Comment 2", "Task 1", "Comment 1")
	adaptertest.Contains(t, shown(t, adaptertest.Digest(2000, 2000)), "Comment 1984", "Comment 1999", "… +1984")
}

func TestOversized(t *testing.T) {
	t.Parallel()
	for name, m := range adaptertest.Oversized() {
		t.Run(name, func(t *testing.T) { adaptertest.EndsWithLink(t, shown(t, m)) })
	}
}
