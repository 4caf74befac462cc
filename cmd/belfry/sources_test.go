package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

const sourcesFile = `
listen: 127.0.0.1:0
auth: {algorithm: HS256}
multiTenant: true
sources:
  invoice: {readers: APP/readers, describe: APP/describe}
  role: {members: APP/members}
  news: {readers: everyone}
catalog: [{key: all, events: [{key: changed, title: "Changed {{.SourceID}}"}]}]`

// billing is a server with an application behind it. The admins are Ada and Eve, and on a second
// page Bob. In the tenant acme all but Eve may read every invoice, and in another tenant nobody may.
type billing struct {
	served
	sh *shell
	// fault, if set, takes the place of one callback.
	fault atomic.Pointer[fault]
}

type fault struct {
	path   string
	answer http.HandlerFunc
}

func serveBilling(t *testing.T) *billing {
	t.Helper()
	b := &billing{sh: migrated(t)}
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verifier, _ := standardwebhooks.NewWebhook(callbackSecret)
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		if f := b.fault.Load(); f != nil && f.path == r.URL.Path {
			f.answer(w, r)
			return
		}
		var question struct {
			Type, TenantID, SourceType string
			Pairs                      []map[string]string
		}
		_ = json.Unmarshal(body, &question)
		switch strings.Replace(string(body), `"tenantId":"`+question.TenantID+`",`, "", 1) {
		case `{"type":"members","sourceType":"role","sourceId":"admin","cursor":""}`:
			fmt.Fprint(w, `{"userIds": ["ada", "eve"], "next": "2"}`)
		case `{"type":"members","sourceType":"role","sourceId":"admin","cursor":"2"}`:
			fmt.Fprint(w, `{"userIds": ["bob"]}`)
		case `{"type":"describe","sourceType":"invoice","sourceIds":["7"]}`:
			fmt.Fprint(w, `{"records": [{"id": "7", "name": "Paper", "url": "https://app.example.com/invoices/7"}]}`)
		default:
			if question.Type != "readers" || question.SourceType != "invoice" || r.URL.Path != "/readers" {
				t.Errorf("%s was asked %s", r.URL.Path, body)
			}
			_ = json.NewEncoder(w).Encode(map[string]any{"allowed": slices.DeleteFunc(question.Pairs, func(pair map[string]string) bool {
				return pair["userId"] == "eve" || question.TenantID != "acme"
			})})
		}
	}))
	t.Cleanup(app.Close)
	b.sh.configure(strings.ReplaceAll(sourcesFile, "APP", app.URL))
	b.sh.env["BELFRY_CALLBACK_SECRET"] = callbackSecret
	b.served = b.sh.serve()
	return b
}

func (b *billing) tellAdmins(tenant, sourceType, sourceID string) (id string) {
	b.t.Helper()
	return decode[contract.LogResult](b.t, b.call(b.sh.ok("token", "backend", "-s", "ingest", "-t", tenant), "logNotificationEvent", fmt.Sprintf(
		`{"eventType": "changed", "sourceType": %q, "sourceId": %q, "payload": {"groups": [{"sourceType": "role", "sourceId": "admin"}]}}`,
		sourceType, sourceID), http.StatusOK)).Event.ID
}

// explains waits until the event's explanation has the first of parts, and then wants them all.
func (b *billing) explains(tenant, id string, parts ...string) {
	b.t.Helper()
	var text string
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(text, parts[0]) && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text = strings.Join(strings.Fields(b.sh.ok("events", "explain", id, "-t", tenant)), " ")
	}
	contains(b.t, text, parts...)
}

func (b *billing) asBob(command, input string) string {
	b.t.Helper()
	return b.call(b.sh.ok("token", "bob", "-t", "acme"), command, input, http.StatusOK)
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func TestServeAsksBySourceType(t *testing.T) {
	t.Parallel()
	b := serveBilling(t)
	b.explains("acme", b.tellAdmins("acme", "invoice", "7"), "DISPATCHED", "eve direct inbox NO_ACCESS")
	b.explains("globex", b.tellAdmins("globex", "invoice", "7"), "DISPATCHED", "bob direct inbox NO_ACCESS")
	b.explains("acme", b.tellAdmins("acme", "task", "1"), "READERS_NOT_FOUND", `"task"`)
	contains(t, b.asBob("listNotifications", ""), "Changed 7")
	b.asBob("createNotificationSubscription", `{"userId": "bob", "sourceType": "invoice", "sourceId": "7"}`)
	contains(t, b.asBob("listNotificationSubscriptions", ""), `"name":"Paper"`, `"url":"https://app.example.com/invoices/7"`)

	for command, want := range map[string]string{"listNotifications": "Changed 7", "listNotificationGroups": "Changed 7", "listNotificationSubscriptions": "Paper"} {
		contains(t, b.sh.ok("call", command, "-u", "bob", "-t", "acme"), want)
	}
	contains(t, b.sh.ok("call", "exportNotificationUser", `{"userId": "bob"}`, "-t", "acme"), "Changed 7")
	unsigned := shell{t: t, env: map[string]string{"DATABASE_URL": b.sh.env["DATABASE_URL"]}, flags: b.sh.flags}
	unsigned.fails(exitConfig, "BELFRY_CALLBACK_SECRET is not set", "call", "listNotifications", "-u", "bob", "-t", "acme")

	b.fault.Store(&fault{"/describe", answering(`<p>Log in`)})
	contains(t, b.asBob("listNotificationSubscriptions", ""), `"sourceId":"7"`, `"incomplete":true`)
	b.fault.Store(&fault{"/readers", answering(`{"allowed": []}`)})
	contains(t, b.asBob("listNotifications", ""), `"items":[]`)
	contains(t, b.asBob("countNotifications", ""), `"unread":0`)
}

func TestAFaultyApplicationLosesNothing(t *testing.T) {
	t.Parallel()
	down := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
	for name, c := range map[string]struct {
		fault
		code, reason string
	}{
		"readers fails":        {fault{"/readers", down}, "ACCESS_FAILED", "answered 503"},
		"readers is malformed": {fault{"/readers", answering(`{"allowed": ["bob"]}`)}, "ACCESS_FAILED", "allowed[0]"},
		"members fails":        {fault{"/members", down}, "MEMBERS_FAILED", "answered 503"},
		"members is malformed": {fault{"/members", answering(`{"userIds": [""]}`)}, "MEMBERS_FAILED", "[0]"},
		"members never ends":   {fault{"/members", answering(`{"userIds": [], "next": "1"}`)}, "MEMBERS_FAILED", "never end"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := serveBilling(t)
			b.fault.Store(&c.fault)
			id := b.tellAdmins("acme", "invoice", "7")
			b.explains("acme", id, c.code, c.reason, "PENDING")
			b.stop()

			b.fault.Store(nil)
			belfrytest.SetClock(t, testdb.Pool(t, b.sh.env["DATABASE_URL"]), time.Now().Add(time.Hour))
			b.served = b.sh.serve()
			b.explains("acme", id, "DISPATCHED", "eve direct inbox NO_ACCESS")
			contains(t, b.asBob("countNotifications", ""), `"unread":1`)
		})
	}
}

func TestASlowApplicationHoldsUpOnlyItsOwnType(t *testing.T) {
	t.Parallel()
	b := serveBilling(t)
	b.explains("acme", b.tellAdmins("acme", "invoice", "7"), "DISPATCHED")
	recovered := make(chan struct{})
	b.fault.Store(&fault{"/readers", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-recovered:
			fmt.Fprint(w, `{"allowed": [{"sourceId": "8", "userId": "bob"}]}`)
		case <-r.Context().Done():
		}
	}})
	slow := b.tellAdmins("acme", "invoice", "8")
	b.explains("acme", b.tellAdmins("acme", "news", "1"), "DISPATCHED")
	page := decode[contract.NotificationList](t, b.asBob("listNotifications", ""))
	if !page.Incomplete || len(page.Items) != 1 || page.Items[0].SourceType != "news" {
		t.Errorf("got %+v, want the news alone, and incomplete", page)
	}

	close(recovered)
	b.explains("acme", slow, "DISPATCHED")
	contains(t, b.asBob("countNotifications", ""), `"unread":3`)
}

func TestADecisionOvertakesASlowCallback(t *testing.T) {
	t.Parallel()
	const invoice = `{"sourceType": "invoice", "sourceId": "7"}`
	for _, c := range []struct{ path, answer, command, input, ends string }{
		{"/members", `{"userIds": ["bob"]}`, "cancelNotificationEvents", invoice, "CANCELLED"},
		{"/readers", `{"allowed": [{"sourceId": "7", "userId": "bob"}]}`, "retractNotifications", invoice, "RETRACTED"},
		{"/members", `{"userIds": ["bob"]}`, "eraseNotificationUser", `{"userId": "bob"}`, "DISPATCHED"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			b, asked, decided := serveBilling(t), make(chan struct{}, 100), make(chan struct{})
			b.fault.Store(&fault{c.path, func(w http.ResponseWriter, r *http.Request) {
				asked <- struct{}{}
				select {
				case <-decided:
					fmt.Fprint(w, c.answer)
				case <-r.Context().Done():
				}
			}})
			id := b.tellAdmins("acme", "invoice", "7")
			<-asked
			b.sh.ok("call", c.command, c.input, "-t", "acme")
			close(decided)
			b.explains("acme", id, c.ends)
			contains(t, b.asBob("listNotifications", ""), `"items":[]`)

			b.fault.Store(nil)
			b.explains("acme", b.tellAdmins("acme", "invoice", "8"), "DISPATCHED")
			contains(t, b.asBob("countNotifications", ""), `"unread":1`)
		})
	}
}

func TestNothingIsDescribedAfterARetractionOrAnErasure(t *testing.T) {
	t.Parallel()
	b := serveBilling(t)
	for command, input := range map[string]string{
		"retractNotifications": `{"sourceType": "invoice", "sourceId": "7"}`, "eraseNotificationUser": `{"userId": "bob"}`,
	} {
		b.asBob("createNotificationSubscription", `{"userId": "bob", "sourceType": "invoice", "sourceId": "7"}`)
		contains(t, b.asBob("listNotificationSubscriptions", ""), `"name":"Paper"`)
		b.sh.ok("call", command, input, "-t", "acme")
		contains(t, b.asBob("listNotificationSubscriptions", ""), `"items":[]`)
	}
}
