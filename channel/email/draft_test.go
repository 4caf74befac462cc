package email_test

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

func composing(t *testing.T, config email.Config, change func(*email.Draft)) (*testmail.Server, *email.Adapter) {
	t.Helper()
	server := testmail.Start(t, testmail.Options{})
	config.Addr, config.Security = server.Addr, email.NoTLS
	config.Compose = func(_ context.Context, _ channel.Message, d *email.Draft) error {
		change(d)
		return nil
	}
	return server, newAdapter(t, config)
}

func wantHeaders(t *testing.T, got testmail.Message, headers map[string]string) {
	t.Helper()
	for name, want := range headers {
		if got, _ := new(mime.WordDecoder).DecodeHeader(got.Header.Get(name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestComposeChangesTheMail(t *testing.T) {
	t.Parallel()
	config := email.Config{ReplyTo: "help@example.com", Headers: map[string]string{"X-App": "tracker", "X-Tries": ""}}
	long := strings.Repeat("請", 200)
	server, adapter := composing(t, config, func(d *email.Draft) {
		d.From, d.Subject = "Doe, Jörg via Tracker <tasks@bücher.example>", "[Acme] "+d.Subject
		d.Headers["X-Tries"] += "1"
		d.Headers["auto-submitted"] = ""
		d.Attachments = []email.Attachment{
			{Name: "Rechnung März.pdf", Data: make([]byte, 200_000)},
			{Name: "../" + long + ".csv", ContentType: "text/csv", Data: []byte("a,b")},
		}
	})
	m := adaptertest.Single()
	send(t, adapter, m, m)

	got := server.Wait(t, 2)[1]
	wantHeaders(t, got, map[string]string{
		"Subject": "[Acme] Bob assigned you a task", "Reply-To": "<help@example.com>", "X-App": "tracker", "X-Tries": "1", "Auto-Submitted": "",
		"Return-Path": "<tasks@xn--bcher-kva.example>", "Message-Id": "<" + m.ID + "@example.com>",
	})
	if got.From.Name != "Doe, Jörg via Tracker" || got.Text != render(t, adapter, m).Text {
		t.Errorf("got %v and %q", got.From, got.Text)
	}
	want := []testmail.Attachment{
		{FileName: "Rechnung März.pdf", ContentType: "application/pdf", Size: 200_000},
		{FileName: ".._" + long[:246] + ".csv", ContentType: "text/csv", Size: 3},
	}
	if !slices.Equal(got.Attachments, want) {
		t.Errorf("got %v, want %v", got.Attachments, want)
	}
}

func TestADraftStartsNoOtherHeader(t *testing.T) {
	t.Parallel()
	const text = "Eve <eve@example.com>,\r\nBcc: eve@example.com\r\n\r\n=?utf-8?q?f?= (\""
	const line = "Eve <eve@example.com>, Bcc: eve@example.com =?utf-8?q?f?= (\""
	server, adapter := composing(t, email.Config{}, func(d *email.Draft) {
		d.From, d.ReplyTo, d.Subject, d.Headers["X-Note"] = text+" <notify@example.com>", text+" <help@example.com>", text, text
		d.Attachments = []email.Attachment{{Name: text, Data: []byte("x")}}
	})
	send(t, adapter, adaptertest.Single())

	got := server.Wait(t, 1)[0]
	wantHeaders(t, got, map[string]string{"Subject": line, "X-Note": line, "Bcc": ""})
	for name, address := range map[string]string{"From": "notify@example.com", "Reply-To": "help@example.com"} {
		if list, err := got.Header.AddressList(name); err != nil || len(list) != 1 || *list[0] != (mail.Address{Name: line, Address: address}) {
			t.Errorf("%s: got %v, %v", name, list, err)
		}
	}
	if len(got.Attachments) != 1 || got.Attachments[0].Size != 1 {
		t.Errorf("got %v", got.Attachments)
	}
}

func TestABadDraftNamesItsField(t *testing.T) {
	t.Parallel()
	var change func(*email.Draft)
	server, adapter := composing(t, email.Config{}, func(d *email.Draft) { change(d) })
	var want string
	for want, change = range map[string]func(*email.Draft){
		"From is not":                  func(d *email.Draft) { d.From = "a@example.com\r\nBcc: b@example.com" },
		"ReplyTo is not":               func(d *email.Draft) { d.ReplyTo = "a@example.com, b@example.com" },
		"Headers has a name":           func(d *email.Draft) { d.Headers["X: 1\r\nBcc"] = "b@example.com" },
		"Headers may not set bcc":      func(d *email.Draft) { d.Headers["bcc"] = "b@example.com" },
		"Headers may not set X-Belfry": func(d *email.Draft) { d.Headers["X-Belfry-Reference"] = "x" },
		"Headers has x-a twice":        func(d *email.Draft) { d.Headers["X-A"], d.Headers["x-a"] = "1", "2" },
		"Headers has more than":        func(d *email.Draft) { d.Headers["X-A"] = strings.Repeat("a", 1000) },
		"Attachments[0] has no Name":   func(d *email.Draft) { d.Attachments = make([]email.Attachment, 1) },
		"Attachments[0] has a Content": func(d *email.Draft) { d.Attachments = []email.Attachment{{Name: "a", ContentType: "a/b\r\nX: 1"}} },
	} {
		wantError(t, adapter.Send(t.Context(), adaptertest.Single()), true, "email.Draft."+want)
	}
	if got := server.Messages(t); len(got) > 0 {
		t.Errorf("sent %v", got)
	}
}

func TestComposeDecidesWhetherItsErrorIsRetried(t *testing.T) {
	t.Parallel()
	for _, err := range []error{errors.New("the store is down"), channel.Permanent(errors.New("no such invoice"))} {
		adapter := newAdapter(t, email.Config{Compose: func(context.Context, channel.Message, *email.Draft) error { return err }})
		wantError(t, adapter.Send(t.Context(), adaptertest.Single()), channel.IsPermanent(err), err.Error())
	}
}

func TestOneSubjectForASource(t *testing.T) {
	t.Parallel()
	adapter := newAdapter(t, email.Config{SubjectBySource: []string{"task"}})
	user, nameless, digest := adaptertest.Single(), adaptertest.Single(), adaptertest.Single()
	user.Items[0].SourceType, nameless.Items[0].SourceName, digest.Items = "user", "", slices.Repeat(digest.Items, 2)
	var got []string
	for _, m := range []channel.Message{adaptertest.Single(), digest, user, nameless, adaptertest.Digest(2, 2)} {
		got = append(got, render(t, adapter, m).Subject)
	}
	if want := []string{"Fix login", "Fix login", user.Items[0].Title, user.Items[0].Title, "2 new notifications"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryNameParses(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	names := []string{`CORP\jörg`, `CORP\joe`, `"Jo" <Ü>, (x)`, "=?utf-8?q?f?=", strings.Repeat("日本語🎉", 20)}
	m := adaptertest.Single()
	for _, m.Name = range names {
		send(t, adapter, m)
	}
	for i, got := range server.Wait(t, len(names)) {
		if to, err := mail.ParseAddress(got.Header.Get("To")); err != nil || to.Name != names[i] {
			t.Errorf("%s became %v, %v", names[i], to, err)
		}
	}
}

func TestProvidersGetTheirHeaders(t *testing.T) {
	t.Parallel()
	for addr, want := range map[string]string{
		"email-smtp.eu-west-1.amazonaws.com:587": "X-Belfry-Reference", "smtp.postmarkapp.com:587": "X-PM-KeepID",
		"smtp.sendgrid.net:587": "X-SMTPAPI", "smtp.example.com:587": "",
	} {
		// Sign sees the finished mail, and stops it before any connection is made.
		var got string
		adapter := newAdapter(t, email.Config{Addr: addr, Sign: func(_ context.Context, _ channel.Message, mail []byte) ([]byte, error) {
			got = string(mail)
			return nil, errors.New("stop")
		}})
		wantError(t, adapter.Send(t.Context(), adaptertest.Single()), false, "sign the mail: stop")
		for _, name := range []string{"X-Belfry-Reference", "X-PM-KeepID", "X-SMTPAPI"} {
			if strings.Contains(got, fmt.Sprintf("\r\n%s:", name)) != (name == want) {
				t.Errorf("%s: %s is wrong in\n%s", addr, name, got)
			}
		}
	}
}
