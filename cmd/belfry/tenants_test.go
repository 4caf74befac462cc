package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/contract"
)

const tenantsFile = `
listen: 127.0.0.1:0
auth: {algorithm: HS256}
multiTenant: true
access: everyone
appUrl: https://app.example.com
tenant: APP/ask
channels:
  chat: {type: slack, baseUrl: APP, tokenEnv: SLACK_TOKEN, secrets: APP/ask}
  hooks: {type: webhook, secrets: APP/ask, allowPrivate: true}
catalog: [{key: all, events: [{key: changed, title: Changed, url: /tasks/1}]}]`

func TestANewCustomerNeedsNoRestart(t *testing.T) {
	t.Parallel()
	var answers sync.Map // by the question
	posts, mux := make(chan string, 10), http.NewServeMux()
	mux.HandleFunc("/ask", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verifier, _ := standardwebhooks.NewWebhook(callbackSecret)
		var q struct{ Type, TenantID, Channel, Address string }
		if verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &q) != nil {
			t.Errorf("was asked %s, or without a signature", body)
		}
		answer, _ := answers.LoadOrStore(strings.TrimSpace(fmt.Sprintln(q.Type, q.TenantID, q.Channel, q.Address)), "{}")
		fmt.Fprint(w, answer)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- fmt.Sprintln(r.URL.Path, r.Header.Get("Authorization"), string(body))
		fmt.Fprint(w, `{"ok": true}`)
	})
	app := httptest.NewServer(mux)
	t.Cleanup(app.Close)

	b := &billing{sh: migrated(t)}
	b.sh.configure(strings.ReplaceAll(tenantsFile, "APP", app.URL))
	b.sh.env["BELFRY_CALLBACK_SECRET"], b.sh.env["SLACK_TOKEN"] = callbackSecret, "xoxb-shared"
	b.served = b.sh.serve()
	post := func(tenant, channel, outcome string) {
		t.Helper()
		event := fmt.Sprintf(`{"eventType": "changed", "sourceType": "task", "sourceId": %[1]q, "payload": {}, "destinations": [{"channel": %[1]q, "address": "team"}]}`, channel)
		logged := b.call(b.sh.ok("token", "backend", "-s", "ingest", "-t", tenant), "logNotificationEvent", event, http.StatusOK)
		b.explains(tenant, decode[contract.LogResult](t, logged).Event.ID, outcome)
	}

	post("plain", "chat", "SENT")
	contains(t, <-posts, "Bearer xoxb-shared", "https://app.example.com/tasks/1")

	answers.Store("tenant acme", `{"name": "Acme", "appUrl": "https://acme.example.com"}`)
	answers.Store("secrets acme chat", `{"token": "xoxb-acme"}`)
	answers.Store("secrets acme hooks team", fmt.Sprintf(`{"url": "%s/acme", "secrets": [%q]}`, app.URL, callbackSecret))
	post("acme", "chat", "SENT")
	contains(t, <-posts, "Bearer xoxb-acme", "https://acme.example.com/tasks/1")
	post("acme", "hooks", "SENT")
	contains(t, <-posts, "/acme ")

	for tenant, answer := range map[string]string{"login": `<p>Log in`, "silent": ``, "null": `null`} {
		answers.Store("secrets "+tenant+" chat", answer)
		post(tenant, "chat", "SEND_FAILED")
	}
	for tenant, answer := range map[string]string{"relative": `{"appUrl": "initech"}`, "blank": ``} {
		answers.Store("tenant "+tenant, answer)
		post(tenant, "chat", "TENANT_FAILED")
	}
	if len(posts) > 0 {
		t.Errorf("a failure fell back on the shared account: %s", <-posts)
	}
}
