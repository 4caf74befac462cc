package teams_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/teams"
)

var service = adaptertest.Service{
	OK: adaptertest.Reply{Status: 202},
	New: func(s adaptertest.Setup) (adaptertest.Adapter, error) {
		return teams.New(teams.Config{WebhookURL: s.Lookup, AllowPrivate: s.AllowPrivate})
	},
}

func TestService(t *testing.T) {
	t.Parallel()
	t.Run("guard", service.CheckGuard)
	service.Run(t, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 400, Body: `{"error":{"code":"WorkflowTriggerIsNotEnabled","message":"s3cret"}}`},
		Text:  "HTTP 400 Bad Request (WorkflowTriggerIsNotEnabled)", Permanent: true,
	}, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 404, Body: `{"error":{"code":"s3cret"}}`},
		Text:  "HTTP 404 Not Found", Permanent: true,
	}, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 404, Body: `{"error":{"code":"WorkflowNotFound"}}`},
		Text:  "HTTP 404 Not Found (WorkflowNotFound)", Permanent: true, Gone: true,
	}, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 410}, Text: "HTTP 410 Gone", Permanent: true, Gone: true,
	}, adaptertest.Failure{
		Reply: adaptertest.Reply{Status: 401}, Text: "HTTP 401 Unauthorized", Permanent: true,
	})
}

func TestNewNamesTheBadField(t *testing.T) {
	t.Parallel()
	_, err := teams.New(teams.Config{})
	adaptertest.Contains(t, fmt.Sprint(err), "Config.WebhookURL")
}

type card struct {
	Type string
	Body []struct {
		Type    string
		Inlines []struct {
			Type, Text   string
			SelectAction struct{ URL string }
		}
	}
}

// shown sends m, checks that it is a card of literal text within Teams' size, and returns its lines.
func shown(t *testing.T, m channel.Message) string {
	t.Helper()
	r := service.Send(t, m)
	message := adaptertest.Decode[struct {
		Type        string
		Attachments [1]struct {
			ContentType string
			Content     card
		}
	}](t, r)
	attachment := message.Attachments[0]
	if message.Type != "message" || attachment.ContentType != "application/vnd.microsoft.card.adaptive" ||
		attachment.Content.Type != "AdaptiveCard" || len(r.Body) > 28_000 {
		t.Errorf("sent %d bytes: %.500s", len(r.Body), r.Body)
	}
	lines := make([]string, len(attachment.Content.Body))
	for i, block := range attachment.Content.Body {
		for _, run := range block.Inlines {
			if block.Type != "RichTextBlock" || run.Type != "TextRun" || strings.Contains(run.Text, "{{") {
				t.Errorf("Teams would interpret %+v", block)
			}
			if run.Text == adaptertest.Link && run.SelectAction.URL != run.Text {
				t.Errorf("the link opens %q", run.SelectAction.URL)
			}
			lines[i] += run.Text
		}
	}
	return strings.Join(lines, "\n")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	want := adaptertest.MarkupLine + "\n" + adaptertest.MarkupLine + "\n" + outline.Text(adaptertest.Markup)
	if got := shown(t, adaptertest.Marked()); got != want {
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
