// Package webpush sends notifications to browsers by Web Push (RFC 8030, 8291 and 8292).
// It needs no account with anybody. An address is a browser's subscription, as JSON.
// It is written from the RFCs, and has not met the browsers' push services.
package webpush

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/channel/internal/short"
)

const (
	// timeout is short, because any user can register an endpoint that never answers.
	timeout = 10 * time.Second
	// pause is how long a device is left alone after it was slow, or its service was busy.
	pause = time.Minute
	// longestLife is the most that Google's service takes.
	longestLife = 28 * 24 * time.Hour
)

// Config configures an [Adapter].
type Config struct {
	// PrivateKey is required. It is a VAPID key in base64url, as [GenerateKey] makes it.
	// Keep it: a subscription works only with the key that it was made for.
	PrivateKey string
	// OldPrivateKeys go on serving the browsers that have not yet subscribed with PrivateKey.
	OldPrivateKeys []string
	// Subject is required. It tells push services how to reach you: "mailto:ops@example.com" or an https URL.
	Subject string
	// AllowPrivate lets endpoints use http and private addresses. Any user can register
	// an endpoint, and could then make the server post into your network. It is for tests.
	AllowPrivate bool
}

// Adapter is a [channel.DeviceAdapter] for Web Push.
type Adapter struct {
	vapid        *vapid
	client       *post.Client
	allowPrivate bool
	turns        turns
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	v, err := newVAPID(config)
	if err != nil {
		return nil, err
	}
	return &Adapter{vapid: v, client: post.NewClient(config.AllowPrivate), allowPrivate: config.AllowPrivate}, nil
}

// Immediate is true: see [channel.IsImmediate].
func (*Adapter) Immediate() bool { return true }

// PublicKey returns the key that browsers subscribe with, in base64url.
func (a *Adapter) PublicKey() string { return a.vapid.current }

// CheckDevice refuses what is not a browser's subscription. Where its endpoint leads is checked at each send.
func (a *Adapter) CheckDevice(address string) error {
	_, err := parseSubscription(address, a.allowPrivate)
	return err
}

// Preview returns the JSON that Send would encrypt.
func (*Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	_, body, err = render(m)
	return post.ContentType, body, err
}

// Send pushes m to the browser at m.Address.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	note, plaintext, err := render(m)
	if err != nil {
		return err
	}
	to, err := parseSubscription(m.Address, a.allowPrivate)
	if err != nil {
		return channel.Permanent(fmt.Errorf("the address %w", err))
	}
	authorization, err := a.vapid.authorization(to, time.Now())
	if err != nil {
		return err
	}
	body, err := encrypt(plaintext, to)
	if err != nil {
		return err
	}
	header := headerOf(m, note, to)
	header.Set("Authorization", authorization)

	done, err := a.turns.take(ctx, user{m.TenantID, m.UserID})
	if err != nil {
		return err
	}
	defer done()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := a.client.Do(ctx, http.MethodPost, to.endpoint, header, body)
	if errors.Is(err, context.DeadlineExceeded) {
		return channel.RetryAfter(err, pause)
	} else if err != nil {
		return err
	}
	return outcome(reply, to)
}

func headerOf(m channel.Message, note short.Note, to subscription) http.Header {
	header := http.Header{"Content-Type": {"application/octet-stream"}, "Content-Encoding": {"aes128gcm"}}
	header.Set("TTL", strconv.FormatInt(short.Life(m, longestLife), 10))
	if m.Urgent {
		header.Set("Urgency", "high")
	}
	if !strings.HasSuffix(to.origin, ".push.apple.com") { // which is reported to refuse topics
		header.Set("Topic", note.Key)
	}
	return header
}

// outcome forgets a device only on word that its subscription has ended. A service may also answer
// 404 to the wrong key, so that counts only if the subscription says that it was made for ours.
func outcome(reply post.Reply, to subscription) error {
	switch reply.Status {
	case http.StatusGone:
		return channel.Gone(reply.Err(""))
	case http.StatusNotFound:
		if to.serverKey != "" {
			return channel.Gone(reply.Err(""))
		}
	case http.StatusUnauthorized, http.StatusForbidden:
		return channel.Permanent(reply.Err("the VAPID key or subject was refused"))
	case http.StatusRequestEntityTooLarge:
		return channel.TooLarge(reply.Err(""))
	case http.StatusTooManyRequests:
		if reply.Wait == 0 {
			reply.Wait = pause
		}
	}
	return reply.Err("", http.StatusBadRequest, http.StatusNotFound)
}
