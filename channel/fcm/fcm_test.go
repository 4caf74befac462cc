package fcm_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/fcm"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testphone"
)

type (
	reply   = adaptertest.Reply
	failure = adaptertest.Failure
)

func granted(token string, seconds int) reply {
	return reply{Body: fmt.Sprintf(`{"access_token": %q, "expires_in": %d}`, token, seconds)}
}

func refused(status int, code string) reply {
	return reply{Status: status, Body: `{"error": {"status": "GENERAL", "message": "` + testphone.FCMToken + `", "details": [{"@type": "other"},
		{"@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": "` + code + `"}]}}`}
}

func open(t *testing.T, config fcm.Config) *fcm.Adapter {
	t.Helper()
	if config.Credentials == nil {
		config.Credentials = adaptertest.Always(fcm.Credentials{ServiceAccount: testphone.ServiceAccount()})
	}
	config.TokenURL = cmp.Or(config.TokenURL, adaptertest.Serve(t, granted("t1", 3600)).URL)
	adapter, err := fcm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

func message() channel.Message { return adaptertest.Push(testphone.FCMToken) }

func TestARequestHoldsTheNoteAndThePreviewNoToken(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, reply{})
	adapter := open(t, fcm.Config{BaseURL: server.URL})
	testhost.Equal(t, adapter.Send(t.Context(), message()), nil)
	r := server.Requests()[0]
	testhost.Equal(t, r.URL.Path+" "+r.Header.Get("Authorization"), "/v1/projects/tracker/messages:send Bearer t1")
	sent := adaptertest.Decode[struct {
		Message struct {
			Token string
			Data  map[string]string
		}
	}](t, r).Message
	testhost.Equal(t, sent.Token, testphone.FCMToken)
	testhost.Equal(t, sent.Data, map[string]string{"belfry": adaptertest.PushDetails})

	_, preview, err := adapter.Preview(message())
	if err != nil || strings.Contains(string(preview), "token") {
		t.Errorf("got %s, %v", preview, err)
	}
	for _, body := range [][]byte{r.Body, preview} {
		adaptertest.Contains(t, string(body), `"title":"Bob assigned you a task"`, `"ttl":"3600s"`, `"tag":"`, `"apns-collapse-id":"`, `"badge":7`, `"category":"task.assigned"`)
	}
}

func TestAnyMessageFitsAndKeepsItsLink(t *testing.T) {
	t.Parallel()
	adapter := open(t, fcm.Config{})
	for name, m := range adaptertest.Oversized() {
		m.Items[0].Data = map[string]any{"big": strings.Repeat("x", 5000)}
		if _, body, err := adapter.Preview(m); err != nil || len(body) > 4000 || !strings.Contains(string(body), adaptertest.Link) || !strings.Contains(string(body), `"2419200s"`) {
			t.Errorf("%s: %d bytes, %v", name, len(body), err)
		}
	}
}

func TestOnlyUnregisteredForgetsADevice(t *testing.T) {
	t.Parallel()
	for _, want := range []failure{
		{Reply: refused(404, "UNREGISTERED"), Text: "HTTP 404 Not Found (UNREGISTERED)", Permanent: true, Gone: true},
		{Reply: reply{Status: 404, Body: `{"error": {"status": "NOT_FOUND"}}`}, Text: "HTTP 404 Not Found (NOT_FOUND)"},
		{Reply: reply{Status: 403, Body: `{"error": {"status": "PERMISSION_DENIED"}}`}, Text: "HTTP 403 Forbidden (PERMISSION_DENIED)"},
		{Reply: refused(403, "SENDER_ID_MISMATCH"), Text: "HTTP 403 Forbidden (SENDER_ID_MISMATCH)", Permanent: true},
		{Reply: refused(400, "INVALID_ARGUMENT"), Text: "HTTP 400 Bad Request (INVALID_ARGUMENT)", Permanent: true},
		{Reply: refused(401, "THIRD_PARTY_AUTH_ERROR"), Text: "HTTP 401 Unauthorized (THIRD_PARTY_AUTH_ERROR)"},
		{Reply: refused(429, "QUOTA_EXCEEDED"), Text: "HTTP 429 Too Many Requests (QUOTA_EXCEEDED)", Wait: time.Minute},
		{Reply: reply{Status: 429, Header: http.Header{"Retry-After": {"15"}}}, Text: "HTTP 429 Too Many Requests", Wait: 15 * time.Second},
		{Reply: refused(503, testphone.FCMToken), Text: "HTTP 503 Service Unavailable", Wait: 10 * time.Second},
	} {
		want.Check(t, open(t, fcm.Config{BaseURL: adaptertest.Serve(t, want.Reply).URL}).Send(t.Context(), message()))
	}
}

func TestAnInstallationIDIsForgottenOnlyByAProjectThatHasReachedItsTenant(t *testing.T) {
	t.Parallel()
	unknown := refused(404, "UNREGISTERED")
	adapter := open(t, fcm.Config{BaseURL: adaptertest.Serve(t, unknown, reply{}, unknown).URL})
	var gone []bool
	for _, tenant := range []string{"acme", "acme", "acme", "other"} {
		m := adaptertest.Push("cW9kZXZpY2VpZDEyMzQ1Ng")
		m.TenantID = tenant
		gone = append(gone, channel.IsGone(adapter.Send(t.Context(), m)))
	}
	testhost.Equal(t, gone, []bool{false, false, true, false})
}

func TestAnAccessTokenIsSharedUntilItExpiresOrIsRefused(t *testing.T) {
	t.Parallel()
	tokens := adaptertest.Serve(t, granted("expiring", 30), granted("revoked", 3600), granted("good", 3600), granted("other", 3600))
	server := adaptertest.Serve(t, reply{}, reply{Status: 401}, reply{})
	adapter := open(t, fcm.Config{BaseURL: server.URL, TokenURL: tokens.URL, Credentials: func(_ context.Context, tenant string) (fcm.Credentials, error) {
		return fcm.Credentials{ServiceAccount: testphone.ServiceAccount(), ProjectID: tenant}, nil
	}})
	testhost.Equal(t, adapter.Send(t.Context(), message()), nil)
	failure{Text: "HTTP 401 Unauthorized"}.Check(t, adapter.Send(t.Context(), message()))
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() { failure{Text: "<nil>"}.Check(t, adapter.Send(t.Context(), message())) })
	}
	senders.Wait()
	other := message()
	other.TenantID = "other"
	testhost.Equal(t, adapter.Send(t.Context(), other), nil)

	used := map[string]int{}
	for _, r := range server.Requests() {
		used[strings.Split(r.URL.Path, "/")[3]+" "+r.Header.Get("Authorization")]++
	}
	testhost.Equal(t, used, map[string]int{"acme Bearer expiring": 1, "acme Bearer revoked": 1, "acme Bearer good": 8, "other Bearer other": 1})
}

func TestARefusedKeyIsRetriedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, want := range []failure{
		{Reply: reply{Status: 400, Body: `{"error": "invalid_grant", "error_description": "s3cret"}`}, Text: "get an access token: HTTP 400 Bad Request (invalid_grant)"},
		{Reply: reply{Status: 307, Header: http.Header{"Location": {"/s3cret"}}}, Text: "get an access token: HTTP 307 Temporary Redirect"},
		{Reply: reply{Body: "s3cret"}, Text: "get an access token: the reply holds none"},
		{Reply: reply{Body: "{}"}, Text: "get an access token: the reply holds none"},
	} {
		url := adaptertest.Serve(t, want.Reply).URL
		want.Check(t, open(t, fcm.Config{BaseURL: url, TokenURL: url}).Send(t.Context(), message()))
	}
}

func TestATokenServerThatHangsIsGivenUpOn(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		cancel()
		<-release
	}))
	defer server.Close()
	defer close(release)
	if err := open(t, fcm.Config{BaseURL: server.URL, TokenURL: server.URL}).Send(ctx, message()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	adaptertest.CheckCredentials(t, message(), func(url string, lookup func(context.Context, string) (fcm.Credentials, error)) adaptertest.Adapter {
		return open(t, fcm.Config{BaseURL: url, TokenURL: url, Credentials: lookup})
	}, map[string]fcm.Credentials{
		"fcm: Credentials.ServiceAccount must hold a service account's JSON key, with client_email and project_id": {ServiceAccount: "s3cret"},
		"fcm: Credentials.ServiceAccount must have an RSA key in private_key":                                      {ServiceAccount: `{"client_email": "a", "private_key": "s3cret"}`, ProjectID: "p"},
	})
}

func TestCheckDevice(t *testing.T) {
	t.Parallel()
	var adapter channel.DeviceAdapter = open(t, fcm.Config{})
	for address, ok := range map[string]bool{testphone.FCMToken: true, "": false, "null": false, testphone.FCMToken + "\n": false, "https://push.example.com/abcdef": false} {
		if err := adapter.CheckDevice(address); (err == nil) != ok {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
