// Package discord posts messages to Discord webhooks. An address is the host's
// own name for a webhook, since its URL is a secret.
package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
)

// Discord may block a client that does not name itself in this form.
const userAgent = "DiscordBot (https://github.com/belfry/belfry, 1)"

// Config configures an [Adapter].
type Config struct {
	// WebhookURL returns the URL that an address stands for. It is required, and
	// is called for every message. Its error is retried unless it is permanent.
	WebhookURL func(ctx context.Context, tenantID, address string) (string, error)
	// AllowPrivate lets URLs use plain http, private addresses and the
	// environment's proxy. Leave it off wherever customers choose URLs.
	AllowPrivate bool
}

// Adapter is a [channel.Adapter] for Discord.
type Adapter struct {
	config Config
	client *post.Client
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	if config.WebhookURL == nil {
		return nil, errors.New("discord: Config.WebhookURL is required")
	}
	return &Adapter{config: config, client: post.NewClient(config.AllowPrivate)}, nil
}

// Preview returns the JSON that Send would post.
func (a *Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	content, err := outline.Fit(m.Items, limits, render)
	if err != nil {
		return "", nil, err
	}
	const suppressEmbeds = 1 << 2
	body, err = json.Marshal(map[string]any{
		"content":          content,
		"allowed_mentions": map[string][]string{"parse": {}},
		"flags":            suppressEmbeds,
	})
	return post.ContentType, body, err
}

// Send posts m to the webhook that m.Address names.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	_, body, err := a.Preview(m)
	if err != nil {
		return err
	}
	webhook, err := a.config.WebhookURL(ctx, m.TenantID, m.Address)
	if err != nil {
		return fmt.Errorf("look up the webhook URL: %w", err)
	}
	reply, err := a.client.JSON(ctx, confirmed(webhook), http.Header{"User-Agent": {userAgent}}, body)
	if err != nil {
		return err
	}
	return outcome(reply)
}

// confirmed adds wait=true, without which Discord reports success for a message
// that it did not save. It keeps other parameters, such as thread_id.
func confirmed(webhook string) string {
	u, err := url.Parse(webhook)
	if err != nil {
		return webhook // the client refuses it, without quoting it
	}
	query := u.Query()
	query.Set("wait", "true")
	u.RawQuery = query.Encode()
	return u.String()
}

func outcome(reply post.Reply) error {
	var failure struct {
		Code       int32   `json:"code"`
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(reply.Body, &failure) // a proxy's error page has only its status
	reply.Wait = max(reply.Wait, post.Seconds(failure.RetryAfter))
	code := ""
	if failure.Code != 0 {
		code = fmt.Sprintf("code %d", failure.Code)
	}
	if reply.Status == http.StatusNotFound { // Discord restricts a client that calls such a webhook again
		return channel.Gone(reply.Err(code))
	}
	return reply.Err(code, http.StatusBadRequest, http.StatusUnauthorized)
}
