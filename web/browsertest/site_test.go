//go:build browser

package browsertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const (
	mount = "/deep/down/notifications"
	// Every page has this policy, and a test fails on any violation of it.
	strictPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"require-trusted-types-for 'script'; trusted-types lit-html belfry"
)

// site is a host application. Its caller is whoever a bearer token or the cookie "user" names.
type site struct {
	*testhost.Host
	server *httptest.Server
	mux    *http.ServeMux
	// broken is a prefix of the API's paths that answer 503.
	broken atomic.Pointer[string]
	// stalled holds back some of the API's requests.
	stalled atomic.Pointer[stall]
	// calls counts the API's requests, by path.
	calls sync.Map
	// records says who may read which task.
	records testhost.Records
	// streams counts those that are open, and opened all that there have been.
	streams, opened atomic.Int32
	// bounces makes mail to dan fail for good.
	bounces atomic.Bool
}

func newSite(t *testing.T, changes ...func(*belfry.Config)) *site {
	t.Helper()
	t.Parallel()
	s := &site{mux: http.NewServeMux()}
	s.Host = testhost.New(t, slices.Insert(changes, 0, func(c *belfry.Config) { s.configure(t, c) })...)
	s.mux.Handle(mount+"/", http.StripPrefix(mount, http.HandlerFunc(s.serveAPI)))
	s.mux.Handle("/testdata/", http.FileServer(http.Dir(".")))
	s.mux.HandleFunc("/tasks/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>A task</h1>") })
	s.server = httptest.NewServer(s.mux)
	t.Cleanup(s.server.Close)
	return s
}

func (s *site) serveAPI(w http.ResponseWriter, r *http.Request) {
	s.counter(r.URL.Path).Add(1)
	if stall := s.stalled.Load(); stall != nil && strings.HasPrefix(r.URL.Path, stall.prefix) {
		<-stall.over
	}
	if broken := s.broken.Load(); broken != nil && strings.HasPrefix(r.URL.Path, *broken) {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	user := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if cookie, err := r.Cookie("user"); err == nil {
		user = cmp.Or(user, cookie.Value)
	}
	if user == "redirected" {
		http.Redirect(w, r, "/tasks/sign-in", http.StatusFound)
		return
	}
	if user != "" && user != "expired" {
		principal := host.Principal{ActorID: user, Scopes: contract.UserScopes()}
		if user == "operator" {
			principal.Scopes = []string{contract.ScopeOperate}
		}
		if user == "admin" {
			principal.Scopes = []string{contract.ScopeTenantAdmin}
		}
		r = r.WithContext(host.WithPrincipal(r.Context(), principal))
	}
	if r.URL.Path == "/v1/stream" {
		s.opened.Add(1)
		s.streams.Add(1)
		defer s.streams.Add(-1)
	}
	s.Handler().ServeHTTP(w, r)
}

func (s *site) counter(path string) *atomic.Int32 {
	counter, _ := s.calls.LoadOrStore(path, new(atomic.Int32))
	return counter.(*atomic.Int32)
}

func (s *site) callsOf(command string) int32 { return s.counter("/v1/" + command).Load() }

func (s *site) breakAPI(prefix string) (mend func()) {
	s.broken.Store(&prefix)
	return func() { s.broken.Store(nil) }
}

type stall struct {
	prefix string
	over   chan struct{}
}

// stallAPI makes the requests below a prefix wait until they are released.
func (s *site) stallAPI(prefix string) (release func()) {
	stall := &stall{prefix, make(chan struct{})}
	s.stalled.Store(stall)
	release = sync.OnceFunc(func() { close(stall.over) })
	s.T.Cleanup(release)
	return release
}

// serve adds a file, and returns its URL. Fetching it signs in the user, if there is one.
func (s *site) serve(name, user, content string) string {
	s.mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
		if user != "" {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: user, Path: "/"})
		}
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		w.Header().Set("Content-Security-Policy", strictPolicy)
		_, _ = io.WriteString(w, content)
	})
	return s.server.URL + "/" + name
}

var pages atomic.Int32

// page adds a page that loads belfry.js, and returns its URL.
func (s *site) page(user, body string) string {
	return s.serve(fmt.Sprintf("page%d.html", pages.Add(1)), user, `<!doctype html><html lang="en"><title>Host</title>
		<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/testdata/page.css">
		<script type="module" src="`+mount+`/belfry.js"></script><main>`+body+`</main>`)
}

func (s *site) console(route string) string { return s.server.URL + mount + "/console/#/" + route }

// notify puts one item into bob's inbox.
func (s *site) notify(taskID, title string) {
	s.Log(testhost.Event(taskID, title, "bob"))
	s.Drain()
}

// comment tells a task's followers of a comment, and returns the event's id.
func (s *site) comment(actor, taskID, task, text string, hints ...contract.Recipient) string {
	defer s.Drain()
	return s.Log(testhost.Envelope("task.commented", taskID, contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: strings.ToLower(actor), Name: actor}, Recipients: hints,
		Data: map[string]any{"title": task, "text": text, "url": "/tasks/" + taskID},
	}))
}

// invoice asks bob for an approval.
func (s *site) invoice(id string) {
	s.Log(testhost.Envelope("invoice.submitted", id, contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "bob", Reason: "approver"}}, Data: map[string]any{"id": id, "due": "2031-01-07T14:00:00Z"},
	}))
	s.Drain()
}

// previewed previews as a real adapter does, and sends nothing.
type previewed struct {
	channel.Previewer
	channel.AdapterFunc
}

func (s *site) configure(t *testing.T, c *belfry.Config) {
	t.Helper()
	mail, mailErr := email.New(email.Config{Addr: "localhost:587", From: "Tracker <notify@example.com>"})
	chat, chatErr := slack.New(slack.Config{Token: func(context.Context, string, string) (string, error) { return "", nil }})
	if err := cmp.Or(mailErr, chatErr); err != nil {
		t.Fatal(err)
	}
	send := func(_ context.Context, m channel.Message) error {
		if m.UserID == "dan" && s.bounces.Load() {
			return channel.Permanent(errors.New("550 mailbox is full"))
		}
		return nil
	}
	s.records.AsPart("task")(c)
	c.Access = belfry.EveryoneMayRead
	c.Tenant = func(context.Context, string) (belfry.Tenant, error) {
		return belfry.Tenant{Name: "Acme", Color: "#0a7d5a"}, nil
	}
	c.Channels = map[string]channel.Adapter{"email": previewed{mail, send}, "chat": previewed{chat, send}}
	c.Catalog[0].Description = "Changes to the tasks that you follow"
	c.Catalog = append(c.Catalog, catalog.Category{
		Key: "comments", Name: "Comments", Description: "Replies and mentions",
		Channels: []string{catalog.Inbox, "email"}, OptIn: []string{"chat"},
		Events: []catalog.EventType{{
			Key: "task.commented", Title: "{{.Actor.Name}} commented on {{.Data.title}}", Body: "{{.Data.text}}",
			URL: "{{.Data.url}}", SourceName: "{{.Data.title}}",
			CategoryByReason: map[string]string{"escalated": "security"},
			Translations:     map[string]catalog.Text{"de": {Title: "{{.Actor.Name}} hat {{.Data.title}} kommentiert"}},
			Example:          map[string]any{"title": "Fix login", "text": "It works for me now.", "url": "/tasks/1"},
		}},
	}, catalog.Category{
		Key: "approvals", Name: "Approvals", Channels: []string{catalog.Inbox},
		Events: []catalog.EventType{{
			Key: "invoice.submitted", Title: "An invoice waits for approval", URL: "/tasks/invoice", Expose: []string{"id"},
			Example:  map[string]any{"id": "7", "due": "2031-01-07T14:00:00Z"},
			Body:     "Due {{datetime .Data.due}}",
			ByReason: map[string]catalog.Text{"approver": {Title: "An invoice waits for your approval"}},
			Actions: []catalog.Action{
				{Key: "approve", Label: "Approve", URL: "/tasks/approve"}, {Key: "reject", Label: "Reject", URL: "/tasks/reject"},
			},
		}},
	}, catalog.Category{
		Key: "security", Name: "Security", Description: "New sign-ins to your account", Required: true,
		Channels: []string{catalog.Inbox, "email"},
		Events:   []catalog.EventType{{Key: "account.signed_in", Title: "A new device signed in", Audience: catalog.HintedOnly}},
	})
}
