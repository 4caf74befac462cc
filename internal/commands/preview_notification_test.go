package commands_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// linkPreviewer previews a message as its link, and fails on one that has none.
type linkPreviewer struct{ channel.Adapter }

func (linkPreviewer) Preview(m channel.Message) (contentType string, body []byte, err error) {
	if m.Items[0].URL == "" {
		return "", nil, errors.New("no link \xff")
	}
	return "text/plain", []byte(m.Items[0].URL), nil
}

func TestPreviewNotification(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, func(c *belfry.Config) { c.Channels["email"] = linkPreviewer{} }, testhost.WithTypes(catalog.EventType{
		Key: "task.closed", Title: "{{.Actor.Name}} closed {{.Data.title}}", Example: map[string]any{"title": "Sample"},
		Translations: map[string]catalog.Text{"de": {Title: "{{.Data.title}} ist erledigt"}},
	}, catalog.EventType{
		Key: "task.due", Title: "Due", Example: map[string]any{"at": "2031-01-07T14:00:00Z", "n": 1}, Expose: []string{"n"},
		ByReason: map[string]catalog.Text{"assigned": {Title: "Yours at {{time .Data.at}}", Actions: []catalog.Action{{Key: "done", Label: "Done", URL: "/done"}}}},
	}))
	preview := func(h *testhost.Host, in contract.PreviewInput) contract.Preview {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.PreviewNotification, in)
	}

	t.Run("renders a payload for the inbox and each channel, and stores nothing", func(t *testing.T) {
		h := shared.For(t)
		testhost.Equal(t, preview(h, contract.PreviewInput{EventType: "task.changed", Payload: []byte(`{"data": {"title": "Hi"}}`)}), contract.Preview{
			Payload: []byte(`{"data":{"title":"Hi"}}`), Title: "Hi", URL: "/tasks/1",
			Channels: []contract.ChannelPreview{
				{Channel: "chat", Body: "This adapter offers no preview."},
				{Channel: "email", ContentType: "text/plain", Body: "https://app.example.com/tasks/1"},
			},
		})
		testhost.Equal(t, append(h.Rows(), h.Sent()...), nil)
	})

	t.Run("falls back on the catalog's example, and then on the latest event", func(t *testing.T) {
		h := shared.For(t)
		h.Log(testhost.Event("1", "older"))
		h.Log(testhost.Event("2", "latest"))
		for _, unset := range []string{"", "null"} {
			testhost.Equal(t, preview(h, contract.PreviewInput{EventType: "task.closed", Payload: []byte(unset)}).Title, "Someone closed Sample")
			testhost.Equal(t, preview(h, contract.PreviewInput{EventType: "task.changed", Payload: []byte(unset)}).URL, "/tasks/2")
		}
	})

	t.Run("previews in the language asked for", func(t *testing.T) {
		testhost.Equal(t, preview(shared.For(t), contract.PreviewInput{EventType: "task.closed", Locale: "de-CH"}).Title, "Sample ist erledigt")
	})

	t.Run("previews for the reason and the time zone asked for", func(t *testing.T) {
		h := shared.For(t)
		testhost.Equal(t, preview(h, contract.PreviewInput{EventType: "task.due"}).Title, "Due")
		got := preview(h, contract.PreviewInput{EventType: "task.due", Reason: "assigned", Locale: "de", TimeZone: "Europe/Berlin"})
		testhost.Equal(t, got.Title+" "+got.Actions[0].URL+" "+string(got.Data), `Yours at 15:00 CET /done {"n":1}`)
		testhost.Refuses(h, h.System(), h.PreviewNotification, contract.PreviewInput{EventType: "task.due", TimeZone: "Mars"}, contract.CodeInvalidField, "timeZone")
	})

	t.Run("answers with the error of a template or an adapter", func(t *testing.T) {
		h := shared.For(t)
		if got := preview(h, contract.PreviewInput{EventType: "task.changed"}); !strings.Contains(got.Error, ".Data.title") || got.Title != "" {
			t.Errorf("with no title to print, the preview is %+v", got)
		}
		testhost.Equal(t, preview(h, contract.PreviewInput{EventType: "task.closed"}).Channels[1], contract.ChannelPreview{Channel: "email", Body: "no link \uFFFD"})
	})

	t.Run("refuses an unknown type, and a payload that could not be logged", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.PreviewNotification, contract.PreviewInput{EventType: "task.unknown"}, contract.CodeNotFound, "eventType")
		in := contract.PreviewInput{EventType: "task.changed", Payload: []byte(`{"data":[]}`)}
		testhost.Refuses(h, h.System(), h.PreviewNotification, in, contract.CodeInvalidPayload, "payload.data")
	})
}
