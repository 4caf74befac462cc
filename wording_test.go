package belfry_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// TestEachReaderGetsTheirOwnWords follows one event to the inbox and an adapter, and through an erasure.
func TestEachReaderGetsTheirOwnWords(t *testing.T) {
	t.Parallel()
	pool, config := testdb.Pool(t, testdb.New(t).URL), testhost.Config()
	config.AppURL, config.Channels = "https://example.com/tracker/", map[string]channel.Adapter{"email": nil}
	config.Directory = directoryOfLocales(map[string]string{"bob": "de", "cy": "ja"})
	config.Catalog = catalog.Catalog{{Key: "tasks", Channels: []string{"inbox", "email"}, Events: []catalog.EventType{{
		Key: "task.assigned", Title: "{{.Actor.Name}} assigned it, due {{datetime .Data.due}}", URL: "/tasks/{{.SourceID}}",
		Body: "{{markdown .Data.note}}", Markdown: true, Expose: []string{"by", "id"},
		ByReason: map[string]catalog.Text{"assigned": {
			Title:   "{{.Actor.Name}} assigned you, due {{time .Data.due}}",
			Actions: []catalog.Action{{Key: "accept", Label: "Tell {{.Actor.Name}}", URL: "/tasks/{{.SourceID}}/accept"}},
		}},
	}}}}
	h := belfrytest.New(t, pool, config)
	h.Follow("cy", "task", "1")
	h.SetTimeZone("bob", "Europe/Berlin")
	h.SetTimeZone("cy", "Asia/Tokyo")
	operator := h.As("", contract.ScopeIngest, contract.ScopeOperate)
	log := func(due string) string {
		result, err := h.Module.LogNotificationEvent(operator, pool, contract.Envelope{EventType: "task.assigned", SourceType: "task", SourceID: "1", Payload: []byte(
			`{"actor":{"id":"ada","name":"Lovelace"},"recipients":[{"userId":"bob","reason":"assigned"}],` +
				`"data":{"due":"` + due + `","note":"Ask **Lovelace**","by":"Lovelace","id":9007199254740993,"salary":1}}`)})
		testhost.Equal(t, err, nil)
		return result.Event.ID
	}
	log("2031-01-07T14:00:00Z")
	h.RequireInbox("bob", "Lovelace assigned you, due 3:00 PM CET")
	h.RequireInbox("cy", "Lovelace assigned it, due Jan 7, 2031, 11:00 PM JST")
	h.Locale("de").RequireInbox("bob", "Lovelace assigned you, due 15:00 CET")
	h.RequireSent("cy", []string{"Lovelace assigned it, due 2031/01/07 23:00 JST"})

	sent, accept := h.Sent("bob")[0].Items[0], "https://example.com/tracker/tasks/1/accept"
	testhost.Equal(t, []string{sent.Title, sent.Body, sent.HTML, sent.URL, sent.Actor.Name},
		[]string{"Lovelace assigned you, due 15:00 CET", "Ask Lovelace", "<p>Ask <strong>Lovelace</strong></p>", "https://example.com/tracker/tasks/1", "Lovelace"})
	testhost.Equal(t, sent.Actions, []channel.Action{{Key: "accept", Label: "Tell Lovelace", URL: accept}})
	testhost.Equal(t, sent.Data, map[string]any{"by": "Lovelace", "id": json.Number("9007199254740993")})
	testhost.Equal(t, len(h.Inbox("cy")[0].Actions), 0)

	bad := log("soon")
	h.Drain()
	trace, err := h.Module.GetNotificationEvent(operator, pool, contract.GetEventInput{ID: bad})
	testhost.Equal(t, fmt.Sprint(trace.Event.Status, " ", trace.Event.ErrorCode, " ", err), "FAILED INVALID_TIME <nil>")

	_, err = h.Module.EraseNotificationUser(h.As("", contract.ScopeOperate), pool, contract.EraseUserInput{UserID: "ada"})
	testhost.Equal(t, err, nil)
	item := h.Inbox("bob")[0]
	testhost.Equal(t, fmt.Sprint(item.Title, item.Actions, item.Body, string(item.Data)),
		`erased-user assigned you, due 3:00 PM CET[{accept Tell erased-user `+accept+`}]Ask erased-user{"by":"erased-user","id":9007199254740993}`)

	link := strings.TrimPrefix(h.Sent("bob")[0].UnsubscribeURL, "https://app.example.com/notifications")
	for languages, want := range map[string]string{
		"pl": `lang="en" dir="ltr"`, "pl, de;q=0.5": "per email benachrichtigt", "fr": "Se désabonner", "es": "Darse de baja", "pt-BR": "Deixar de receber",
		"ja": "配信を停止", "zh-CN": "退订", "zh-TW": "取消訂閱", "ar": `lang="ar" dir="rtl"`,
	} {
		page, request := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
		request.Header.Set("Accept-Language", languages)
		if h.Module.Handler().ServeHTTP(page, request); page.Code != http.StatusOK || !strings.Contains(page.Body.String(), want) {
			t.Errorf("the unsubscribe page for %q has no %q:\n%s", languages, want, page.Body)
		}
	}
}

func directoryOfLocales(locales map[string]string) belfry.Directory {
	return func(_ context.Context, userIDs []string) (map[string]channel.Contact, error) {
		found := make(map[string]channel.Contact)
		for _, id := range userIDs {
			found[id] = channel.Contact{Locale: locales[id], Addresses: map[string]string{"email": id + "@example.com"}}
		}
		return found, nil
	}
}
