package post

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"code.dny.dev/ssrf"

	"github.com/belfry/belfry/channel"
)

// This test only calls the check. Nothing is dialled.
func TestGuardRanges(t *testing.T) {
	t.Parallel()
	for _, host := range []string{
		"0.0.0.0", "127.0.0.2", "10.0.0.1", "172.16.0.1", "192.168.0.1", "100.64.0.1", "169.254.1.1",
		"[::]", "[::1]", "[fe80::1]", "[fd00::1]", "[::ffff:10.0.0.1]",
		"[64:ff9b::]", "[64:ff9b::a00:1]", "[64:ff9b::7f00:1]", "[64:ff9b::a9fe:101]", "[64:ff9b::a00:1%eth0]", "[64:ff9b:1::5db8:d70e]",
	} {
		if err := guard("tcp4", host+":443", nil); !errors.Is(err, ssrf.ErrProhibitedIP) {
			t.Errorf("%s: got %v, want a refusal", host, err)
		}
	}
	for _, address := range []string{"93.184.215.14:443", "93.184.215.14:8443", "[2606:2800::1]:443", "[64:ff9b::5db8:d70e]:443"} {
		if err := guard("tcp4", address, nil); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestOnlyATrustedClientUsesTheEnvironmentsProxy(t *testing.T) {
	t.Parallel()
	if NewClient(false).transport.Proxy != nil || NewClient(true).transport.Proxy == nil {
		t.Error("the proxy is set on the wrong client")
	}
}

func TestErrorsNameOnlyTheKindOfFailure(t *testing.T) {
	t.Parallel()
	raw := func(reply string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, reply)
			conn.Close()
		}
	}
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)

	for url, want := range map[string]string{
		serve(t, raw("/s3cret\r\n\r\n")): "the request got no valid HTTP reply",
		serve(t, raw("")):                "the server closed the connection",
		untrusted.URL:                    "the server's TLS certificate is not valid",
	} {
		_, err := NewClient(true).JSON(t.Context(), url+"/s3cret", nil, nil)
		if fmt.Sprint(err) != want || channel.IsPermanent(err) {
			t.Errorf("got %v, want %q, to be retried", err, want)
		}
	}
}

func TestRequestEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := NewClient(true).JSON(ctx, url, nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEndlessReplyIsBounded(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	})
	reply, err := NewClient(true).JSON(t.Context(), url, nil, nil)
	if err != nil || reply.Err("") != nil || len(reply.Body) != maxReply {
		t.Errorf("got status %d with %d bytes, and %v", reply.Status, len(reply.Body), err)
	}
}

func TestLoginInTheURLIsSent(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, fmt.Sprint(r.BasicAuth())) })
	reply, err := NewClient(true).JSON(t.Context(), strings.Replace(url, "//", "//ada:pw@", 1), nil, nil)
	if want := fmt.Sprint("ada", "pw", true); err != nil || string(reply.Body) != want {
		t.Errorf("got %q, %v", reply.Body, err)
	}
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "NaN": 0, "120": 2 * time.Minute, "99999999999999999999": maxWait,
		"Sun, 06 Nov 1994 08:49:37 GMT":                         0,
		time.Now().Add(time.Hour).UTC().Format(http.TimeFormat): time.Hour,
	} {
		if got := retryAfter(value); got.Round(time.Minute) != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

func TestCodeIsNeverAnEcho(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{"not_found": "not_found", "hush": "", "bad_hushhush": "", "two words": ""} {
		if got := Code(code, "hushhush"); got != want {
			t.Errorf("%q: got %q", code, got)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
