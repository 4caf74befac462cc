package apns

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testphone"
)

type (
	reply   = adaptertest.Reply
	failure = adaptertest.Failure
)

var good = Credentials{TeamID: "TEAM123456", KeyID: "KEY1234567", Key: testphone.AppleKey(), Topic: "com.example.tracker"}

func open(t *testing.T, url string, lookup func(context.Context, string) (Credentials, error)) *Adapter {
	t.Helper()
	adapter, err := New(Config{BaseURL: url, Credentials: lookup})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = adapter.Close() })
	return adapter
}

func message() channel.Message { return adaptertest.Push(testphone.AppleToken) }

func refused(status int, reason string) reply {
	return reply{Status: status, Body: `{"reason": "` + reason + `"}`}
}

func TestARequestHoldsThePreview(t *testing.T) {
	t.Parallel()
	server, m := adaptertest.Serve(t, reply{}), message()
	m.Urgent = true
	adapter, before := open(t, server.URL, adaptertest.Always(good)), time.Now().Unix()
	testhost.Equal(t, adapter.Send(t.Context(), m), nil)
	r := server.Requests()[0]
	testhost.Equal(t, []string{r.Proto, r.URL.Path, r.Header.Get("apns-topic"), r.Header.Get("apns-id")}, []string{"HTTP/2.0", "/3/device/" + m.Address, good.Topic, m.ID})
	if expires, _ := strconv.ParseInt(r.Header.Get("apns-expiration"), 10, 64); expires < before+3600 || expires > time.Now().Unix()+3600 {
		t.Errorf("it expires at %d", expires)
	}
	_, preview, _ := adapter.Preview(m)
	for _, body := range [][]byte{r.Body, preview} {
		testhost.Equal(t, string(body), `{"aps":{"alert":{"title":"Bob assigned you a task","body":"It fails on Safari\nCan you look?"},"badge":7,"sound":"default",`+
			`"category":"task.assigned","interruption-level":"time-sensitive"},"belfry":`+adaptertest.PushDetails+`}`)
	}
}

func TestAnyMessageFitsAndKeepsItsLink(t *testing.T) {
	t.Parallel()
	for name, m := range adaptertest.Oversized() {
		m.Items[0].Data = map[string]any{"big": strings.Repeat("x", 5000)}
		if _, body, err := render(m); err != nil || len(body) > 4096 || !strings.Contains(string(body), adaptertest.Link) {
			t.Errorf("%s: %d bytes, %v", name, len(body), err)
		}
	}
}

func TestOnlyA410ForgetsADevice(t *testing.T) {
	t.Parallel()
	m := message()
	m.RegisteredAt = time.UnixMilli(2000)
	deadAt := func(ms int) reply {
		return reply{Status: 410, Body: fmt.Sprintf(`{"reason": "Unregistered", "timestamp": %d}`, ms)}
	}
	for _, want := range []failure{
		{Reply: deadAt(2001), Text: "HTTP 410 Gone (Unregistered)", Permanent: true, Gone: true},
		{Reply: deadAt(1999), Text: "HTTP 410 Gone (Unregistered)", Permanent: true},
		{Reply: refused(410, "ExpiredToken"), Text: "HTTP 410 Gone (ExpiredToken)", Permanent: true, Gone: true},
		{Reply: reply{Status: 410}, Text: "HTTP 410 Gone"},
		{Reply: refused(400, "BadDeviceToken"), Text: "HTTP 400 Bad Request (BadDeviceToken)", Permanent: true},
		{Reply: refused(400, "DeviceTokenNotForTopic"), Text: "HTTP 400 Bad Request (DeviceTokenNotForTopic)", Permanent: true},
		{Reply: refused(400, "TopicDisallowed"), Text: "HTTP 400 Bad Request (TopicDisallowed)"},
		{Reply: refused(403, "InvalidProviderToken"), Text: "HTTP 403 Forbidden (InvalidProviderToken)"},
		{Reply: refused(403, "ExpiredProviderToken"), Text: "HTTP 403 Forbidden (ExpiredProviderToken)"},
		{Reply: refused(403, "Forbidden"), Text: "HTTP 403 Forbidden (Forbidden)", Permanent: true},
		{Reply: refused(413, "PayloadTooLarge"), Text: "HTTP 413 Request Entity Too Large (PayloadTooLarge)", Permanent: true},
		{Reply: refused(429, "TooManyRequests"), Text: "HTTP 429 Too Many Requests (TooManyRequests)", Wait: time.Minute},
		{Reply: refused(503, m.Address), Text: "HTTP 503 Service Unavailable", Wait: 15 * time.Minute},
	} {
		want.Check(t, open(t, adaptertest.Serve(t, want.Reply).URL, adaptertest.Always(good)).Send(t.Context(), m))
	}
}

func TestAWrongEnvironmentKeepsADeviceAndAnUninstalledAppDoesNot(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, refused(400, "BadDeviceToken"), reply{}, refused(410, "Unregistered"))
	h := testhost.New(t, testhost.WithPush(open(t, server.URL, adaptertest.Always(good)), catalog.Timing{}))
	h.Register("bob", testphone.AppleToken, "iPhone")
	for i, want := range [][]string{{"iPhone"}, {"iPhone"}, nil} {
		h.Log(testhost.Event("42", fmt.Sprint("News ", i), "bob"))
		h.Drain()
		testhost.Equal(t, h.DeviceNames("bob"), want)
	}
	adaptertest.Contains(t, string(server.Requests()[1].Body), `"badge":2`, `"notificationId":"`+h.Inbox("bob")[1].ID)
}

func TestEachKeyHasItsOwnTokenAndConnection(t *testing.T) {
	t.Parallel()
	sameKey, otherKey := good, good
	sameKey.Topic, otherKey.Key = "com.example.second", testphone.AppleKey()
	server := adaptertest.Serve(t, reply{})
	adapter := open(t, server.URL, func(_ context.Context, tenant string) (Credentials, error) {
		return map[string]Credentials{"a": good, "b": sameKey, "c": otherKey}[tenant], nil
	})
	for _, tenant := range []string{"a", "b", "c"} {
		m := message()
		m.TenantID = tenant
		testhost.Equal(t, adapter.Send(t.Context(), m), nil)
	}
	r := server.Requests()
	for i, shared := range map[int]bool{1: true, 2: false} {
		testhost.Equal(t, r[i].RemoteAddr == r[0].RemoteAddr, shared)
		testhost.Equal(t, r[i].Header.Get("Authorization") == r[0].Header.Get("Authorization"), shared)
	}
	testhost.Equal(t, r[1].Header.Get("apns-topic"), sameKey.Topic)
}

func TestATokenIsRenewedWithinApplesLimits(t *testing.T) {
	t.Parallel()
	s, err := good.signingKey().open()
	testhost.Equal(t, err, nil)
	start := time.Now()
	at := func(minutes, maxAge time.Duration) string {
		token, err := s.providerToken(start.Add(minutes*time.Minute), maxAge)
		testhost.Equal(t, err, nil)
		return token
	}
	if first := at(0, renewAfter); at(19, renewNoSooner) != first || at(30, renewAfter) != first || at(55, renewAfter) == first {
		t.Error("it was renewed too soon or too late")
	}
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	key, topic, team := good, good, good
	key.Key, topic.Topic, team.TeamID = "s3cret", "s3cret\n", "s3cret"
	adaptertest.CheckCredentials(t, message(), func(url string, lookup func(context.Context, string) (Credentials, error)) adaptertest.Adapter {
		return open(t, url, lookup)
	}, map[string]Credentials{
		"apns: Credentials.Key must hold the content of a .p8 file":      key,
		"apns: Credentials.Topic must be the app's bundle id":            topic,
		"apns: Credentials.TeamID must be ten capital letters or digits": team,
	})
	testhost.Equal(t, []string{good.server(), Credentials{Sandbox: true}.server()}, []string{"https://api.push.apple.com", "https://api.sandbox.push.apple.com"})
}

func TestCheckDevice(t *testing.T) {
	t.Parallel()
	const token = testphone.AppleToken
	var adapter channel.DeviceAdapter = new(Adapter)
	for address, ok := range map[string]bool{token: true, token + token: true, token + "0": false, token + "/..": false, strings.ToUpper(token): false, "": false} {
		if err := adapter.CheckDevice(address); (err == nil) != ok {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
