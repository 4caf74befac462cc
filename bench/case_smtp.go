package main

import (
	"cmp"
	"context"
	"net"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
)

const (
	// smtpConnections is Belfry's default concurrency.
	smtpConnections = 16
	smtpSender      = "Tracker <notify@example.com>"
)

func smtpCase(ctx context.Context, b *bench) error {
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	n := b.size(400)
	measured, err := b.compare(count(n)+" events", []string{belfryVariant, riverVariant}, func(variant string) (figures, error) {
		accepted := newOutbox(everyday, n, 1, 0)
		sink, err := startSink(ctx, accepted)
		if err != nil {
			return nil, err
		}
		defer sink.close()
		mailer, err := email.New(email.Config{Addr: sink.Addr().String(), From: smtpSender, Security: email.NoTLS})
		if err != nil {
			return nil, err
		}
		defer mailer.Close()

		with := setup{adapter: mailer, concurrency: smtpConnections, river: b.river.or(riverForSMTP)}
		if variant == riverVariant {
			if with.adapter, err = dialGoMail(ctx, sink.Addr().(*net.TCPAddr), mailer); err != nil {
				return nil, err
			}
		}
		return deliverTo(ctx, db, variant, with, n, accepted)
	})
	b.reportRuns("mails accepted over "+count(smtpConnections)+" connections, at 5 ms a round trip", perSecond, measured, "messages/s",
		atLeast(1.5).times(riverVariant), atLeast(2).times(riverVariant))
	return err
}

// riverForSMTP has more workers than connections, so that no connection waits for a fetch.
var riverForSMTP = riverTuning{Workers: 200, Pool: 20, Cooldown: 20 * time.Millisecond, Poll: 100 * time.Millisecond}

// dialGoMail returns go-mail at its fastest: on open connections, with no NOOP or
// RSET between mails. It sends what layout renders. The sink ends its connections.
func dialGoMail(ctx context.Context, sink *net.TCPAddr, layout *email.Adapter) (channel.AdapterFunc, error) {
	client, err := gomail.NewClient(sink.IP.String(), gomail.WithTLSPolicy(gomail.NoTLS), gomail.WithPort(sink.Port),
		gomail.WithoutNoop(), gomail.WithoutRset(), gomail.WithTimeout(caseTimeout))
	if err != nil {
		return nil, err
	}
	idle := make(chan *smtp.Client, smtpConnections)
	for range smtpConnections {
		conn, err := client.DialToSMTPClientWithContext(ctx)
		if err != nil {
			return nil, err
		}
		idle <- conn
	}
	return func(_ context.Context, m channel.Message) error {
		content, err := layout.Render(m)
		msg := gomail.NewMsg()
		if err := cmp.Or(err, msg.From(smtpSender), msg.AddToFormat(m.Name, m.Address)); err != nil {
			return err
		}
		msg.Subject(content.Subject)
		msg.SetBodyString(gomail.TypeTextPlain, content.Text)
		msg.AddAlternativeString(gomail.TypeTextHTML, content.HTML)

		conn := <-idle
		defer func() { idle <- conn }()
		return client.SendWithSMTPClient(conn, msg)
	}, nil
}
