package email_test

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

// hangUp, as a reply, closes the connection.
const hangUp = "hang up"

// scripted is an SMTP server for what Mailpit cannot be made to do.
type scripted struct {
	// reply answers a command's verb, or "." for the end of a message, on a
	// connection that has carried so many messages. "" is the usual answer.
	reply func(verb string, carried int) string

	dials, messages, quits atomic.Int32
	// lines holds the last command of each verb, and readAhead whether more came with the last MAIL.
	lines     sync.Map
	readAhead atomic.Bool
}

func (s *scripted) adapter(t *testing.T) *email.Adapter {
	t.Helper()
	return newAdapter(t, s.start(t))
}

func (s *scripted) start(t *testing.T) email.Config {
	t.Helper()
	certificate, trust := testmail.Certificate()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		t.Fatal(err)
	}
	var sessions sync.WaitGroup
	// The wait ends only if the adapter has closed every connection.
	t.Cleanup(func() {
		listener.Close()
		sessions.Wait()
	})
	sessions.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.dials.Add(1)
			sessions.Go(func() { s.serve(conn) })
		}
	})
	return email.Config{Addr: listener.Addr().String(), Security: email.ImplicitTLS, TLS: trust, Credentials: login("ada", "s3cret")}
}

func (s *scripted) serve(conn net.Conn) {
	text := textproto.NewConn(conn)
	defer text.Close()
	usual := map[string]string{"": "220 ready", "EHLO": "250-hello\r\n250 AUTH PLAIN", "AUTH": "235 ok", "DATA": "354 go on", "QUIT": "221 bye"}
	for verb, carried := "", 0; ; {
		reply := cmp.Or(usual[verb], "250 ok")
		if s.reply != nil {
			reply = cmp.Or(s.reply(verb, carried), reply)
		}
		switch verb {
		case ".":
			carried++
			s.messages.Add(1)
		case "QUIT":
			s.quits.Add(1)
		}
		if reply == hangUp || text.PrintfLine("%s", reply) != nil {
			return
		}
		var err error
		if verb == "DATA" && strings.HasPrefix(reply, "354") {
			_, err = text.ReadDotBytes()
			verb = "."
		} else {
			var line string
			line, err = text.ReadLine()
			verb, _, _ = strings.Cut(line, " ")
			if s.lines.Store(verb, line); verb == "MAIL" {
				s.readAhead.Store(text.R.Buffered() > 0)
			}
		}
		if err != nil {
			return
		}
	}
}

func (s *scripted) line(verb string) string {
	line, _ := s.lines.Load(verb)
	return fmt.Sprint(line)
}

// replying returns a server that answers some verbs in its own way.
func replying(replies map[string]string) *scripted {
	return &scripted{reply: func(verb string, _ int) string { return replies[verb] }}
}

func (s *scripted) want(t *testing.T, dials, messages, quits int32) {
	t.Helper()
	if got, want := [3]int32{s.dials.Load(), s.messages.Load(), s.quits.Load()}, [3]int32{dials, messages, quits}; got != want {
		t.Errorf("dials, messages and quits are %v, want %v", got, want)
	}
}

func TestReusesAConnectionUntilClose(t *testing.T) {
	t.Parallel()
	server, m := new(scripted), adaptertest.Single()
	adapter := server.adapter(t)
	send(t, adapter, m, m, m)
	server.want(t, 1, 3, 0)
	adapter.Close()
	server.want(t, 1, 3, 1)
	send(t, adapter, m)
	server.want(t, 2, 4, 2)
}

func TestStartsOverWhenAKeptConnectionIsSpent(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{hangUp, "421 4.4.2 idle for too long", "554 too many messages in this session"} {
		server := &scripted{reply: func(verb string, carried int) string {
			if verb == "MAIL" && carried > 0 {
				return reply
			}
			return ""
		}}
		send(t, server.adapter(t), adaptertest.Single(), adaptertest.Single())
		server.want(t, 2, 2, 0)
	}
}

func TestDoesNotResendWhenTheLastReplyIsLost(t *testing.T) {
	t.Parallel()
	server := &scripted{reply: func(verb string, carried int) string {
		if verb == "." && carried > 0 {
			return hangUp
		}
		return ""
	}}
	adapter := server.adapter(t)
	send(t, adapter, adaptertest.Single())
	wantError(t, adapter.Send(t.Context(), adaptertest.Single()), false, "SMTP DATA failed")
	server.want(t, 1, 2, 0)
}

func TestOnlyADeadMailboxIsGone(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		verb, reply string
		gone        bool
	}{
		{"RCPT", "550 5.1.1 no such user", true},
		{"RCPT", "550-5.1.1 no such\r\n550 5.1.1 user", true},
		{"RCPT", "550 5.1.2 no such domain", true},
		{"RCPT", "553 5.1.3 bad syntax", true},
		{"RCPT", "551 5.1.6 moved", true},
		{"RCPT", "556 5.1.10 null MX", true},
		{"RCPT", "450 4.1.1 not verified yet", false},
		{"RCPT", "552 5.1.1 too many recipients", false},
		{"RCPT", "550 relaying denied", false},
		{"RCPT", "554 5.7.1 relaying denied", false},
		{"RCPT", "550 5.1.8 bad sender domain", false},
		{"RCPT", "550 5.2.2 mailbox full", false},
		{"MAIL", "550 5.1.1 no such sender", false},
	} {
		server := &scripted{reply: func(verb string, _ int) string { return map[string]string{tt.verb: tt.reply}[verb] }}
		if err := server.adapter(t).Send(t.Context(), adaptertest.Single()); err == nil || channel.IsGone(err) != tt.gone {
			t.Errorf("%+v: got %v, gone %t", tt, err, channel.IsGone(err))
		}
	}
}

func TestGivesUpWhenItsContextEnds(t *testing.T) {
	t.Parallel()
	for _, stall := range []string{"", "EHLO", "AUTH", "MAIL", "RCPT", "DATA", "."} {
		ctx, cancel := context.WithCancel(t.Context())
		server := &scripted{reply: func(verb string, _ int) string {
			if verb == stall {
				cancel()
				<-t.Context().Done()
			}
			return ""
		}}
		if err := server.adapter(t).Send(ctx, adaptertest.Single()); !errors.Is(err, context.Canceled) {
			t.Errorf("stalled at %q: got %v", stall, err)
		}
	}
}

func TestErrorsHoldNoPasswordOrAddress(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		verb, reply, want string
		permanent         bool
	}{
		{"", "554 no service here", "SMTP connection failed: 554 no service here", false},
		{"AUTH", "535 5.7.8 bad password s3cr...", "SMTP login failed: 535 5.7.8", false},
		{"AUTH", "s3cret", "SMTP login failed: the reply was not understood", false},
		{"RCPT", "550 5.1.1 <ada@example.com> is unknown", "SMTP RCPT failed: 550 5.1.1 <[address]> is unknown", true},
		{".", "451 s3cret AGFkYQBzM2NyZXQ=", "SMTP DATA failed: 451 [secret] [secret]", false},
		{".", "552 5.3.4 too big", "SMTP DATA failed: 552 5.3.4 too big", true},
	} {
		server := &scripted{reply: func(verb string, _ int) string { return map[string]string{tt.verb: tt.reply}[verb] }}
		err := server.adapter(t).Send(t.Context(), adaptertest.Single())
		wantError(t, err, tt.permanent, tt.want)
		if fmt.Sprint(err) != tt.want {
			t.Errorf("got more than %q: %v", tt.want, err)
		}
	}
}

func TestLogsInWithAuthLogin(t *testing.T) {
	t.Parallel()
	// The last two are "ada" and "s3cret" in base64.
	replies := map[string]string{"EHLO": "250-hello\r\n250 AUTH XOAUTH2 LOGIN", "AUTH": "334 VXNlcm5hbWU6", "YWRh": "334 UGFzc3dvcmQ6", "czNjcmV0": "235 ok"}
	server := &scripted{reply: func(verb string, _ int) string { return replies[verb] }}
	send(t, server.adapter(t), adaptertest.Single())
	server.want(t, 1, 1, 0)
}

func TestConcurrentSends(t *testing.T) {
	t.Parallel()
	server, adapter := plainMailpit(t)
	const senders, each = 8, 5
	var group sync.WaitGroup
	for sender := range senders {
		group.Go(func() {
			for i := range each {
				m := adaptertest.Single()
				m.ID = fmt.Sprintf("m%d-%d", sender, i)
				m.Address = m.ID + "@example.com"
				send(t, adapter, m)
			}
		})
	}
	group.Wait()

	seen := map[string]bool{}
	for _, got := range server.Messages(t) {
		if got.To[0].Address != got.MessageID || len(got.Bcc) > 0 || seen[got.MessageID] {
			t.Errorf("%s was repeated, or went to %v and %v", got.MessageID, got.To, got.Bcc)
		}
		seen[got.MessageID] = true
	}
	if len(seen) != senders*each {
		t.Errorf("%d messages arrived", len(seen))
	}
}
