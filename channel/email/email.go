// Package email sends messages through an SMTP relay, as HTML with a text
// alternative. An address is one mailbox, such as "ada@example.com".
package email

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"net"
	"net/mail"
	"os"
	"regexp"
	"strconv"
	"strings"
	texttemplate "text/template"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// Config configures an [Adapter].
type Config struct {
	// Addr is the relay's host and port, such as "smtp.example.com:587". It is required.
	Addr string
	// From is the sender, such as "Tracker <notify@example.com>". It is required.
	// Its name heads the default layout, unless the tenant has one, and its domain ends each Message-ID.
	From string
	// ReplyTo is where replies go, if not to From.
	ReplyTo string
	// Headers are added to every mail, by the rules of [Draft.Headers].
	Headers map[string]string
	// SubjectBySource lists the source types whose mail has the source's name as
	// its subject. Gmail threads only mail that keeps one subject.
	SubjectBySource []string
	// Compose may change a mail and attach files. It is called for each attempt,
	// and its error is retried unless it is permanent.
	Compose func(ctx context.Context, m channel.Message, d *Draft) error
	// Sign returns a finished mail with its signature. Package dkim has one.
	// Its error is retried unless it is permanent.
	Sign func(ctx context.Context, m channel.Message, mail []byte) ([]byte, error)

	// Provider is needed only if the host in Addr is not the provider's own.
	Provider Provider
	// HelloName is the name given in EHLO. It is the machine's name if that is a
	// full one, and else the domain of From.
	HelloName string
	// Security is [StartTLS] unless set, or [ImplicitTLS] on port 465.
	Security Security
	// TLS replaces the default settings, for instance to trust a private CA.
	TLS *tls.Config
	// Credentials returns the login for a message. It is called for every
	// message, and its error is retried unless it is permanent. If it is nil or
	// returns no username, the adapter does not log in.
	Credentials func(ctx context.Context, tenantID, address string) (Credentials, error)

	// InboxURL is where a digest sends its reader for the items that it leaves out.
	InboxURL string
	// InboxPath, such as "/inbox", takes its place for a message whose tenant has an AppURL, and lies below that.
	InboxPath string
	// Strings returns the layout's fixed texts for a message's locale.
	// For whatever it leaves empty, Belfry has its own in eight languages.
	Strings func(locale string) Strings
	// HTML and Text replace the layouts of the two parts. Each is executed with a [View].
	HTML *htmltemplate.Template
	Text *texttemplate.Template
}

// Credentials is a login to the relay.
type Credentials struct {
	Username, Password string
	// Token is an OAuth access token, sent by XOAUTH2 in place of the password.
	// Package oauth gets it from a token source.
	Token string
}

// Security is how a connection to the relay is protected.
type Security int

const (
	// StartTLS upgrades the connection, and sends nothing if the relay cannot.
	StartTLS Security = iota
	// ImplicitTLS speaks TLS from the first byte.
	ImplicitTLS
	// NoTLS is for a relay on the same machine or network. It cannot log in.
	NoTLS
)

// Adapter is a [channel.Adapter] for SMTP. It keeps connections open between
// messages, so call [Adapter.Close] when done.
type Adapter struct {
	config Config
	from   *mail.Address
	relay  relay
	idle   pool
}

// New checks config, the layouts included, and returns an adapter. It does no I/O.
func New(config Config) (*Adapter, error) {
	relay, err := newRelay(config)
	if err != nil {
		return nil, err
	}
	from, err := parseMailbox(config.From)
	if err != nil {
		return nil, fmt.Errorf("email: Config.From %w", err)
	}
	if _, err := parseMailbox(config.ReplyTo); err != nil && config.ReplyTo != "" {
		return nil, fmt.Errorf("email: Config.ReplyTo %w", err)
	}
	relay.helo = cmp.Or(config.HelloName, fullName(from))
	if config.Provider < 0 || config.Provider > SendGrid {
		return nil, errors.New("email: Config.Provider must be SES, Postmark or SendGrid")
	}
	config.Provider = cmp.Or(config.Provider, providerAt(relay.tls.ServerName))
	trial := make(headers)
	if err := cmp.Or(trial.add(config.Headers), config.Provider.mark(trial, channel.Message{})); err != nil {
		return nil, fmt.Errorf("email: Config.Headers %w", err)
	}
	if config.InboxURL != "" && outline.Link(config.InboxURL) == "" {
		return nil, errors.New("email: Config.InboxURL must be an absolute http or https URL")
	}
	config.HTML, config.Text = cmp.Or(config.HTML, defaultHTML), cmp.Or(config.Text, defaultText)

	a := &Adapter{config: config, from: from, relay: relay}
	for size := 1; size <= 2; size++ {
		if _, err := a.Render(channel.Message{Items: make([]channel.Item, size)}); err != nil {
			return nil, fmt.Errorf("email: %w", err)
		}
	}
	return a, nil
}

func newRelay(config Config) (relay, error) {
	host, port, err := net.SplitHostPort(config.Addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || host == "" {
		return relay{}, errors.New(`email: Config.Addr must be a host and a port, such as "smtp.example.com:587"`)
	}
	switch {
	case config.Security < StartTLS || config.Security > NoTLS:
		return relay{}, errors.New("email: Config.Security must be StartTLS, ImplicitTLS or NoTLS")
	case config.Security == NoTLS && config.Credentials != nil:
		return relay{}, errors.New("email: Config.Credentials cannot be used with NoTLS, which would expose the password")
	case config.HelloName != "" && !helloSyntax.MatchString(config.HelloName):
		return relay{}, errors.New(`email: Config.HelloName must be a host's name, such as "app.example.com"`)
	case config.Security == StartTLS && port == "465":
		config.Security = ImplicitTLS
	}
	settings := cmp.Or(config.TLS, &tls.Config{}).Clone()
	settings.ServerName = cmp.Or(settings.ServerName, host)
	return relay{addr: config.Addr, security: config.Security, tls: settings}, nil
}

var helloSyntax = regexp.MustCompile(`(?i)^([a-z0-9-]+(\.[a-z0-9-]+)*|\[(IPv6:)?[0-9a-f.:]+\])$`)

// fullName returns a name for EHLO. Relays refuse a bare one, such as a container has.
func fullName(from *mail.Address) string {
	machine, _ := os.Hostname()
	for _, name := range []string{machine, domainOf(from)} {
		if strings.Contains(name, ".") && helloSyntax.MatchString(name) {
			return name
		}
	}
	return "[127.0.0.1]"
}

// Send hands m to the relay. It waits for the relay's last word for as long as
// ctx allows, up to ten minutes: to give up earlier may send the message twice.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	letter, err := a.compose(ctx, m)
	if err != nil {
		return err
	}
	var login Credentials
	if a.config.Credentials != nil {
		if login, err = a.config.Credentials(ctx, m.TenantID, m.Address); err != nil {
			return fmt.Errorf("look up the credentials: %w", err)
		}
	}
	err = a.transmit(ctx, login, letter)
	if err == nil {
		return nil
	}
	return classify(ctx, err, login)
}

func (a *Adapter) transmit(ctx context.Context, login Credentials, letter letter) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A kept connection may have been dropped, or have used up its quota. Until
	// MAIL succeeds nothing has been sent, so it is safe to start over.
	var err error
	c := a.idle.take(login)
	if c != nil {
		err = c.begin(ctx, letter, probeTimeout)
	}
	if failure, _ := errors.AsType[stepError](err); c == nil || failure.step == stepSender {
		if c, err = a.relay.dial(ctx, login); err == nil {
			err = c.begin(ctx, letter, commandTimeout)
		}
	}
	if err != nil {
		return err
	}
	if err := c.finish(ctx, letter); err != nil {
		return err
	}
	a.idle.put(c)
	return nil
}

// Close ends the connections that are kept open. A send that is under way, or
// comes later, still works and closes its own. The error is always nil.
func (a *Adapter) Close() error {
	a.idle.close()
	return nil
}
