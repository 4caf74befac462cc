// Package slack posts messages with Slack's chat.postMessage. An address is the
// id of a channel or a user, such as "C024BE91L".
package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
)

// Config configures an [Adapter].
type Config struct {
	// Token returns a bot token with the chat:write scope. It is required, and
	// is called for every message. Its error is retried unless it is permanent.
	Token func(ctx context.Context, tenantID, address string) (string, error)
	// BaseURL is the root of the Web API: "https://slack.com/api" unless set.
	// It gets every token, and may be a local address.
	BaseURL string
}

// Adapter is a [channel.Adapter] for Slack.
type Adapter struct {
	config Config
	client *post.Client
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	if config.Token == nil {
		return nil, errors.New("slack: Config.Token is required")
	}
	config.BaseURL = strings.TrimSuffix(cmp.Or(config.BaseURL, "https://slack.com/api"), "/")
	if outline.Link(config.BaseURL) == "" {
		return nil, errors.New("slack: Config.BaseURL must be an absolute http or https URL")
	}
	return &Adapter{config: config, client: post.NewClient(true)}, nil
}

// Preview returns the JSON that Send would post.
func (a *Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	message, err := outline.Fit(m.Items, limits, render)
	if err != nil {
		return "", nil, err
	}
	message.Channel = m.Address
	body, err = json.Marshal(message)
	return post.ContentType, body, err
}

// Send posts m to the conversation at m.Address.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	_, body, err := a.Preview(m)
	if err != nil {
		return err
	}
	token, err := a.config.Token(ctx, m.TenantID, m.Address)
	if err != nil {
		return fmt.Errorf("look up the token: %w", err)
	}
	if token = strings.TrimSpace(token); token == "" {
		return channel.Permanent(errors.New("there is no token for this tenant and address"))
	}
	header := http.Header{"Authorization": {"Bearer " + token}}
	reply, err := a.client.JSON(ctx, a.config.BaseURL+"/chat.postMessage", header, body)
	if err != nil {
		return err
	}
	return outcome(reply, token)
}

// gone lists the errors that are about the conversation, and not the token or the message.
var gone = []string{"channel_not_found", "is_archived"}

// permanent lists the other errors that no retry mends. The rest are retried,
// invalid_auth and token_expired among them: the next lookup may find a good token.
var permanent = []string{
	"account_inactive", "invalid_blocks", "invalid_blocks_format",
	"messages_tab_disabled", "missing_scope", "msg_blocks_too_long", "msg_too_long", "not_in_channel",
	"restricted_action", "restricted_action_read_only_channel",
	"restricted_action_thread_only_channel", "token_revoked",
}

// outcome reads the body, since Slack answers most failures with a 200.
func outcome(reply post.Reply, token string) error {
	var result struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
	}
	_ = json.Unmarshal(reply.Body, &result) // what does not parse is not ok
	code := post.Code(result.Error, token)
	if err := reply.Err(code); err != nil || result.OK {
		return err
	}
	err := fmt.Errorf("chat.postMessage: %s", cmp.Or(code, "the reply was not understood"))
	if slices.Contains(gone, code) {
		return channel.Gone(err)
	}
	if slices.Contains(permanent, code) {
		return channel.Permanent(err)
	}
	return channel.RetryAfter(err, reply.Wait)
}
