// Package fcm sends push notifications to Android and iOS apps through the HTTP v1 API
// of Firebase Cloud Messaging. An address is a device's registration token.
// It is written from Google's documentation, and has not met the service.
package fcm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/account"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/channel/internal/push"
)

// Config configures an [Adapter].
type Config struct {
	// Credentials is required, and is called for every message. Its error is retried unless it is permanent.
	Credentials func(ctx context.Context, tenantID string) (Credentials, error)
	// BaseURL is "https://fcm.googleapis.com" unless set. It gets every access token, and may be a local address.
	BaseURL string
	// TokenURL is "https://oauth2.googleapis.com/token" unless set. The token_uri of a service
	// account is never used, because the file may come from a customer.
	TokenURL string
}

// Adapter is a [channel.DeviceAdapter] for FCM.
type Adapter struct {
	config   Config
	client   *post.Client
	sessions push.Sessions[Credentials, *session]
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	config.BaseURL = strings.TrimSuffix(cmp.Or(config.BaseURL, "https://fcm.googleapis.com"), "/")
	config.TokenURL = cmp.Or(config.TokenURL, "https://oauth2.googleapis.com/token")
	switch {
	case config.Credentials == nil:
		return nil, errors.New("fcm: Config.Credentials is required")
	case outline.Link(config.BaseURL) == "":
		return nil, errors.New("fcm: Config.BaseURL must be an absolute http or https URL")
	case outline.Link(config.TokenURL) == "":
		return nil, errors.New("fcm: Config.TokenURL must be an absolute http or https URL")
	}
	return &Adapter{config: config, client: post.NewClient(true)}, nil
}

// Immediate is true: see [channel.IsImmediate].
func (*Adapter) Immediate() bool { return true }

// Google promises no format, so this only turns away what is plainly something else.
var tokenShape = regexp.MustCompile(`^[\w:.~+/=%-]{22,}$`)

// CheckDevice refuses what cannot be a registration token.
func (*Adapter) CheckDevice(address string) error {
	if !tokenShape.MatchString(address) || strings.Contains(address, "://") {
		return errors.New("must be an FCM registration token")
	}
	return nil
}

// Preview returns the JSON that Send would post, without the device's token.
func (*Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	body, err = render(m, "")
	return post.ContentType, body, err
}

// Send pushes m to the device at m.Address.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	body, err := render(m, m.Address)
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
	s, err := a.sessions.Get(credentials, credentials.open)
	if err != nil {
		return err
	}
	token, err := s.accessToken(ctx, a.client, a.config.TokenURL)
	if err != nil {
		return fmt.Errorf("get an access token: %w", err)
	}
	reply, err := a.client.JSON(ctx, a.config.BaseURL+"/v1/projects/"+url.PathEscape(s.project)+"/messages:send", push.Bearer(token.AccessToken), body)
	if err != nil {
		return err
	}
	code := errorCode(reply)
	if reply.Status == http.StatusUnauthorized && code != "THIRD_PARTY_AUTH_ERROR" {
		s.token.CompareAndSwap(token, nil)
	}
	if reply.Status == http.StatusOK {
		s.reached.Store(m.TenantID, true)
	}
	// A registration token names its project, so the wrong one gives SENDER_ID_MISMATCH. An installation
	// id, which has no colon, may simply be unknown there: the project must first have reached the tenant.
	_, reached := s.reached.Load(m.TenantID)
	return outcome(reply, code, m.Address, reached || strings.Contains(m.Address, ":"))
}
