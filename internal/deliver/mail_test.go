package deliver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

// realMail sends the channel "email" to a Mailpit.
func realMail(t *testing.T) (*testmail.Server, change) {
	t.Helper()
	mailpit := testmail.Start(t, testmail.Options{})
	mailer, err := email.New(email.Config{Addr: mailpit.Addr, From: "Tracker <notify@example.com>", Security: email.NoTLS})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mailer.Close() })
	return mailpit, adapter("email", mailer)
}

func requireContains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s lacks %q:\n%.3000s", what, part, text)
		}
	}
}

func TestAnEmailArrivesAndOneClickUnsubscribes(t *testing.T) {
	t.Parallel()
	mailpit, mail := realMail(t)
	mux := http.NewServeMux()
	site := httptest.NewTLSServer(mux)
	defer site.Close()
	r := newRig(t, mail, testhost.MultiTenant, func(c *belfry.Config) { c.BaseURL = site.URL + "/notifications/" }).tenant("acme")
	mux.Handle("/notifications/", http.StripPrefix("/notifications", r.Handler()))
	gmail := site.Client() // it has no cookies
	gmail.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	r.Check(parts.WriteField("List-Unsubscribe", "One-Click"))
	r.Check(parts.Close())
	for i, c := range []struct{ user, contentType, body string }{
		{"bob", parts.FormDataContentType(), form.String()},
		{"cy", "application/x-www-form-urlencoded", "List-Unsubscribe=One-Click"},
	} {
		id := r.tell("Ada assigned Fix login", c.user)
		got := mailpit.Wait(t, i+1)[i]
		d := r.requireTrace(id, c.user, "SENT after 1")
		if got.Subject != "Ada assigned Fix login" || got.To[0].Address != c.user+"@example.com" || got.MessageID != d.MessageID+"@example.com" {
			t.Errorf("the email %s went to %v about %q", got.MessageID, got.To, got.Subject)
		}
		link := strings.Trim(got.Header.Get("List-Unsubscribe"), "<>")
		requireContains(t, "the link", link, site.URL+"/notifications/unsubscribe/")
		requireContains(t, "List-Unsubscribe-Post", got.Header.Get("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click")
		requireContains(t, "the text", got.Text, site.URL+"/tasks/1", link)
		requireContains(t, "the HTML", got.HTML, site.URL+"/tasks/1", link)

		response, err := gmail.Post(link, c.contentType, strings.NewReader(c.body))
		r.Check(err)
		r.Check(response.Body.Close())
		if response.StatusCode != http.StatusOK || len(response.Cookies()) > 0 {
			t.Fatalf("the POST got %s and %d cookies", response.Status, len(response.Cookies()))
		}
		r.requireTrace(r.tell("more", c.user), c.user, "SUPPRESSED after 0: OPTED_OUT")
	}
	r.requireTrace(r.emit(mention("another category", "bob")), "bob", "SENT after 1")
	zeta := r.tenant("zeta")
	zeta.requireTrace(zeta.tell("another tenant", "bob"), "bob", "SENT after 1")
}

func TestADigestEmailReadsWellWithTwoItemsAndWithTwoThousand(t *testing.T) {
	t.Parallel()
	mailpit, mail := realMail(t)
	r := newRig(t, mail)
	r.prefer("bob", digest(contract.FrequencyDaily, "18:00"))
	r.emit(testhost.Event("1", "First thing", "bob"))
	r.emit(testhost.Event("2", "Second thing", "bob"))
	r.jump(at(0, 18, 0))

	var events []contract.Envelope
	tasks := numbered("", 8)
	for i, title := range numbered("Change ", 2000) {
		events = append(events, testhost.Event(tasks[i%len(tasks)], title, "bob"))
	}
	r.logAll(events)
	r.Drain()
	r.jump(at(1, 18, 0))

	got := mailpit.Messages(t)
	if len(got) != 2 || got[0].Subject != "2 new notifications" || got[1].Subject != "2,000 new notifications" {
		t.Fatalf("%d emails arrived, want digests of 2 and 2,000", len(got))
	}
	requireContains(t, "the small digest", got[0].Text, "Task 1", "First thing", "Task 2", "Second thing")
	requireContains(t, "the large digest", got[1].Text, "Task 0000", "Task 0007", "Change 1999", "1,950 more")
	if got[1].Size > 100_000 {
		t.Errorf("the large digest has %d bytes, which Gmail would clip", got[1].Size)
	}
}

func TestTextStaysTextInEachMedium(t *testing.T) {
	t.Parallel()
	posts := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		posts <- body
		_, _ = io.WriteString(w, `{"ok": true}`)
	}))
	defer server.Close()
	chat, err := slack.New(slack.Config{BaseURL: server.URL, Token: func(context.Context, string, string) (string, error) { return "token", nil }})
	if err != nil {
		t.Fatal(err)
	}
	mailpit, mail := realMail(t)
	r := newRig(t, mail, adapter("chat", chat), chatByDefault, func(c *belfry.Config) { c.Catalog[0].Events[0].URL = "{{.Data.url}}" })

	const words = "Q&amp;A <!channel> @everyone"
	r.emit(testhost.Envelope("task.changed", "1", contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "bob"}},
		Data:       map[string]any{"title": words + "\r\nBcc: eve@example.com", "url": "javascript:alert(1)"},
	}))

	got := mailpit.Wait(t, 1)[0]
	if got.Subject != words+" Bcc: eve@example.com" || len(got.Bcc) > 0 {
		t.Errorf("the email has the subject %q and the Bcc %v", got.Subject, got.Bcc)
	}
	requireContains(t, "the text", got.Text, words)
	requireContains(t, "the HTML", got.HTML, html.EscapeString(words))
	body := receive(t, posts)
	var post struct{ Text string }
	r.Check(json.Unmarshal(body, &post))
	requireContains(t, "the post", post.Text, "Q&amp;amp;A &lt;!channel&gt; @everyone")
	if strings.Contains(got.Text+got.HTML+string(body), "javascript") {
		t.Error("the javascript: link is offered")
	}
}

// visit requests an unsubscribe link with nobody signed in, and checks the page.
func (r *rig) visit(t *testing.T, method, link, form string, status int, says ...string) {
	t.Helper()
	u, err := url.Parse(link)
	r.Check(err)
	request := httptest.NewRequestWithContext(t.Context(), method, strings.TrimPrefix(u.RequestURI(), "/notifications"), strings.NewReader(form))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	r.Handler().ServeHTTP(response, request)
	if response.Code != status {
		t.Fatalf("the %s got the status %d, want %d", method, response.Code, status)
	}
	requireContains(t, "the page", response.Body.String(), says...)
}

// link sends bob an email, and returns its unsubscribe link.
func (r *rig) link(title string) string {
	r.T.Helper()
	r.tell(title, "bob")
	return r.requireSent(r.email, strings.TrimPrefix(r.TenantID+"/bob: ", "/")+title)[0].UnsubscribeURL
}

const oneClick, undo = "List-Unsubscribe=One-Click", "undo=yes"

func TestAScannerThatFollowsTheLinkChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *belfry.Config) { c.Catalog[0].Name = "<b>Tasks</b>" })
	link := r.link("a")
	r.visit(t, http.MethodGet, link, "", http.StatusOK, "Unsubscribe?", "&lt;b&gt;Tasks&lt;/b&gt;", `<form method="post">`)
	r.visit(t, http.MethodGet, link+"?"+oneClick, oneClick, http.StatusOK, "Unsubscribe?")
	r.visit(t, http.MethodHead, link, "", http.StatusOK)
	r.link("b")

	r.visit(t, http.MethodPost, link, oneClick, http.StatusOK)
	r.visit(t, http.MethodGet, link+"?"+undo, undo, http.StatusOK, "You are unsubscribed")
	r.tell("c", "bob")
	r.requireSent(r.email)
}

func TestUnsubscribingFromADigestCoversItsCategoriesAndCanBeUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, chatByDefault)
	r.prefer("bob", pause(at(0, 13, 0)))
	r.tell("a", "bob")
	r.emit(mention("b", "bob"))
	link := r.requireLeavesAt(at(0, 13, 0), "bob: a, b")[0].UnsubscribeURL
	r.chat.take()

	for range 2 {
		r.visit(t, http.MethodPost, link, oneClick, http.StatusOK, "You are unsubscribed", "Tasks", "Mentions", "Undo")
	}
	r.tell("c", "bob")
	r.emit(mention("d", "bob"))
	r.requireSent(r.email)
	r.requireSent(r.chat, "bob: c")

	r.visit(t, http.MethodPost, link, undo, http.StatusOK, "You are subscribed again")
	r.tell("e", "bob")
	r.emit(mention("f", "bob"))
	r.requireSent(r.email, "bob: e", "bob: f")

	r.prefer("bob", choice("*", "email", false))
	r.visit(t, http.MethodPost, link, undo, http.StatusOK, "You have turned off all email")
}

func TestALinkOutlivesTimeAndRotationButNotItsSecret(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	old := r.link("a")
	r.Advance(1000 * 24 * time.Hour)
	secret := []byte("the secret that comes after it")
	rotated := r.process(func(c *belfry.Config) { c.Secret, c.OldSecrets = secret, [][]byte{c.Secret} })
	retired := r.process(func(c *belfry.Config) { c.Secret = secret })

	retired.visit(t, http.MethodPost, old, oneClick, http.StatusNotFound, "This link is not valid")
	rotated.visit(t, http.MethodPost, old[:len(old)-4], oneClick, http.StatusNotFound, "This link is not valid")
	retired.visit(t, http.MethodGet, rotated.link("b"), "", http.StatusOK, "Unsubscribe?")
	rotated.visit(t, http.MethodPost, old, oneClick, http.StatusOK, "You are unsubscribed")
	r.tell("c", "bob")
	r.requireSent(r.email)
}

func TestALinkSaysSoWhenItCanDoNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	link := r.link("a")
	r.process(func(c *belfry.Config) { c.Catalog[0].Required = true }).
		visit(t, http.MethodPost, link, oneClick, http.StatusOK, "There is nothing to turn off")
	r.process(func(c *belfry.Config) { c.Catalog = catalog.Catalog{{Key: "other"}} }).
		visit(t, http.MethodPost, link, oneClick, http.StatusOK, "There is nothing to turn off")

	offline := r.process()
	offline.Pool.Close()
	offline.visit(t, http.MethodPost, link, oneClick, http.StatusInternalServerError, "Nothing has changed")
	r.link("b")
}
