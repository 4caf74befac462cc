// Package post sends JSON to a URL that may be a secret, and may have been
// chosen by a stranger. Its errors quote neither the URL nor the reply.
package post

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"github.com/belfry/belfry/channel"
)

// ContentType is the type of a body, unless a header says otherwise.
const ContentType = "application/json; charset=utf-8"

const (
	timeout  = 20 * time.Second
	maxReply = 256 << 10 // Slack's reply repeats the whole message
)

// Client posts to URLs. It is safe for concurrent use.
type Client struct {
	transport *http.Transport
	trusted   bool
}

// NewClient returns a client that reaches only public addresses over HTTPS,
// unless the URLs that it will be given are trusted.
func NewClient(trusted bool) *Client {
	dialer := &net.Dialer{Timeout: timeout}
	transport := &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    timeout,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: maxReply,
	}
	if trusted {
		transport.Proxy = http.ProxyFromEnvironment
	} else {
		// No proxy: the guard would see the proxy's address and never the target's.
		dialer.Control = guard
	}
	return &Client{transport: transport, trusted: trusted}
}

// NewHTTP2Client returns a client for trusted URLs that speaks only HTTP/2. It keeps
// its connections for long, and pings them to find one that has died in silence.
func NewHTTP2Client() *Client {
	c := NewClient(true)
	c.transport.Protocols = new(http.Protocols)
	c.transport.Protocols.SetHTTP2(true)
	c.transport.Protocols.SetUnencryptedHTTP2(true)
	c.transport.IdleConnTimeout, c.transport.HTTP2 = time.Hour, &http.HTTP2Config{SendPingTimeout: time.Minute}
	return c
}

// Close drops the connections that are idle.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// JSON posts body to url. Any status is a [Reply]; a redirect is not followed.
func (c *Client) JSON(ctx context.Context, url string, header http.Header, body []byte) (Reply, error) {
	return c.Do(ctx, http.MethodPost, url, header, body)
}

// Do is like [Client.JSON] for any method. A Content-Type in header replaces JSON's.
func (c *Client) Do(ctx context.Context, method, url string, header http.Header, body []byte) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return Reply{}, channel.Permanent(errors.New("the URL is missing or not valid"))
	}
	if scheme := request.URL.Scheme; scheme != "https" && (scheme != "http" || !c.trusted) {
		return Reply{}, channel.Permanent(errors.New("the URL must use https, unless AllowPrivate is set"))
	}
	request.Header.Set("Content-Type", ContentType)
	request.Header.Set("User-Agent", "Belfry")
	maps.Copy(request.Header, header)
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}

	// Unlike an http.Client, a transport follows no redirect and puts no URL in its errors.
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return Reply{}, describe(cmp.Or(ctx.Err(), err))
	}
	defer response.Body.Close()
	// The status stands even if the body breaks off: to retry a 2xx would send twice.
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReply))
	return Reply{Status: response.StatusCode, Body: reply, Wait: retryAfter(response.Header.Get("Retry-After"))}, nil
}

// describe names the kind of failure and drops the rest, because a transport's
// errors quote host names and whatever a broken server sent.
func describe(err error) error {
	if errors.Is(err, ssrf.ErrProhibitedIP) {
		return channel.Permanent(errors.New("the URL leads to an address that is not public"))
	}
	for _, known := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, known) {
			return known
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	switch {
	case errors.As(err, new(*net.DNSError)):
		return errors.New("the host name did not resolve")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("the server's TLS certificate is not valid")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the server closed the connection")
	default:
		return errors.New("the request got no valid HTTP reply")
	}
}
