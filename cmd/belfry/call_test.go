package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/internal/testkit/testdb"
)

const erase = "eraseNotificationUser"

// mentionBob logs an event that has Bob's address but not his id. It returns a check of whether the address is still stored.
func mentionBob(sh *shell) (stored func() bool) {
	sh.ok("call", "logNotificationEvent", `{"eventType": "invited", "sourceType": "team", "sourceId": "1", "payload": {"data": {"to": "robert@example.com"}}}`)
	// With no catalog, a payload is shown only once dispatch has recorded that it is no secret.
	_, err := testdb.Pool(sh.t, sh.env["DATABASE_URL"]).Exec(sh.t.Context(), `INSERT INTO belfry.event_content
		(tenant_id, event_id, audience, actor_id, actor_name, texts) SELECT tenant_id, id, 0, '', '', '{}' FROM belfry.event`)
	must(sh.t, err)
	return func() bool {
		return strings.Contains(sh.ok("call", "getNotificationEvent", `{"id": "1"}`), "robert@example.com")
	}
}

func TestEraseAsksTheDirectoryWithTheCallbackSecret(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verifier, _ := standardwebhooks.NewWebhook(callbackSecret)
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		_, _ = io.WriteString(w, `{"users": [{"id": "bob", "addresses": {"email": "robert@example.com"}}]}`)
	}))
	defer app.Close()
	sh := migrated(t)
	delete(sh.env, "BELFRY_JWT_KEY")
	sh.configure("auth: {algorithm: HS256}\naccess: everyone\nbaseUrl: https://example.com\ndirectory: " + app.URL)
	stored := mentionBob(sh)

	sh.fails(exitConfig, "BELFRY_CALLBACK_SECRET is not set", "call", erase, `{"userId": "bob"}`)
	sh.ok("call", erase, `{"aliases": ["kim@example.com"]}`) // no directory knows a guest
	sh.env["BELFRY_CALLBACK_SECRET"] = callbackSecret
	if sh.ok("call", erase, `{"userId": "bob"}`); stored() {
		t.Error("the directory's address was left behind")
	}

	delete(sh.env, "BELFRY_CALLBACK_SECRET")
	sh.configure("auth: {algorithm: HS256}\naccess: " + app.URL)
	sh.ok("call", erase, `{"userId": "bob"}`) // with no directory there is nothing to sign
}

func TestEraseWithNoFileNeedsAliases(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	stored := mentionBob(sh)
	for _, input := range []string{`{"userId": "bob"}`, `{"userId": "bob", "aliases": null}`} {
		sh.fails(exitRefused, `"field":"aliases"`, "--json", "call", erase, input)
	}
	if sh.ok("call", erase, `{"userId": "bob", "aliases": []}`); !stored() {
		t.Error("an address that nobody named was erased")
	}
	if sh.ok("call", erase, `{"userId": "bob", "aliases": ["robert@example.com"]}`); stored() {
		t.Error("the alias was left behind")
	}
}
