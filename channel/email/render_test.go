package email_test

import (
	"fmt"
	htmltemplate "html/template"
	"slices"
	"strings"
	"testing"
	texttemplate "text/template"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/internal/adaptertest"
)

func render(t *testing.T, adapter *email.Adapter, m channel.Message) email.Content {
	t.Helper()
	content, err := adapter.Render(m)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestSmallDigest(t *testing.T) {
	t.Parallel()
	adapter := newAdapter(t, email.Config{})
	got := render(t, adapter, adaptertest.Digest(3, 2))
	want := `3 new notifications

Task 0
* Comment 0
  Looks good
  https://app.example.com/tasks/42
* Comment 2
  Looks good
  https://app.example.com/tasks/42

Task 1
* Comment 1
  Looks good
  https://app.example.com/tasks/42

--
Unsubscribe from these emails: https://app.example.com/unsubscribe?t=abc
`
	if diff := cmp.Diff(want, got.Text); diff != "" {
		t.Error(diff)
	}
	adaptertest.Contains(t, got.HTML, "<h1", "3 new notifications", "Task 0", "Comment 0", "Comment 2", "Task 1", "Comment 1")
	if got := render(t, adapter, adaptertest.Digest(2, 1)).Subject; got != "Task 0: 2 new notifications" {
		t.Errorf("the subject for one source is %q", got)
	}
}

func TestHugeDigestCountsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	const inbox = "https://app.example.com/inbox"
	m := adaptertest.Digest(2000, 10)
	got := render(t, newAdapter(t, email.Config{InboxURL: inbox}), m)
	for _, part := range []string{got.HTML, got.Text} {
		adaptertest.Contains(t, part, "2,000 new notifications", "Task 9", "Comment 1999", "and 195 more", "1,950 more", inbox, m.UnsubscribeURL)
	}
}

func TestNothingIsBigEnoughForGmailToClip(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	messages := adaptertest.Oversized()
	for _, m := range messages {
		send(t, adapter, m)
	}
	for _, got := range server.Wait(t, len(messages)) {
		if got.Size > 100_000 {
			t.Errorf("%.40q is %d bytes", got.Subject, got.Size)
		}
		adaptertest.Contains(t, got.HTML, adaptertest.Link, adaptertest.Single().UnsubscribeURL, "</html>")
	}
}

func TestHostsLayoutAndStrings(t *testing.T) {
	t.Parallel()
	const layout = `{{.Name}}: {{range .Groups}}{{range .Items}}{{.Title}} {{end}}{{end}}{{.Strings.Open}}`
	adapter := newAdapter(t, email.Config{
		HTML: htmltemplate.Must(htmltemplate.New("").Parse("<p>" + layout)),
		Text: texttemplate.Must(texttemplate.New("").Parse(layout)),
		Strings: func(locale string) email.Strings {
			return email.Strings{Summary: func(n int) string { return fmt.Sprint(n, " neu\r\n", locale) }}
		},
	})
	m := adaptertest.Digest(2, 2)
	m.Locale, m.Name = "de-CH", "<Ada>"
	want := email.Content{
		Subject: "2 neu de-CH",
		HTML:    "<p>&lt;Ada&gt;: Comment 0 Comment 1 Details ansehen",
		Text:    "<Ada>: Comment 0 Comment 1 Details ansehen",
	}
	if diff := cmp.Diff(want, render(t, adapter, m)); diff != "" {
		t.Error(diff)
	}
	if kind, body, err := adapter.Preview(m); kind != "text/html; charset=utf-8" || string(body) != want.HTML || err != nil {
		t.Errorf("Preview: %s, %s, %v", kind, body, err)
	}
	if _, err := adapter.Render(channel.Message{}); !strings.Contains(fmt.Sprint(err), "no items") {
		t.Errorf("with no items: got %v", err)
	}
}

func TestFixedWordsFollowTheReadersLanguage(t *testing.T) {
	t.Parallel()
	adapter, m := newAdapter(t, email.Config{}), adaptertest.Digest(1200, 2)
	for tag, want := range map[string]string{
		"": "1,200 new notifications", "pl": "1,200 new notifications", "de-AT": "1.200 neue Benachrichtigungen", "fr-CA": "1\u00a0200 nouvelles notifications",
		"es-MX": "1200 notificaciones nuevas", "pt-BR": "1.200 novas notificações", "ja": "新しい通知が1,200件あります",
		"zh-CN": "1,200 条新通知", "zh-HK": "1,200 則新通知", "ar-EG": "إشعارات جديدة: 1,200",
	} {
		if m.Locale = tag; render(t, adapter, m).Subject != want {
			t.Errorf("%q got %q, want %q", tag, render(t, adapter, m).Subject, want)
		}
	}
}

func TestDirectionComesFromTheLanguage(t *testing.T) {
	t.Parallel()
	adapter, m := newAdapter(t, email.Config{}), adaptertest.Single()
	for _, c := range []struct{ locale, title, page, item string }{
		{"he", "Bob הקצה לך משימה", "rtl", "rtl"},
		{"he", "\u2068דנה\u2069 assigned you a task.", "rtl", "ltr"}, // there is no translation
		{"en", "דנה assigned you a task", "ltr", "ltr"},
	} {
		m.Locale, m.Items[0].Title = c.locale, c.title
		adaptertest.Contains(t, render(t, adapter, m).HTML, `<table class="page" dir="`+c.page, `<td class="pad" dir="`+c.item, c.title)
	}
}

func TestAShortenedDigestLinksToItsTenantsInbox(t *testing.T) {
	t.Parallel()
	m := channel.Message{Tenant: channel.Tenant{AppURL: "https://acme.example.com/app/"}, Items: slices.Repeat([]channel.Item{{Title: "a"}}, 500)}
	_, body, err := newAdapter(t, email.Config{InboxURL: "https://app.example.com/inbox", InboxPath: "/inbox"}).Preview(m)
	if err != nil {
		t.Fatal(err)
	}
	adaptertest.Contains(t, string(body), `href="https://acme.example.com/app/inbox"`)
}
