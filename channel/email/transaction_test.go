package email_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func offering(extension string) string { return "250-hello\r\n250-" + extension + "\r\n250 AUTH PLAIN" }

func TestPipelinesOnlyWhereOffered(t *testing.T) {
	t.Parallel()
	for extension, want := range map[string]bool{"PIPELINING": true, "8BITMIME": false} {
		server := replying(map[string]string{"EHLO": offering(extension)})
		send(t, server.adapter(t), adaptertest.Single(), adaptertest.Single())
		if server.want(t, 1, 2, 0); server.readAhead.Load() != want {
			t.Errorf("with %s, pipelined is %t", extension, !want)
		}
	}
}

func TestAPipelinedRefusalSendsNothing(t *testing.T) {
	t.Parallel()
	server := replying(map[string]string{"EHLO": offering("PIPELINING"), "RCPT": "550 5.1.1 no such user"})
	wantError(t, server.adapter(t).Send(t.Context(), adaptertest.Single()), true, "SMTP RCPT failed: 550")
	server.want(t, 1, 0, 0)
}

func TestARelayWithoutSMTPUTF8(t *testing.T) {
	t.Parallel()
	server, m := new(scripted), adaptertest.Single()
	adapter := server.adapter(t)
	m.Address = "bob@Bücher.example"
	send(t, adapter, m)
	if got := server.line("MAIL") + server.line("RCPT"); got != "MAIL FROM:<notify@example.com>RCPT TO:<bob@xn--bcher-kva.example>" {
		t.Errorf("got %s", got)
	}
	m.Address = "jörg@example.com"
	wantError(t, adapter.Send(t.Context(), m), true, "does not offer SMTPUTF8")
}

func TestGreetsWithAFullName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"", "app.example.org"} {
		server := new(scripted)
		config := server.start(t)
		config.HelloName = name
		send(t, newAdapter(t, config), adaptertest.Single())
		if got := server.line("EHLO"); !strings.Contains(got, cmp.Or(name, ".")) {
			t.Errorf("got %s", got)
		}
	}
}

func TestWhatTheSenderCanMendIsRetried(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		verb, reply string
		permanent   bool
	}{
		{"DATA", "550-5.4.5 Daily user sending limit\r\n550 5.4.5 exceeded", false},
		{".", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", false},
		{".", "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:SubmissionQuotaExceededException", false},
		{"RCPT", "550 5.1.90 You have reached your daily limit", false},
		{"RCPT", "504 5.5.2 <web1>: Helo command rejected: need fully-qualified hostname", false},
		{"RCPT", "550 5.7.1 <helo@example.com>: refused", true},
	} {
		err := replying(map[string]string{tt.verb: tt.reply}).adapter(t).Send(t.Context(), adaptertest.Single())
		wantError(t, err, tt.permanent, tt.reply[:3])
	}
}

func TestLogsInWithAToken(t *testing.T) {
	t.Parallel()
	const offer = "250-hello\r\n250 AUTH PLAIN XOAUTH2"
	try := func(server *scripted) error {
		config := server.start(t)
		config.Credentials = func(context.Context, string, string) (email.Credentials, error) {
			return email.Credentials{Username: "ada", Token: "t0ken"}, nil
		}
		return newAdapter(t, config).Send(t.Context(), adaptertest.Single())
	}
	server := replying(map[string]string{"EHLO": offer})
	want := "AUTH XOAUTH2 " + base64.StdEncoding.EncodeToString([]byte("user=ada\x01auth=Bearer t0ken\x01\x01"))
	if err := try(server); err != nil || server.line("AUTH") != want {
		t.Errorf("got %v after %s", err, server.line("AUTH"))
	}
	wantError(t, try(new(scripted)), false, "does not offer AUTH XOAUTH2")
	wantError(t, try(replying(map[string]string{"EHLO": offer, "AUTH": "535 5.7.3 t0ken has expired"})), false, "SMTP login failed: 535 5.7.3")
	wantError(t, try(replying(map[string]string{"EHLO": offer, ".": "451 t0ken"})), false, "451 [secret]")
}

func hostWith(t *testing.T, adapter channel.Adapter) *testhost.Host {
	t.Helper()
	return testhost.New(t, func(c *belfry.Config) {
		c.Channels["email"], c.Catalog[0].Channels = adapter, []string{"email"}
	})
}

func TestTooLargeHasItsOwnCodeAndCanBeReplayed(t *testing.T) {
	t.Parallel()
	var limit atomic.Int32
	limit.Store(100)
	server := &scripted{reply: func(verb string, _ int) string {
		return map[string]string{"EHLO": offering(fmt.Sprint("SIZE ", limit.Load()))}[verb]
	}}
	h := hostWith(t, server.adapter(t))
	id := h.Log(testhost.Event("1", "Receipt", "bob"))
	h.Drain()
	testhost.Equal(t, h.Trace(id, "bob").Recipients[0].Deliveries[0].Code, contract.CodeMessageTooLarge)
	server.want(t, 1, 0, 1)

	limit.Store(1 << 20)
	testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{ErrorCode: contract.CodeMessageTooLarge})
	h.Drain()
	server.want(t, 2, 1, 1)
	adaptertest.Contains(t, server.line("MAIL"), " SIZE=")
}

func TestASpentQuotaHoldsTheChannelUntilItIsBack(t *testing.T) {
	t.Parallel()
	var spent atomic.Bool
	spent.Store(true)
	server := &scripted{reply: func(verb string, _ int) string {
		if verb == "DATA" && spent.Load() {
			return "550 5.4.5 Daily user sending limit exceeded"
		}
		return ""
	}}
	h := hostWith(t, server.adapter(t))
	users := make([]string, 60)
	for i := range users {
		users[i] = fmt.Sprint("user", i)
	}
	h.Log(testhost.Event("1", "News", users...))
	h.Drain()
	if dials := server.dials.Load(); dials >= 60 {
		t.Errorf("the relay was asked %d times", dials)
	}
	spent.Store(false)
	h.Advance(24 * time.Hour)
	h.Drain()
	testhost.Equal(t, server.messages.Load(), 60)
}
