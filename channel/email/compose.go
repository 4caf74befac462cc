package email

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// letter is a message in its envelope. The addresses are in angle brackets.
type letter struct {
	from, to string
	data     []byte
}

func (a *Adapter) compose(m channel.Message) (letter, error) {
	to, err := mail.ParseAddress(m.Address)
	if err != nil {
		return letter{}, errors.New("the address is not one valid mailbox")
	}
	to.Name = outline.Cut(outline.Line(cmp.Or(m.Name, to.Name)), 60)
	content, err := a.Render(m)
	if err != nil {
		return letter{}, err
	}

	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	msg.FromMailAddress(a.from)
	msg.ToMailAddress(to)
	msg.Subject(literal(content.Subject))
	msg.SetMessageIDWithValue(m.ID + "@" + a.domain())
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetGenHeader("X-Auto-Response-Suppress", "OOF, AutoReply") // the same, for Exchange
	if thread := threadOf(m); thread != "" {
		root := "<" + thread + "@" + a.domain() + ">"
		msg.SetGenHeader(gomail.HeaderReferences, root)
		msg.SetGenHeader(gomail.HeaderInReplyTo, root)
	}
	if link := outline.Link(m.UnsubscribeURL); link != "" {
		msg.SetGenHeaderPreformatted(gomail.HeaderListUnsubscribe, "<"+fold(link)+">")
		msg.SetListUnsubscribePost()
	}
	msg.SetBodyString(gomail.TypeTextPlain, content.Text)
	msg.AddAlternativeString(gomail.TypeTextHTML, content.HTML)

	var data bytes.Buffer
	if _, err := msg.WriteTo(&data); err != nil {
		return letter{}, fmt.Errorf("encode the message: %w", err)
	}
	return letter{from: envelope(a.from), to: envelope(to), data: data.Bytes()}, nil
}

func envelope(a *mail.Address) string { return (&mail.Address{Address: a.Address}).String() }

func (a *Adapter) domain() string {
	return a.from.Address[strings.LastIndexByte(a.from.Address, '@')+1:]
}

// threadOf names the source of m, or is empty if m has several. It is a hash, so
// that an id of any shape is safe in a header.
func threadOf(m channel.Message) string {
	first := m.Items[0]
	for _, item := range m.Items {
		if item.SourceType != first.SourceType || item.SourceID != first.SourceID {
			return ""
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", m.TenantID, first.SourceType, first.SourceID))
	return fmt.Sprintf("source.%x", sum[:16])
}

// literal encodes a subject that holds "=?". Left alone, as go-mail leaves all
// ASCII, a mail client would decode it into some other text.
func literal(subject string) string {
	if !strings.Contains(subject, "=?") {
		return subject
	}
	var words []string
	for part := range slices.Chunk([]rune(subject), 11) { // 44 bytes at most, to keep a word within 75
		words = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(part)))+"?=")
	}
	return strings.Join(words, " ")
}

// fold breaks a link that would pass SMTP's 998 bytes a line. RFC 2369 has
// readers ignore the white space.
func fold(link string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(link), 970)), []byte("\r\n ")))
}
