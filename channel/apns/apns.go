// Package apns sends push notifications to Apple's devices, over HTTP/2 with a signing key.
// An address is a device token in hexadecimal.
// It is written from Apple's documentation, and has not met the service.
package apns

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/account"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/channel/internal/push"
	"github.com/belfry/belfry/channel/internal/short"
)

const maxBytes = 4096

// Config configures an [Adapter].
type Config struct {
	// Credentials is required, and is called for every message. Its error is retried unless it is permanent.
	Credentials func(ctx context.Context, tenantID string) (Credentials, error)
	// BaseURL replaces both of Apple's servers. It must speak HTTP/2, gets every token, and may be a local address.
	BaseURL string
}

// Adapter is a [channel.DeviceAdapter] for APNs.
type Adapter struct {
	config   Config
	sessions push.Sessions[signingKey, *session]
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	if config.Credentials == nil {
		return nil, errors.New("apns: Config.Credentials is required")
	}
	if config.BaseURL != "" && outline.Link(config.BaseURL) == "" {
		return nil, errors.New("apns: Config.BaseURL must be an absolute http or https URL")
	}
	config.BaseURL = strings.TrimSuffix(config.BaseURL, "/")
	return &Adapter{config: config}, nil
}

// Close drops the connections that are idle, which otherwise stay open for an hour.
func (a *Adapter) Close() error {
	a.sessions.Each(func(s *session) { s.client.Close() })
	return nil
}

// Immediate is true: see [channel.IsImmediate].
func (*Adapter) Immediate() bool { return true }

// A token has 32 bytes today, and more on a simulator. Apple promises no length.
var tokenShape = regexp.MustCompile(`^([0-9a-f]{2}){32,}$`)

// CheckDevice refuses what cannot be a device token. It takes only lower case, so
// that one phone cannot be registered to two users under two spellings.
func (*Adapter) CheckDevice(address string) error {
	if !tokenShape.MatchString(address) {
		return errors.New("must be an APNs device token, in lower-case hexadecimal")
	}
	return nil
}

// Preview returns the JSON that Send would post.
func (*Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	_, body, err = render(m)
	return post.ContentType, body, err
}

func render(m channel.Message) (note short.Note, body []byte, err error) {
	if note, err = short.Of(m); err != nil {
		return note, nil, err
	}
	body, err = short.Fit(note, func(n short.Note) ([]byte, bool) {
		aps := push.APSOf(m, n)
		aps.Alert = push.Alert{Title: n.Title, Body: n.Body}
		encoded, err := json.Marshal(map[string]any{"aps": aps, "belfry": push.DetailsOf(m, n)})
		return encoded, err == nil && len(encoded) <= maxBytes
	})
	return note, body, err
}

// Send pushes m to the device at m.Address.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	note, body, err := render(m)
	if err != nil {
		return err
	}
	if err := a.CheckDevice(m.Address); err != nil {
		return channel.Permanent(fmt.Errorf("the address %w", err))
	}
	credentials, err := account.Credentials(ctx, m.TenantID, a.config.Credentials)
	if err != nil {
		return err
	}
	if err := credentials.checkNames(); err != nil {
		return err
	}
	key := credentials.signingKey()
	s, err := a.sessions.Get(key, key.open)
	if err != nil {
		return err
	}
	token, err := s.providerToken(time.Now(), renewAfter)
	if err != nil {
		return err
	}
	header := push.Bearer(token)
	header.Set("apns-id", m.ID)
	header.Set("apns-topic", credentials.Topic)
	for name, value := range push.AppleHeaders(m, note) {
		header.Set(name, value)
	}
	reply, err := s.client.JSON(ctx, cmp.Or(a.config.BaseURL, credentials.server())+"/3/device/"+m.Address, header, body)
	if err != nil {
		return err
	}
	refused := refusalIn(reply)
	if refused.Reason == "ExpiredProviderToken" { // our clock is behind Apple's
		_, _ = s.providerToken(time.Now(), renewNoSooner) // if it fails, so does the next send
	}
	return outcome(reply, refused, m)
}
