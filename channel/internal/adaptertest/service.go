package adaptertest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
)

// Secret ends the URL that a [Lookup] returns. No error may hold it.
const Secret = "s3cret"

// Adapter is an adapter that can preview.
type Adapter interface {
	channel.Adapter
	Preview(m channel.Message) (contentType string, body []byte, err error)
}

// Lookup finds a secret URL.
type Lookup = func(ctx context.Context, tenantID, address string) (string, error)

// Service describes an adapter that speaks HTTP.
type Service struct {
	// New makes the adapter.
	New func(s Setup) (Adapter, error)
	// OK is how the service accepts a message.
	OK Reply
}

// Setup is what [Service.New] configures an adapter with.
type Setup struct {
	// URL is the local server's. Lookup returns it with [Secret] as its path.
	URL          string
	Lookup       Lookup
	AllowPrivate bool
}

// Failure is a reply, and the error that it must become.
type Failure struct {
	Reply     Reply
	Text      string
	Permanent bool
	Gone      bool
	Wait      time.Duration
}

// Check fails the test unless err is what the reply must become.
func (f Failure) Check(t *testing.T, err error) {
	t.Helper()
	if fmt.Sprint(err) != f.Text || channel.IsPermanent(err) != f.Permanent || channel.IsGone(err) != f.Gone || channel.RetryWait(err) != f.Wait {
		t.Errorf("got %q, permanent %t, gone %t, wait %s; want %+v", err, channel.IsPermanent(err), channel.IsGone(err), channel.RetryWait(err), f)
	}
}

func (s Service) at(t *testing.T, url string, allowPrivate bool) Adapter {
	t.Helper()
	return s.with(t, Setup{url, func(_ context.Context, tenantID, address string) (string, error) {
		if tenantID != Tenant || address != Address {
			t.Errorf("looked up %q for tenant %q", address, tenantID)
		}
		return url + "/" + Secret + "?thread_id=7", nil
	}, allowPrivate})
}

func (s Service) with(t *testing.T, setup Setup) Adapter {
	t.Helper()
	adapter, err := s.New(setup)
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

// Send sends m to a server that accepts it, and returns the request.
func (s Service) Send(t *testing.T, m channel.Message) Request {
	t.Helper()
	server := Serve(t, s.OK)
	if err := s.at(t, server.URL, true).Send(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	return server.Requests()[0]
}

// CheckFailures checks what each reply becomes, beside those that all adapters treat alike.
func (s Service) CheckFailures(t *testing.T, failures ...Failure) {
	t.Helper()
	echo := `{"error":"` + Secret + `","message":"` + Secret + `"}`
	for _, want := range append(failures,
		Failure{Reply: Reply{Status: 500, Body: echo}, Text: "HTTP 500 Internal Server Error"},
		Failure{Reply: Reply{Status: 307, Header: http.Header{"Location": {"/" + Secret}}}, Text: "HTTP 307 Temporary Redirect"},
	) {
		server := Serve(t, want.Reply, s.OK)
		err := s.at(t, server.URL, true).Send(t.Context(), Single())
		want.Check(t, err)
	}
}

// CheckRetries checks that a 503, a 429 and a success carry one same message,
// which is the one that Preview shows. It returns the three requests.
func (s Service) CheckRetries(t *testing.T) []Request {
	t.Helper()
	server := Serve(t, Reply{Status: 503}, Reply{Status: 429, Header: http.Header{"Retry-After": {"7"}}}, s.OK)
	adapter := s.at(t, server.URL, true)
	for attempt, wait := range []time.Duration{0, 7 * time.Second, 0} {
		err := adapter.Send(t.Context(), Single())
		if (err == nil) != (attempt == 2) || channel.IsPermanent(err) || channel.RetryWait(err) != wait {
			t.Errorf("attempt %d: got %v with a wait of %s", attempt, err, channel.RetryWait(err))
		}
	}
	contentType, preview, err := adapter.Preview(Single())
	for _, r := range server.Requests() {
		if err != nil || r.Method != http.MethodPost || r.Header.Get("Content-Type") != contentType || !bytes.Equal(r.Body, preview) {
			t.Errorf("%s %s\ndiffers from the preview %s, %v", r.Method, r.Body, preview, err)
		}
	}
	return server.Requests()
}

// CheckLookup checks that a secret is looked up only to send, and what a failure then means.
func (s Service) CheckLookup(t *testing.T) {
	t.Helper()
	server := Serve(t, s.OK)
	var failure error
	lookups := 0
	lookup := func(context.Context, string, string) (string, error) {
		lookups++
		return "", failure
	}
	adapter := s.with(t, Setup{server.URL, lookup, true})
	if _, _, err := adapter.Preview(Single()); err != nil || lookups != 0 {
		t.Errorf("Preview made %d lookups, and returned %v", lookups, err)
	}
	if err := adapter.Send(t.Context(), channel.Message{}); !channel.IsPermanent(err) {
		t.Errorf("with no items: got %v", err)
	}
	if err := adapter.Send(t.Context(), Single()); !channel.IsPermanent(err) || channel.IsGone(err) {
		t.Errorf("with an empty secret: got %v", err)
	}
	for _, failure = range []error{errors.New("the vault is down"), channel.Permanent(errors.New("unknown")), channel.Gone(errors.New("deleted"))} {
		err := adapter.Send(t.Context(), Single())
		if !errors.Is(err, failure) || channel.IsPermanent(err) != channel.IsPermanent(failure) || channel.IsGone(err) != channel.IsGone(failure) {
			t.Errorf("got %v, want %v", err, failure)
		}
	}
	if n := len(server.Requests()); n != 0 {
		t.Errorf("%d requests were sent", n)
	}
}

// CheckGuard checks that by default the adapter never connects to a listener on loopback.
func (s Service) CheckGuard(t *testing.T) {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the listener was reached") }
	server.StartTLS()
	defer server.Close()
	for url, want := range map[string]string{
		server.URL: "the URL leads to an address that is not public",
		strings.Replace(server.URL, "127.0.0.1", "localhost", 1): "the URL leads to an address that is not public",
		strings.Replace(server.URL, "https", "http", 1):          "the URL must use https, unless AllowPrivate is set",
		server.URL + "/%zz": "the URL is missing or not valid",
	} {
		if err := s.at(t, url, false).Send(t.Context(), Single()); fmt.Sprint(err) != want || !channel.IsPermanent(err) || channel.IsGone(err) {
			t.Errorf("%s: got %v, want %q, for good", url, err, want)
		}
	}
}

// Run runs the checks that every adapter must pass. Its failures are the service's own.
func (s Service) Run(t *testing.T, failures ...Failure) {
	t.Helper()
	t.Run("failures", func(t *testing.T) { s.CheckFailures(t, failures...) })
	t.Run("retries carry one message", func(t *testing.T) { s.CheckRetries(t) })
	t.Run("lookup", s.CheckLookup)
}

// Contains fails the test unless text holds each of parts, in order.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%q is missing, or out of order, in:\n%.3000s", part, text)
			return
		}
	}
}

// Decode reads a request's JSON.
func Decode[T any](t *testing.T, r Request) T {
	t.Helper()
	var v T
	if err := json.Unmarshal(r.Body, &v); err != nil {
		t.Fatal(err)
	}
	return v
}
