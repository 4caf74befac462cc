// Package outbox stands in for a mail server, a chat service and Twilio, so that the
// example runs with nothing to configure. It keeps the latest messages in memory.
package outbox

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/channel/twilio"
)

// capacity is how many messages each recipient keeps.
const capacity = 100

// Message is an email or a text to a user, or a post to a team channel.
type Message struct {
	channel.Message
	// Email is nil for a text or a post.
	Email       *email.Content
	Attachments []email.Attachment
	// Text is empty for an email or a post.
	Text string
}

// Outbox holds what its adapters were asked to send.
type Outbox struct {
	config email.Config
	mailer *email.Adapter
	poster *slack.Adapter
	texter *twilio.Adapter

	mu       sync.Mutex
	messages []Message
}

// New returns an empty Outbox. It only renders, so config.Addr is never dialled.
func New(config email.Config) (*Outbox, error) {
	mailer, mailErr := email.New(config)
	poster, postErr := slack.New(slack.Config{Token: func(context.Context, string, string) (string, error) { return "", nil }})
	texter, textErr := twilio.New(twilio.Config{
		Credentials: func(context.Context, string) (twilio.Credentials, error) { return twilio.Credentials{}, nil },
	})
	return &Outbox{config: config, mailer: mailer, poster: poster, texter: texter}, cmp.Or(mailErr, postErr, textErr)
}

// Email returns an adapter that keeps each email as the real one would send it.
func (o *Outbox) Email() channel.Adapter { return keptEmail{o} }

type keptEmail struct{ *Outbox }

func (e keptEmail) Send(ctx context.Context, m channel.Message) error {
	content, err := e.mailer.Render(m)
	if err != nil {
		return channel.Permanent(err)
	}
	draft := email.Draft{From: e.config.From, Subject: content.Subject, Headers: make(map[string]string)}
	if err := e.config.Compose(ctx, m, &draft); err != nil {
		return err
	}
	e.keep(Message{Message: m, Email: &content, Attachments: draft.Attachments})
	return nil
}

// Preview lets the operator console show the email.
func (e keptEmail) Preview(m channel.Message) (string, []byte, error) { return e.mailer.Preview(m) }

// SMS returns an adapter that keeps each text as the real one would send it.
func (o *Outbox) SMS() channel.Adapter { return keptText{o.texter, o} }

// keptText is Twilio's adapter in all but Send.
type keptText struct {
	*twilio.Adapter
	outbox *Outbox
}

func (t keptText) Send(_ context.Context, m channel.Message) error {
	_, text, err := t.Preview(m)
	if err == nil {
		t.outbox.keep(Message{Message: m, Text: string(text)})
	}
	return err
}

// Chat returns an adapter that keeps each post.
func (o *Outbox) Chat() channel.Adapter { return keptPost{o} }

type keptPost struct{ *Outbox }

func (p keptPost) Send(_ context.Context, m channel.Message) error {
	p.keep(Message{Message: m})
	return nil
}

// Preview lets the operator console show the post, as Slack would get it.
func (p keptPost) Preview(m channel.Message) (string, []byte, error) { return p.poster.Preview(m) }

func (o *Outbox) keep(m Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var theirs int
	o.messages = slices.DeleteFunc(slices.Insert(o.messages, 0, m), func(kept Message) bool {
		if kept.Channel != m.Channel || kept.Address != m.Address {
			return false
		}
		theirs++
		return theirs > capacity
	})
}

// Messages returns what has been kept, newest first.
func (o *Outbox) Messages() []Message {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.messages)
}
