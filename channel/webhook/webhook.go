// Package webhook posts messages as signed JSON, in the manner of Standard
// Webhooks (https://www.standardwebhooks.com). An address is the host's own
// name for an endpoint.
package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/internal/signature"
)

// Config configures an [Adapter].
type Config struct {
	// Endpoint returns the endpoint that an address stands for. It is required,
	// and is called for every message. Its error is retried unless it is permanent.
	Endpoint func(ctx context.Context, tenantID, address string) (Endpoint, error)
	// AllowPrivate lets URLs use plain http, private addresses and the
	// environment's proxy. Leave it off wherever customers choose URLs.
	AllowPrivate bool
}

// Endpoint is where a message goes, and what signs it.
type Endpoint struct {
	URL string
	// Secrets holds at least one secret: "whsec_" and a key of 24 to 64 bytes in
	// base64. Each signs the message, so list the new and the old while you rotate.
	Secrets []string
}

// Adapter is a [channel.Adapter] for signed webhooks.
type Adapter struct {
	config Config
	client *post.Client
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	if config.Endpoint == nil {
		return nil, errors.New("webhook: Config.Endpoint is required")
	}
	return &Adapter{config: config, client: post.NewClient(config.AllowPrivate)}, nil
}

// Preview returns the [Payload] that Send would post.
func (a *Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	if len(m.Items) == 0 {
		return "", nil, outline.ErrNoItems
	}
	body, err = json.Marshal(payloadOf(m))
	return post.ContentType, body, channel.Permanent(err)
}

// Send signs m and posts it to the endpoint that m.Address names.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	_, body, err := a.Preview(m)
	if err != nil {
		return err
	}
	endpoint, err := a.config.Endpoint(ctx, m.TenantID, m.Address)
	if err != nil {
		return fmt.Errorf("look up the endpoint: %w", err)
	}
	header, err := signature.Header(m.ID, body, endpoint.Secrets)
	if err != nil {
		return channel.Permanent(fmt.Errorf("the endpoint's Secrets: %w", err))
	}
	reply, err := a.client.JSON(ctx, endpoint.URL, header, body)
	if err != nil {
		return err
	}
	if reply.Status == http.StatusGone { // how a receiver asks for no more
		return channel.Gone(reply.Err(""))
	}
	return reply.Err("")
}
