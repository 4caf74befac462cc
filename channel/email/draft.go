package email

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// Draft is what [Config.Compose] may change of a mail. It starts from the
// settings and the rendered subject. No field can start another header.
type Draft struct {
	// From and ReplyTo are one mailbox each. All that precedes the last "<" is the
	// name, so actor + " via Tracker <notify@example.com>" is safe for any actor.
	// From is also the envelope's sender. ReplyTo may be empty.
	From, ReplyTo string
	Subject       string
	// Headers is never nil. It may replace Auto-Submitted, X-Auto-Response-Suppress,
	// References and In-Reply-To, and an empty value removes one. The other headers
	// that the adapter writes are refused, as are Cc and Bcc.
	Headers     map[string]string
	Attachments []Attachment
}

// Attachment is a file in a mail. Belfry never stores it.
type Attachment struct {
	// Name is required. Without a ContentType, its extension decides the type.
	Name, ContentType string
	Data              []byte
}

func (a *Adapter) draft(ctx context.Context, m channel.Message, subject string) (Draft, error) {
	d := Draft{From: a.config.From, ReplyTo: a.config.ReplyTo, Subject: subject, Headers: make(map[string]string)}
	maps.Copy(d.Headers, a.config.Headers)
	if a.config.Compose != nil {
		if err := a.config.Compose(ctx, m, &d); err != nil {
			return Draft{}, fmt.Errorf("compose the mail: %w", err)
		}
	}
	return d, nil
}

// sourceSubject is the subject that all mail about m's source shares, or empty if there is none.
func (a *Adapter) sourceSubject(m channel.Message) string {
	if len(m.Items) == 0 || !slices.Contains(a.config.SubjectBySource, m.Items[0].SourceType) || threadOf(m) == "" {
		return ""
	}
	return outline.Cut(outline.Line(m.Items[len(m.Items)-1].SourceName), maxSubject)
}
