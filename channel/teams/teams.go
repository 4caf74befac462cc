// Package teams posts Adaptive Cards to Microsoft Teams, through a workflow that
// starts "When a Teams webhook request is received". An address is the host's
// own name for a workflow, since its URL is a secret.
package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/internal/pace"
)

// Config configures an [Adapter].
type Config struct {
	// WebhookURL returns the URL of the workflow at an address. It is required,
	// and is called for every message. Its error is retried unless it is permanent.
	WebhookURL func(ctx context.Context, tenantID, address string) (string, error)
	// AllowPrivate lets URLs use plain http, private addresses and the
	// environment's proxy. Leave it off wherever customers choose URLs.
	AllowPrivate bool
	// PostsPerFiveMinutes is the most that all processes together send to one workflow: 25 unless set,
	// which is all that Teams will post. The rest waits.
	PostsPerFiveMinutes int
}

// A workflow posts 25 cards in five minutes. It accepts more, and then drops them.
const (
	defaultPosts = 25
	window       = 5*time.Minute + 20*time.Second // with room for the time that a request takes
)

// Adapter is a [channel.Adapter] for Microsoft Teams.
type Adapter struct {
	config Config
	client *post.Client
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	if config.WebhookURL == nil {
		return nil, errors.New("teams: Config.WebhookURL is required")
	}
	if config.PostsPerFiveMinutes < 0 {
		return nil, errors.New("teams: Config.PostsPerFiveMinutes is negative")
	}
	return &Adapter{config: config, client: post.NewClient(config.AllowPrivate)}, nil
}

// Preview returns the JSON that Send would post.
func (a *Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	body, err = outline.Fit(m.Items, limits, render)
	return post.ContentType, body, err
}

// Send starts the workflow that m.Address names. Success means that the workflow
// accepted m: it posts the card afterwards, and does not report back.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	_, body, err := a.Preview(m)
	if err != nil {
		return err
	}
	workflow, err := a.config.WebhookURL(ctx, m.TenantID, m.Address)
	if err != nil {
		return fmt.Errorf("look up the workflow URL: %w", err)
	}
	switch wait, err := pace.Take(ctx, workflow, pace.Limit{Sends: cmp.Or(a.config.PostsPerFiveMinutes, defaultPosts), Per: window}); {
	case err != nil:
		return fmt.Errorf("count the workflow's posts: %w", err)
	case wait > 0:
		return channel.RetryAfter(errors.New("the workflow has had all that it can post in five minutes"), wait)
	}
	reply, err := a.client.JSON(ctx, workflow, nil, body)
	if err != nil {
		return err
	}
	return outcome(reply, workflow)
}

func outcome(reply post.Reply, workflow string) error {
	var failure struct{ Error struct{ Code string } }
	_ = json.Unmarshal(reply.Body, &failure) // a proxy's error page has only its status
	code := post.Code(failure.Error.Code, workflow)
	if reply.Status == http.StatusGone || reply.Status == http.StatusNotFound && code == "WorkflowNotFound" {
		return channel.Gone(reply.Err(code))
	}
	return reply.Err(code, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden,
		http.StatusNotFound, http.StatusRequestEntityTooLarge)
}
