// Package outbox stands in for a mail server and a chat service, so that the
// example runs with nothing to configure. It keeps the latest messages in memory.
package outbox

import (
	"context"
	"slices"
	"sync"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
)

const capacity = 100

// Message is an email to a user, or a post to a team channel.
type Message struct {
	channel.Message
	// Email is nil for a post.
	Email *email.Content
}

// Outbox is a [channel.Adapter] that sends nothing.
type Outbox struct {
	mailer *email.Adapter

	mu       sync.Mutex
	messages []Message
}

// New returns an empty Outbox.
func New() (*Outbox, error) {
	// The mailer only renders, so Addr is never dialled.
	mailer, err := email.New(email.Config{Addr: "smtp.example.com:587", From: "Tracker <notify@example.com>"})
	return &Outbox{mailer: mailer}, err
}

// Send keeps m. If it is for a user, it also keeps the email that they would get.
func (o *Outbox) Send(_ context.Context, m channel.Message) error {
	kept := Message{Message: m}
	if m.UserID != "" {
		content, err := o.mailer.Render(m)
		if err != nil {
			return channel.Permanent(err)
		}
		kept.Email = &content
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.messages = append([]Message{kept}, o.messages[:min(len(o.messages), capacity-1)]...)
	return nil
}

// Messages returns what has been kept, newest first.
func (o *Outbox) Messages() []Message {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.messages)
}
