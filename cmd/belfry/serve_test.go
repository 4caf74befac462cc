package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

const (
	callbackSecret = "whsec_Y2FsbGJhY2stY2FsbGJhY2stY2FsbGJhY2s="
	crmSecret      = "whsec_Y3JtLWNybS1jcm0tY3JtLWNybS1jcm0tY3Jt"
)

// served is a running `belfry serve`.
type served struct {
	t   *testing.T
	url string
	// stop interrupts it, and returns its exit code.
	stop func() int
}

func (sh *shell) serve(flags ...string) served {
	sh.t.Helper()
	ctx, interrupt := context.WithTimeout(sh.t.Context(), time.Minute)
	logs, stderr := io.Pipe()
	var group sync.WaitGroup
	var code int
	group.Go(func() {
		defer stderr.Close()
		code = run(ctx, append(append([]string{"serve", "--json"}, flags...), sh.flags...), process{nil, io.Discard, stderr, sh.getenv})
	})
	address := make(chan string, 1)
	group.Go(func() {
		defer close(address)
		for lines := bufio.NewScanner(logs); lines.Scan(); {
			sh.t.Log(lines.Text())
			var entry struct{ Msg, Address string }
			if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "listening" {
				address <- entry.Address
			}
		}
	})
	stop := func() int {
		interrupt()
		group.Wait()
		return code
	}
	sh.t.Cleanup(func() { stop() })
	listening, ok := <-address
	if !ok {
		sh.t.Fatal("serve did not start")
	}
	return served{t: sh.t, url: "http://" + listening, stop: stop}
}

type reply struct {
	status int
	header http.Header
	body   io.Reader
}

// send takes headers as names and values.
func (s served) send(method, path, body string, headers ...string) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	return reply{response.StatusCode, response.Header, response.Body}
}

func (s served) call(token, command, input string, wantStatus int) string {
	s.t.Helper()
	got := s.send(http.MethodPost, "/v1/"+command, input, "Authorization", "Bearer "+token)
	body, err := io.ReadAll(got.body)
	if err != nil || got.status != wantStatus {
		s.t.Fatalf("%s: %d %s %v, want %d", command, got.status, body, err, wantStatus)
	}
	return string(body)
}

// awaitUnread follows the user's stream until it counts one unread item, and returns the rest of it.
func (s served) awaitUnread(token string) io.Reader {
	s.t.Helper()
	stream := bufio.NewReader(s.send(http.MethodGet, "/v1/stream", "", "Authorization", "Bearer "+token).body)
	for line := ""; !strings.Contains(line, `"unread":1`); {
		var err error
		line, err = stream.ReadString('\n')
		must(s.t, err)
	}
	return stream
}

func TestFromInitToFirstNotification(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.env["DATABASE_URL"] = testdb.New(t).URL
	sh.flags = []string{"--config", filepath.Join(t.TempDir(), "belfry.yaml")}
	sh.ok("init")
	sh.fails(exitFailed, "exists already", "init")
	for _, command := range []string{"check", "serve", "events"} {
		sh.fails(exitFailed, "run `belfry migrate`", command)
	}

	s := sh.serve("--migrate", "--listen", "127.0.0.1:0")
	backend, bob := sh.ok("token", "backend", "--scope", "ingest"), sh.ok("token", "bob")
	s.call(bob, "logNotificationEvent", assigned("42"), http.StatusForbidden)
	cy := sh.ok("token", "cy")
	s.call(cy, "createNotificationSubscription", `{"userId":"cy","sourceType":"task","sourceId":"42"}`, http.StatusOK)
	s.call(backend, "logNotificationEvent", assigned("42"), http.StatusOK)
	stream := s.awaitUnread(bob)
	contains(t, s.call(cy, "listNotifications", "", http.StatusOK), "Ada assigned Café")
	contains(t, s.call(bob, "listNotifications", "", http.StatusOK), "Ada assigned you Café", "https://app.example.com/tasks/42")

	for path, want := range map[string]int{"/healthz": 200, "/openapi.json": 200, "/belfry.js": 200, "/console/": 200, "/v1/stream": 401} {
		if got := s.send(http.MethodGet, path, "").status; got != want {
			t.Errorf("GET %s with no token: %d, want %d", path, got, want)
		}
	}

	for authorization, want := range map[string]string{"": "Bearer", "Basic YTpi": "Bearer", "Bearer stale": `Bearer error="invalid_token"`, "Bearer " + bob: ""} {
		if got := s.send(http.MethodPost, "/v1/countNotifications", "", "Authorization", authorization).header.Get("WWW-Authenticate"); got != want {
			t.Errorf("with %q the challenge is %q, want %q", authorization, got, want)
		}
	}

	if code := s.stop(); code != exitDone {
		t.Errorf("exit code %d after an interrupt", code)
	}
	if _, err := io.ReadAll(stream); err != nil {
		t.Errorf("the stream was cut instead of ended: %v", err)
	}
}

func TestServeStartsOnABacklog(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	sh.configure(string(starter))
	sh.pipe(assigned("1")).ok("emit")
	belfrytest.SetClock(t, testdb.Pool(t, sh.env["DATABASE_URL"]), time.Now().Add(time.Hour))
	contains(t, sh.run("check").stderr, "no server is running")
	sh.serve("--listen", "127.0.0.1:0").awaitUnread(sh.ok("token", "bob"))
}

const toCRM = `{"eventType": "task.assigned", "sourceType": "task", "sourceId": "42", "payload": {}, "destinations": [{"channel": "webhook", "address": "crm"}]}`

// withFailingWebhook returns a shell whose one endpoint, that of [toCRM], is down.
func withFailingWebhook(t *testing.T) *shell {
	t.Helper()
	crm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(crm.Close)
	sh := migrated(t)
	sh.env["CRM_URL"], sh.env["CRM_SECRET"] = crm.URL, crmSecret
	sh.configure(`{auth: {algorithm: HS256}, access: everyone, listen: "127.0.0.1:0",
  catalog: [{key: tasks, events: [{key: task.assigned, title: Assigned}]}],
  channels: {webhook: {type: webhook, allowPrivate: true, endpoints: [{address: crm, urlEnv: CRM_URL, secretEnv: CRM_SECRET}]}}}`)
	return sh
}

func TestServeStartsWhileTheIdentityProviderIsDown(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.NotFoundHandler())
	defer provider.Close()
	sh := migrated(t)
	delete(sh.env, "BELFRY_JWT_KEY")
	sh.configure(strings.Replace(string(starter), "algorithm: HS256", "algorithm: RS256\n  issuer: idp\n  jwksUrl: "+provider.URL, 1))
	sh.ok("check", "--offline")
	sh.fails(exitFailed, "auth.jwksUrl gave no keys; check that the provider is up, and that this is the jwks_uri", "check")
	if got := sh.serve("--listen", "127.0.0.1:0").send(http.MethodGet, "/healthz", "").status; got != http.StatusOK {
		t.Errorf("/healthz answers %d", got)
	}
}

func TestServeNeedsAuthenticationAndAccess(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.env["DATABASE_URL"] = os.Getenv("DATABASE_URL") // never reached
	sh.configure("catalog: []")
	contains(t, sh.fails(exitConfig, "auth.algorithm", "serve").stderr, `access is ""`)
	sh.configure(string(starter))
	delete(sh.env, "BELFRY_JWT_KEY")
	sh.fails(exitConfig, "BELFRY_JWT_KEY is not set", "serve")
}

// fakeApplication answers the two callbacks, and stands in for the chat services and a
// webhook's receiver. What those are sent arrives on posts, by path.
func fakeApplication(t *testing.T) (url string, posts map[string]chan string) {
	t.Helper()
	posts = map[string]chan string{}
	for _, path := range []string{"/slack/chat.postMessage", "/teams", "/discord", "/crm"} {
		posts[path] = make(chan string, 8)
	}
	secrets := map[string]string{"/access": callbackSecret, "/directory": callbackSecret, "/crm": crmSecret}
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if secret, signed := secrets[r.URL.Path]; signed {
			verifier, _ := standardwebhooks.NewWebhook(secret)
			if err := verifier.Verify(body, r.Header); err != nil {
				t.Errorf("%s: %v", r.URL.Path, err)
			}
		}
		answer := `{"ok":true}`
		switch r.URL.Path {
		case "/access":
			contains(t, string(body), `{"type":"access","tenantId":"acme","sourceType":"task","sourceId":"42","userIds":["bob"`)
			answer = `{"allowed":["bob"]}`
		case "/directory":
			contains(t, string(body), `{"type":"directory","tenantId":"acme","userIds":["bob"]}`)
			answer = `{"users":[{"id":"bob","name":"Bob","locale":"fr-CA","addresses":{"email":"bob@example.com"}}]}`
		default:
			posts[r.URL.Path] <- r.Header.Get("Authorization") + string(body)
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(app.Close)
	return app.URL, posts
}

func TestServeEveryChannel(t *testing.T) {
	t.Parallel()
	sh, mail := migrated(t), testmail.Start(t, testmail.Options{})
	app, posts := fakeApplication(t)
	full, err := os.ReadFile("testdata/full.yaml")
	must(t, err)
	sh.configure(strings.NewReplacer("https://backend.example.com", app, "smtp.example.com:587", mail.Addr).Replace(string(full)))
	maps.Copy(sh.env, map[string]string{
		"BELFRY_CALLBACK_SECRET": callbackSecret, "BELFRY_LINK_SECRET": "a secret for the links in mail",
		"SLACK_TOKEN": "xoxb-shared", "ACME_SLACK_TOKEN": "xoxb-acme",
		"TEAMS_URL": app + "/teams", "DISCORD_URL": app + "/discord", "CRM_URL": app + "/crm", "CRM_SECRET": crmSecret,
	})
	s := sh.serve()
	backend, bob := sh.ok("token", "backend", "-s", "ingest", "-t", "acme"), sh.ok("token", "bob", "-t", "acme")

	id := decode[contract.LogResult](t, s.call(backend, "logNotificationEvent", `{
		"eventType": "task.assigned", "sourceType": "task", "sourceId": "42",
		"payload": {"actor": {"id": "ada", "name": "Ada"}, "recipients": [{"userId": "bob"}, {"userId": "eve"}], "data": {"title": "Fix login"}},
		"destinations": [{"channel": "slack", "address": "C1"}, {"channel": "teams", "address": "ops"},
			{"channel": "discord", "address": "ops"}, {"channel": "webhook", "address": "crm"}]}`, http.StatusOK)).Event.ID
	s.awaitUnread(bob)

	t.Run("Access keeps the record private", func(t *testing.T) {
		contains(t, sh.ok("events", "explain", id, "-t", "acme"), "eve direct inbox NO_ACCESS")
	})
	t.Run("another tenant sees nothing", func(t *testing.T) {
		contains(t, s.call(sh.ok("token", "bob", "-t", "globex"), "countNotifications", "", http.StatusOK), `"unread":0`)
	})
	t.Run("each destination gets it", func(t *testing.T) {
		for path, arrived := range posts {
			select {
			case post := <-arrived:
				contains(t, post, "Ada assigned you Fix login")
				if strings.HasPrefix(path, "/slack") {
					contains(t, post, "Bearer xoxb-acme")
				}
			case <-time.After(30 * time.Second):
				t.Fatalf("nothing was posted to %s", path)
			}
		}
	})
	t.Run("the email is translated, and its link needs no token", func(t *testing.T) {
		message := mail.Wait(t, 1)[0]
		contains(t, message.To[0].Address+" "+message.Subject+" "+message.Text, "bob@example.com Ada vous a assigné Fix login", "Se désabonner")
		link := regexp.MustCompile(`<https://notifications.example.com(.*)>`).FindStringSubmatch(message.Header.Get("List-Unsubscribe"))
		if got := s.send(http.MethodPost, link[1], "List-Unsubscribe=One-Click").status; got != http.StatusOK {
			t.Errorf("unsubscribe: %d", got)
		}
		contains(t, s.call(bob, "getNotificationPreferences", "", http.StatusOK), `"channel":"email","enabled":false`)
	})
	t.Run("only a trusted site may call from a browser", func(t *testing.T) {
		const trusted, other = "https://app.example.com", "https://other.example.com"
		for _, c := range []struct {
			method, origin, token string
			status                int
			allowed               string
		}{
			{http.MethodOptions, trusted, "", http.StatusNoContent, trusted},
			{http.MethodPost, trusted, bob, http.StatusOK, trusted},
			{http.MethodPost, trusted, "stale", http.StatusUnauthorized, trusted}, // the page must see this to fetch a new token
			{http.MethodOptions, other, "", http.StatusNoContent, ""},
			{http.MethodPost, other, bob, http.StatusForbidden, ""},
		} {
			got := s.send(c.method, "/v1/countNotifications", "", "Origin", c.origin, "Sec-Fetch-Site", "cross-site", "Authorization", "Bearer "+c.token,
				"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
			if allowed := got.header.Get("Access-Control-Allow-Origin"); got.status != c.status || allowed != c.allowed {
				t.Errorf("%s from %s: %d allowing %q, want %d allowing %q", c.method, c.origin, got.status, allowed, c.status, c.allowed)
			}
		}
	})
}
