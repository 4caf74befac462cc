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
	"strconv"
	texttemplate "text/template"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// Config configures an [Adapter].
type Config struct {
	// Addr is the relay's host and port, such as "smtp.example.com:587". It is required.
	Addr string
	// From is the sender, such as "Tracker <notify@example.com>". It is required.
	// Its name heads the default layout, and its domain ends each Message-ID.
	From string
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
	// Strings returns the layout's fixed texts for a message's locale.
	// For whatever it leaves empty, Belfry has its own in eight languages.
	Strings func(locale string) Strings
	// HTML and Text replace the layouts of the two parts. Each is executed with a [View].
	HTML *htmltemplate.Template
	Text *texttemplate.Template
}

// Credentials is a login to the relay.
type Credentials struct{ Username, Password string }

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
	from, err := mail.ParseAddress(config.From)
	if err != nil {
		return nil, fmt.Errorf("email: Config.From must be one address: %w", err)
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
	case config.Security == StartTLS && port == "465":
		config.Security = ImplicitTLS
	}
	settings := cmp.Or(config.TLS, &tls.Config{}).Clone()
	settings.ServerName = cmp.Or(settings.ServerName, host)
	name, _ := os.Hostname()
	return relay{addr: config.Addr, security: config.Security, tls: settings, helo: cmp.Or(name, "localhost")}, nil
}

// Send hands m to the relay. It waits for the relay's last word for as long as
// ctx allows, up to ten minutes: to give up earlier may send the message twice.
func (a *Adapter) Send(ctx context.Context, m channel.Message) error {
	letter, err := a.compose(m)
	if err != nil {
		return channel.Permanent(err)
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
	c := a.idle.take(login)
	if c == nil || c.begin(ctx, letter, probeTimeout) != nil {
		var err error
		if c, err = a.relay.dial(ctx, login); err != nil {
			return err
		}
		if err := c.begin(ctx, letter, commandTimeout); err != nil {
			return err
		}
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
