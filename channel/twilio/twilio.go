// Package twilio sends text messages through Twilio. An address is a phone number
// in E.164, such as "+14155550100".
// It is written from Twilio's documentation, and has not met the service.
package twilio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/post"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/channel/internal/short"
)

const (
	maxSegments = 10 // the most that stay within Twilio's 1,600 characters
	longestLife = 10 * time.Hour
)

// Config configures an [Adapter].
type Config struct {
	// Credentials is required, and is called for every message and every callback. Its error
	// is retried unless it is permanent. A callback may name a tenant that does not exist.
	Credentials func(ctx context.Context, tenantID string) (Credentials, error)
	// Segments is the most that one text is billed as, from 1 to 10: 2 unless set.
	Segments int
	// CallbackURL is where Twilio reaches the handler of [Adapter.Callback], with no query.
	// Without it, a number is suppressed only if Twilio refuses it at once.
	CallbackURL string
	// BaseURL is "https://api.twilio.com" unless set. It gets every credential, and may be a local address.
	BaseURL string
}

// Adapter is a [channel.Adapter] for Twilio.
type Adapter struct {
	config Config
	client *post.Client
}

// New checks config and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	config.BaseURL = strings.TrimSuffix(cmp.Or(config.BaseURL, "https://api.twilio.com"), "/")
	config.Segments = cmp.Or(config.Segments, 2)
	switch {
	case config.Credentials == nil:
		return nil, errors.New("twilio: Config.Credentials is required")
	case config.Segments < 1 || config.Segments > maxSegments:
		return nil, errors.New("twilio: Config.Segments must be from 1 to 10")
	case outline.Link(config.BaseURL) == "":
		return nil, errors.New("twilio: Config.BaseURL must be an absolute http or https URL")
	case config.CallbackURL != "" && !isCallbackURL(config.CallbackURL):
		return nil, errors.New("twilio: Config.CallbackURL must be an absolute http or https URL with a path, and no login, query or underscore in its host")
	}
	return &Adapter{config: config, client: post.NewClient(true)}, nil
}

// Immediate is true: see [channel.IsImmediate].
func (*Adapter) Immediate() bool { return true }

// Preview returns the text that Send would send.
func (a *Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	text, err := render(m, a.config.Segments)
	return "text/plain; charset=utf-8", []byte(text), err
}

// Only this spelling is taken, because a callback reports it and a suppression must match it.
var numberShape = regexp.MustCompile(`^\+[1-9]\d{5,14}$`)

// Send texts m to the number at m.Address. Twilio has no idempotency key, so on any
// attempt but the first, Send first asks whether Twilio already has the text.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	text, err := render(m, a.config.Segments)
	if err != nil {
		return err
	}
	if !numberShape.MatchString(m.Address) {
		return channel.Permanent(errors.New("the address must be a phone number in E.164: a plus sign and digits"))
	}
	credentials, err := a.credentials(ctx, m.TenantID)
	if err != nil {
		return err
	}
	if m.Attempt > 1 {
		sent, err := a.wasSent(ctx, credentials, m, text)
		if err != nil {
			return fmt.Errorf("could not check whether an earlier attempt arrived: %w", err)
		}
		if sent {
			return nil
		}
	}

	form := url.Values{"To": {m.Address}, "Body": {text}, "ValidityPeriod": {strconv.FormatInt(short.Life(m, longestLife), 10)}}
	form.Set(credentials.senderField(), credentials.From)
	if a.config.CallbackURL != "" {
		form.Set("StatusCallback", a.config.CallbackURL+"?"+reference.Key+"="+reference.Of(m))
	}
	reply, err := a.call(ctx, credentials, http.MethodPost, "", form.Encode())
	if err != nil {
		return channel.RetryAfter(err, listDelay)
	}
	return outcome(reply)
}

// call makes a request of the account's messages.
func (a *Adapter) call(ctx context.Context, c Credentials, method, query, form string) (post.Reply, error) {
	header := http.Header{"Authorization": {c.authorization()}, "Content-Type": {"application/x-www-form-urlencoded"}}
	return a.client.Do(ctx, method, a.config.BaseURL+"/2010-04-01/Accounts/"+c.AccountSID+"/Messages.json"+query, header, []byte(form))
}
