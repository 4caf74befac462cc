package email_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	htmltemplate "html/template"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

const from = "Tracker <notify@example.com>"

// newAdapter fills in what is required. With no Addr, the adapter is only for rendering.
func newAdapter(t *testing.T, config email.Config) *email.Adapter {
	t.Helper()
	config.Addr, config.From = cmp.Or(config.Addr, "smtp.invalid:587"), from
	adapter, err := email.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { adapter.Close() })
	return adapter
}

func plainMailpit(t *testing.T) (*testmail.Server, *email.Adapter) {
	t.Helper()
	server := testmail.Start(t, testmail.Options{})
	return server, newAdapter(t, email.Config{Addr: server.Addr, Security: email.NoTLS})
}

func send(t *testing.T, adapter *email.Adapter, messages ...channel.Message) {
	t.Helper()
	for _, m := range messages {
		if err := adapter.Send(t.Context(), m); err != nil {
			t.Errorf("Send: %v", err)
		}
	}
}

func login(username, password string) func(context.Context, string, string) (email.Credentials, error) {
	return func(context.Context, string, string) (email.Credentials, error) {
		return email.Credentials{Username: username, Password: password}, nil
	}
}

func wantError(t *testing.T, err error, permanent bool, text string) {
	t.Helper()
	if err == nil || channel.IsPermanent(err) != permanent || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, permanent %t; want %q, permanent %t", err, channel.IsPermanent(err), text, permanent)
	}
}

func TestNewNamesTheBadField(t *testing.T) {
	t.Parallel()
	const addr = "smtp.invalid:587"
	for _, tt := range []struct {
		field  string
		config email.Config
	}{
		{"Addr", email.Config{From: from}},
		{"Addr", email.Config{Addr: "smtp.invalid:smtp", From: from}},
		{"From", email.Config{Addr: addr, From: "Tracker"}},
		{"ReplyTo", email.Config{Addr: addr, From: from, ReplyTo: "help"}},
		{"Headers", email.Config{Addr: addr, From: from, Headers: map[string]string{"Bcc": "eve@example.com"}}},
		{"Headers", email.Config{Addr: "smtp.sendgrid.net:587", From: from, Headers: map[string]string{"X-SMTPAPI": "[]"}}},
		{"HelloName", email.Config{Addr: addr, From: from, HelloName: "a b"}},
		{"Provider", email.Config{Addr: addr, From: from, Provider: 9}},
		{"Security", email.Config{Addr: addr, From: from, Security: 9}},
		{"Credentials", email.Config{Addr: addr, From: from, Security: email.NoTLS, Credentials: login("a", "b")}},
		{"InboxURL", email.Config{Addr: addr, From: from, InboxURL: "/inbox"}},
		{"HTML", email.Config{Addr: addr, From: from, HTML: htmltemplate.Must(htmltemplate.New("").Parse("{{if .Digest}}{{.Typo}}{{end}}"))}},
	} {
		_, err := email.New(tt.config)
		adaptertest.Contains(t, fmt.Sprint(err), "Config."+tt.field)
	}
}

func TestSendsWhatItRenders(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	m := adaptertest.Single()
	m.Items[0].Title, m.Items[0].Body = strings.Repeat("Grüße 日本語 ", 10)+"🎉", "One\n.\n..two"
	send(t, adapter, m)

	got, want := server.Wait(t, 1)[0], render(t, adapter, m)
	if got.Subject != m.Items[0].Title || got.Text != want.Text || got.HTML != want.HTML {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	for name, want := range map[string]string{
		"From":                  `"Tracker" <notify@example.com>`,
		"To":                    `"Ada" <ada@example.com>`,
		"Message-Id":            "<" + m.ID + "@example.com>",
		"Auto-Submitted":        "auto-generated",
		"List-Unsubscribe":      "<" + m.UnsubscribeURL + ">",
		"List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
	} {
		if got := got.Header.Get(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestUnsubscribeHeaders(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	none, long := adaptertest.Single(), adaptertest.Single()
	none.UnsubscribeURL = ""
	long.UnsubscribeURL += strings.Repeat("x", 1500)
	send(t, adapter, none, long)

	got := server.Wait(t, 2)
	if all := fmt.Sprint(got[0]); strings.Contains(all, "Unsubscribe") {
		t.Errorf("a required message offers to unsubscribe: %s", all)
	}
	if parts := strings.Fields(got[1].Header.Get("List-Unsubscribe")); len(parts) != 2 || parts[0]+parts[1] != "<"+long.UnsubscribeURL+">" {
		t.Errorf("a long link became %q", parts)
	}
}

func TestThreadsBySource(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	otherTenant := adaptertest.Digest(1, 1)
	otherTenant.TenantID = "other"
	send(t, adapter, adaptertest.Digest(1, 1), adaptertest.Digest(2, 1), adaptertest.Single(), otherTenant, adaptertest.Digest(2, 2))

	var refs []string
	for _, m := range server.Wait(t, 5) {
		refs = append(refs, m.Header.Get("References"))
	}
	if refs[0] == "" || refs[1] != refs[0] || refs[2] == refs[0] || refs[3] == refs[0] || refs[4] != "" {
		t.Errorf("want only the first two in one thread, and the last in none: %q", refs)
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	m := adaptertest.Marked()
	digest := m
	digest.Items = []channel.Item{m.Items[0], m.Items[0]}
	send(t, adapter, m, digest)

	messages := server.Wait(t, 2)
	if got := messages[0].Subject; got != adaptertest.MarkupLine {
		t.Errorf("the subject is %q", got)
	}
	adaptertest.Contains(t, messages[0].Text, outline.Text(adaptertest.Markup))
	for _, got := range messages {
		if len(got.To) != 1 || len(got.Bcc) > 0 || got.Header.Get("Bcc") != "" {
			t.Errorf("a header was forged: %v", got.Header)
		}
		adaptertest.Contains(t, got.Text, adaptertest.MarkupLine)
		adaptertest.Contains(t, got.HTML, "<h1", html.EscapeString(adaptertest.MarkupLine))
		if strings.Contains(got.HTML, "<b>") || strings.Contains(got.HTML+got.Text, "javascript") || strings.Count(got.HTML, "href") != 1 {
			t.Errorf("markup or a link got through:\n%s", got.HTML)
		}
	}
}

func TestBadAddressIsPermanent(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	m := adaptertest.Single()
	for _, m.Address = range []string{"", "ada", "a@example.com, b@example.com", "a@example.com\r\nBcc: b@example.com"} {
		wantError(t, adapter.Send(t.Context(), m), true, "not one valid mailbox")
	}
	if got := server.Messages(t); len(got) > 0 {
		t.Errorf("sent %v", got)
	}
}

func TestRefusalsThenOneMessageUnderItsID(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	m := adaptertest.Single()
	for refusals, permanent := range map[testmail.Refusals]bool{
		{Sender: 421}: false, {Sender: 530}: false, {Sender: 552}: true, {Sender: 553}: true,
		{Recipient: 451}: false, {Recipient: 552}: false, {Recipient: 550}: true,
	} {
		server.Refuse(t, refusals)
		wantError(t, adapter.Send(t.Context(), m), permanent, fmt.Sprint("failed: ", refusals.Sender+refusals.Recipient))
	}
	server.Refuse(t, testmail.Refusals{})
	send(t, adapter, m)
	if got := server.Messages(t); len(got) != 1 || got[0].MessageID != m.ID+"@example.com" {
		t.Errorf("got %v", got)
	}
}

func TestEachTenantSendsUnderItsOwnLogin(t *testing.T) {
	t.Parallel()
	for _, security := range []email.Security{email.StartTLS, email.ImplicitTLS} {
		passwords := map[string]string{"acme": "one", "globex": "two"}
		server := testmail.Start(t, testmail.Options{
			StartTLS: security == email.StartTLS, ImplicitTLS: security == email.ImplicitTLS, Logins: passwords,
		})
		adapter := newAdapter(t, email.Config{
			Addr: server.Addr, Security: security, TLS: server.TLS,
			Credentials: func(_ context.Context, tenantID, _ string) (email.Credentials, error) {
				if passwords[tenantID] == "" {
					return email.Credentials{}, channel.Permanent(errors.New("no such tenant"))
				}
				return email.Credentials{Username: tenantID, Password: passwords[tenantID]}, nil
			},
		})
		m := adaptertest.Single()
		tenants := []string{"acme", "globex", "acme", "globex"}
		for _, m.TenantID = range tenants {
			send(t, adapter, m)
		}
		for i, got := range server.Wait(t, len(tenants)) {
			if got.Username != tenants[i] {
				t.Errorf("%s sent as %q", tenants[i], got.Username)
			}
		}

		passwords["globex"] = "wrong"
		wantError(t, adapter.Send(t.Context(), m), false, "SMTP login failed: 535 5.7.8")
		m.TenantID = "unknown"
		wantError(t, adapter.Send(t.Context(), m), true, "no such tenant")
	}
}

func TestSecureByDefault(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]testmail.Options{"does not offer STARTTLS": {}, "certificate": {StartTLS: true}} {
		server := testmail.Start(t, options)
		adapter := newAdapter(t, email.Config{Addr: server.Addr, Credentials: login("ada", "s3cret")})
		wantError(t, adapter.Send(t.Context(), adaptertest.Single()), false, want)
	}
}
