package email

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/mail"

	gomail "github.com/wneessen/go-mail"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// letter is a message in its envelope. The addresses are in angle brackets.
type letter struct {
	from, to string
	data     []byte
	// needsUTF8 is set if an address has more than ASCII before its @.
	needsUTF8 bool
}

// compose makes the letter of m. Only the host's functions fail in a way that is retried.
func (a *Adapter) compose(ctx context.Context, m channel.Message) (letter, error) {
	to, err := parseMailbox(m.Address)
	if err != nil {
		return letter{}, channel.Permanent(fmt.Errorf("the address %w", err))
	}
	to.Name = cmp.Or(m.Name, to.Name)
	content, err := a.Render(m)
	if err != nil {
		return letter{}, channel.Permanent(err)
	}
	draft, err := a.draft(ctx, m, content.Subject)
	if err != nil {
		return letter{}, err
	}
	l, err := a.encode(m, to, draft, content)
	if err != nil {
		return letter{}, channel.Permanent(fmt.Errorf("email.Draft.%w", err))
	}
	if a.config.Sign != nil {
		if l.data, err = a.config.Sign(ctx, m, l.data); err != nil {
			return letter{}, fmt.Errorf("sign the mail: %w", err)
		}
	}
	return l, nil
}

// encode checks d, and writes the mail. Its error starts with the name of a field of d.
func (a *Adapter) encode(m channel.Message, to *mail.Address, d Draft, content Content) (letter, error) {
	from, err := parseNamed(d.From)
	if err != nil {
		return letter{}, fmt.Errorf("%s %w", "From", err)
	}
	mailboxes := map[gomail.Header]*mail.Address{"From": from, "To": to}
	if d.ReplyTo != "" {
		if mailboxes["Reply-To"], err = parseNamed(d.ReplyTo); err != nil {
			return letter{}, fmt.Errorf("%s %w", "ReplyTo", err)
		}
	}
	extra := a.usualHeaders(m)
	if err := cmp.Or(extra.add(d.Headers), a.config.Provider.mark(extra, m)); err != nil {
		return letter{}, fmt.Errorf("%s %w", "Headers", err)
	}

	l := letter{from: envelope(from), to: envelope(to)}
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	for name, mailbox := range mailboxes {
		msg.SetGenHeaderPreformatted(name, formatMailbox(mailbox))
		l.needsUTF8 = l.needsUTF8 || !isASCII(mailbox.Address)
	}
	msg.Subject(literal(outline.Cut(oneLine(d.Subject), maxSubject)))
	msg.SetMessageIDWithValue(m.ID + "@" + domainOf(a.from))
	for _, h := range extra {
		if h.value != "" {
			msg.SetGenHeader(gomail.Header(h.name), literal(h.value))
		}
	}
	if link := outline.Link(m.UnsubscribeURL); link != "" {
		msg.SetGenHeaderPreformatted(gomail.HeaderListUnsubscribe, "<"+fold(link)+">")
		msg.SetListUnsubscribePost()
	}
	msg.SetBodyString(gomail.TypeTextPlain, content.Text)
	msg.AddAlternativeString(gomail.TypeTextHTML, content.HTML)
	for i, file := range d.Attachments {
		if err := attach(msg, file); err != nil {
			return letter{}, fmt.Errorf("%s[%d] %w", "Attachments", i, err)
		}
	}

	var data bytes.Buffer
	if _, err := msg.WriteTo(&data); err != nil {
		return letter{}, fmt.Errorf("%s cannot be encoded: %w", "Attachments", err)
	}
	l.data = data.Bytes()
	return l, nil
}
