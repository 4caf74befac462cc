package email

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"
)

const (
	// probeTimeout is short, since a firewall may drop an idle connection in silence.
	probeTimeout   = 5 * time.Second
	commandTimeout = time.Minute
	dataTimeout    = 10 * time.Minute // RFC 5321, 4.5.3.2.6
)

// relay is where and how to connect.
type relay struct {
	addr, helo string
	security   Security
	tls        *tls.Config
}

// conn is one SMTP session. It drives go-mail's smtp.Client and not its
// mail.Client, which sends with no context and one timeout for every step.
type conn struct {
	socket net.Conn
	client *smtp.Client
	login  Credentials
	// idleSince is when it last went into the pool.
	idleSince time.Time
}

func (r relay) dial(ctx context.Context, login Credentials) (*conn, error) {
	dialer := net.Dialer{Timeout: commandTimeout}
	socket, err := dialer.DialContext(ctx, "tcp", r.addr)
	if err != nil {
		return nil, stepError{stepConnect, err}
	}
	c := &conn{socket: socket, login: login}
	if err := c.do(ctx, stepConnect, commandTimeout, func() error { return c.greet(r) }); err != nil {
		return nil, err
	}
	if login.Username == "" {
		return c, nil
	}
	return c, c.do(ctx, stepLogin, commandTimeout, func() error { return c.logIn(r.tls.ServerName) })
}

func (c *conn) greet(r relay) (err error) {
	stream := c.socket
	if r.security == ImplicitTLS {
		stream = tls.Client(stream, r.tls)
	}
	if c.client, err = smtp.NewClient(stream, r.tls.ServerName); err != nil {
		return err
	}
	if err := c.client.Hello(r.helo); err != nil || r.security != StartTLS {
		return err
	}
	if ok, _ := c.client.Extension("STARTTLS"); !ok {
		return errors.New("the relay does not offer STARTTLS; for a local relay, set Config.Security to NoTLS")
	}
	return c.client.StartTLS(r.tls)
}

func (c *conn) logIn(host string) error {
	_, offer := c.client.Extension("AUTH")
	switch mechanisms := strings.Fields(strings.ToUpper(offer)); {
	case c.login.Token != "" && slices.Contains(mechanisms, "XOAUTH2"):
		return c.client.Auth(smtp.XOAuth2Auth(c.login.Username, c.login.Token))
	case c.login.Token != "":
		return errors.New("the relay does not offer AUTH XOAUTH2")
	case slices.Contains(mechanisms, "PLAIN"):
		return c.client.Auth(smtp.PlainAuth("", c.login.Username, c.login.Password, host, false))
	case slices.Contains(mechanisms, "LOGIN"):
		return c.client.Auth(smtp.LoginAuth(c.login.Username, c.login.Password, host, false))
	default:
		return errors.New("the relay offers neither AUTH PLAIN nor AUTH LOGIN")
	}
}

// do runs one step within timeout and ctx. A step that fails ends the session.
func (c *conn) do(ctx context.Context, step step, timeout time.Duration, run func() error) error {
	stop := context.AfterFunc(ctx, func() { c.socket.Close() })
	_ = c.socket.SetDeadline(time.Now().Add(timeout)) // on a closed socket, run fails too
	err := run()
	// If ctx has ended, close now: a close that came late could hit the next message.
	if !stop() || err != nil {
		c.socket.Close()
	}
	if err != nil {
		return stepError{step, err}
	}
	return nil
}

// quit ends an idle session, politely if the relay answers by deadline.
func (c *conn) quit(deadline time.Time) {
	_ = c.socket.SetDeadline(deadline)
	_ = c.client.Quit()
	c.socket.Close()
}
