package twilio

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testphone"
)

const callbackURL = "https://app.example.com/feedback/sms"

// texting returns a host whose one outside channel is adapter. Everybody has the same number.
func texting(t *testing.T, adapter *Adapter) *testhost.Host {
	t.Helper()
	return testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Channels["email"] = adapter
		c.Directory = func(context.Context, []string) (map[string]channel.Contact, error) {
			return map[string]channel.Contact{"bob": {Addresses: map[string]string{"email": testphone.Number}}}, nil
		}
	})
}

func notify(h *testhost.Host, title string) {
	h.Log(testhost.Event("42", title, "bob"))
	h.Drain()
}

func suppressed(h *testhost.Host) (all []string) {
	for _, s := range testhost.Call(h, h.System(), h.ListNotificationSuppressions, contract.ListSuppressionsInput{}).Items {
		all = append(all, s.Address+" "+string(s.Kind))
	}
	return all
}

func TestSTOPInAReplySuppressesTheNumber(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, refused(400, "21610"))
	h := texting(t, open(t, Config{BaseURL: server.URL})).Tenant("acme")
	notify(h, "One")
	h.Advance(48 * time.Hour)
	notify(h, "Two")
	testhost.Equal(t, suppressed(h), []string{testphone.Number + " complained"})
	testhost.Equal(t, len(server.Requests()), 1)
}

func TestATextWhoseReplyIsLostIsSentOnce(t *testing.T) {
	t.Parallel()
	var posts, lists atomic.Int32
	var text atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			text.Store(r.PostFormValue("Body"))
			panic(http.ErrAbortHandler)
		}
		lists.Add(1)
		_, _ = io.WriteString(w, list(text.Load().(string), "sent", time.Now()).Body)
	}))
	defer server.Close()
	h := texting(t, open(t, Config{BaseURL: server.URL})).Tenant("acme")
	h.SetTime(time.Now().Add(-time.Minute))
	notify(h, "One")
	for range 2 {
		h.Advance(time.Hour)
		h.Drain()
	}
	testhost.Equal(t, []int32{posts.Load(), lists.Load()}, []int32{1, 1})
}

func TestACallbackSuppressesOnlyInTheTenantThatSignedIt(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, accepted)
	adapter := open(t, Config{BaseURL: server.URL, CallbackURL: callbackURL, Credentials: func(_ context.Context, tenant string) (Credentials, error) {
		c := good
		switch c.AuthToken = "token of " + tenant; tenant {
		case "unknown":
			return Credentials{}, nil
		case "broken":
			return c, errors.New("the vault is down")
		}
		return c, nil
	}})
	h := texting(t, adapter).Tenant("acme")
	notify(h, "One")
	given := formOf(server.Requests()[0]).Get("StatusCallback")
	claiming := func(tenant string) string {
		return callbackURL + "?belfry=" + reference.Of(channel.Message{ID: message().ID, Channel: "email", TenantID: tenant})
	}
	handler := adapter.Callback(h.Module, h.Pool, slog.New(slog.DiscardHandler))
	call := func(token, signedURL, calledURL, status, code string) int {
		form := url.Values{"To": {testphone.Number}, "MessageStatus": {status}, "ErrorCode": {code}}
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, strings.Replace(calledURL, callbackURL, "/behind-a-proxy", 1), strings.NewReader(form.Encode()))
		r.Header.Set("X-Twilio-Signature", string(sign(token, signedURL, form)))
		handler.ServeHTTP(w, r)
		return w.Code
	}

	for name, tt := range map[string]struct {
		token, signed, called string
		want                  int
	}{
		"another tenant's token":   {"token of other", given, given, 401},
		"another tenant's URL":     {"token of acme", given, claiming("other"), 401},
		"a changed URL":            {"token of acme", given, claiming("acme"), 401},
		"no tenant":                {"token of ", callbackURL, callbackURL, 401},
		"a tenant with no token":   {"", claiming("unknown"), claiming("unknown"), 401},
		"a token that is not told": {"token of broken", claiming("broken"), claiming("broken"), 503},
	} {
		if got := call(tt.token, tt.signed, tt.called, "undelivered", "30006"); got != tt.want {
			t.Errorf("%s: got %d, want %d", name, got, tt.want)
		}
	}
	for code, status := range map[string]string{"": "delivered", "30003": "undelivered", "30007": "undelivered", "30006": "sent"} {
		testhost.Equal(t, call("token of acme", given, given, status, code), 200)
	}
	testhost.Equal(t, suppressed(h), nil)

	for range 2 {
		testhost.Equal(t, call("token of acme", given, given, "undelivered", "30006"), 200)
	}
	testhost.Equal(t, suppressed(h), []string{testphone.Number + " bounced"})
	other := h.Tenant("other")
	testhost.Equal(t, suppressed(other), nil)
	notify(h, "Two")
	notify(other, "Three")
	testhost.Equal(t, len(server.Requests()), 2)
}
