package webpush_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/webpush"
)

const (
	subject = "mailto:ops@example.com"
	auth    = "AAECAwQFBgcICQoLDA0ODw"
)

var (
	privateKey, publicKey = webpush.GenerateKey()
	_, browserKey         = webpush.GenerateKey()
)

// subscription returns the address of a browser that says that it has subscribed with serverKey.
func subscription(url, serverKey string) string {
	return fmt.Sprintf(`{"endpoint":%q,"expirationTime":null,"keys":{"p256dh":%q,"auth":%q},"applicationServerKey":%q}`,
		url+"/"+adaptertest.Secret, browserKey, auth, serverKey)
}

// local returns an adapter that may reach loopback.
func local(t *testing.T, key string, oldKeys ...string) *webpush.Adapter {
	t.Helper()
	adapter, err := webpush.New(webpush.Config{PrivateKey: key, OldPrivateKeys: oldKeys, Subject: subject, AllowPrivate: true})
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

// checkToken verifies a request's VAPID header as a push service at origin would.
func checkToken(t *testing.T, r adaptertest.Request, origin, wantKey string) {
	t.Helper()
	token, key, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "vapid t="), ", k=")
	parsed, err := jwt.Parse(token, func(*jwt.Token) (any, error) {
		point, _ := base64.RawURLEncoding.DecodeString(key)
		return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	}, jwt.WithValidMethods([]string{"ES256"}), jwt.WithAudience(origin), jwt.WithSubject(subject), jwt.WithExpirationRequired())
	if err != nil || key != wantKey {
		t.Fatalf("got the key %s, %v", key, err)
	}
	if expires, _ := parsed.Claims.GetExpirationTime(); time.Until(expires.Time) > 24*time.Hour {
		t.Errorf("the token lasts until %s", expires)
	}
}

func TestRequest(t *testing.T) {
	t.Parallel()
	server, adapter := adaptertest.Serve(t, adaptertest.Reply{Status: 201}), local(t, privateKey)
	m := adaptertest.Push(subscription(server.URL, publicKey))
	for _, m.Urgent = range []bool{false, true} {
		if err := adapter.Send(t.Context(), m); err != nil {
			t.Fatal(err)
		}
	}
	plain, urgent := server.Requests()[0], server.Requests()[1]
	checkToken(t, plain, server.URL, adapter.PublicKey())
	header := plain.Header
	if header.Get("TTL") != "3600" || header.Get("Content-Encoding") != "aes128gcm" || len(header.Get("Topic")) != 32 ||
		header.Get("Urgency") != "" || urgent.Header.Get("Urgency") != "high" || plain.URL.Path != "/"+adaptertest.Secret {
		t.Errorf("got %v, and when urgent %v", header, urgent.Header)
	}
	if bytes.Equal(plain.Body[:16], urgent.Body[:16]) || bytes.Equal(plain.Body[21:86], urgent.Body[21:86]) {
		t.Error("a salt or a key was used twice")
	}
}

func TestPreview(t *testing.T) {
	t.Parallel()
	_, body, err := local(t, privateKey).Preview(adaptertest.Push(adaptertest.Secret))
	if err != nil || !json.Valid(body) || bytes.Contains(body, []byte(adaptertest.Secret)) {
		t.Fatalf("got %s, %v", body, err)
	}
	adaptertest.Contains(t, string(body), `{"title":"Bob assigned you a task","body":"It fails on Safari\nCan you look?","tag":"`,
		`"lang":"en","belfry":`+adaptertest.PushDetails)
}

func TestLongMessagesFit(t *testing.T) {
	t.Parallel()
	for name, m := range adaptertest.Oversized() {
		server, adapter := adaptertest.Serve(t, adaptertest.Reply{Status: 201}), local(t, privateKey)
		m.Address = subscription(server.URL, "")
		if err := adapter.Send(t.Context(), m); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		_, shown, _ := adapter.Preview(m)
		if size := len(server.Requests()[0].Body); size > 4096 || !bytes.Contains(shown, []byte(adaptertest.Link)) {
			t.Errorf("%s: got %d bytes of %s", name, size, shown)
		}
	}
}

func TestReplies(t *testing.T) {
	t.Parallel()
	type reply = adaptertest.Reply
	for _, want := range []adaptertest.Failure{
		{Reply: reply{Status: 410}, Text: "HTTP 410 Gone", Permanent: true, Gone: true},
		{Reply: reply{Status: 404}, Text: "HTTP 404 Not Found", Permanent: true, Gone: true},
		{Reply: reply{Status: 400, Body: adaptertest.Secret}, Text: "HTTP 400 Bad Request", Permanent: true},
		{Reply: reply{Status: 401}, Text: "HTTP 401 Unauthorized (the VAPID key or subject was refused)", Permanent: true},
		{Reply: reply{Status: 403}, Text: "HTTP 403 Forbidden (the VAPID key or subject was refused)", Permanent: true},
		{Reply: reply{Status: 413}, Text: "HTTP 413 Request Entity Too Large", Permanent: true},
		{Reply: reply{Status: 429}, Text: "HTTP 429 Too Many Requests", Wait: time.Minute},
		{Reply: reply{Status: 429, Header: http.Header{"Retry-After": {"7"}}}, Text: "HTTP 429 Too Many Requests", Wait: 7 * time.Second},
		{Reply: reply{Status: 503}, Text: "HTTP 503 Service Unavailable"},
		{Reply: reply{Status: 307, Header: http.Header{"Location": {"/other"}}}, Text: "HTTP 307 Temporary Redirect"},
	} {
		server := adaptertest.Serve(t, want.Reply, reply{Status: 201})
		want.Check(t, local(t, privateKey).Send(t.Context(), adaptertest.Push(subscription(server.URL, publicKey))))
	}
}

func TestAnotherKeyForgetsNoDevice(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, adaptertest.Reply{Status: 404})
	otherKey, _ := webpush.GenerateKey()
	for serverKey, text := range map[string]string{publicKey: "the browser subscribed with a VAPID key that is not configured", "": "HTTP 404 Not Found"} {
		err := local(t, otherKey).Send(t.Context(), adaptertest.Push(subscription(server.URL, serverKey)))
		adaptertest.Failure{Text: text, Permanent: true}.Check(t, err)
	}
	if n := len(server.Requests()); n != 1 {
		t.Errorf("%d requests were sent, want only that of the subscription that names no key", n)
	}
}

func TestOldKeyServesItsSubscriptions(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, adaptertest.Reply{Status: 201})
	newKey, newPublicKey := webpush.GenerateKey()
	adapter := local(t, newKey, privateKey)
	for i, key := range []string{publicKey, newPublicKey} {
		if err := adapter.Send(t.Context(), adaptertest.Push(subscription(server.URL, key))); err != nil {
			t.Fatal(err)
		}
		checkToken(t, server.Requests()[i], server.URL, key)
	}
	if adapter.PublicKey() != newPublicKey {
		t.Error("browsers are not given the new key")
	}
}

func TestEndpointsPassTheGuard(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the listener was reached") }
	server.StartTLS()
	defer server.Close()
	adapter, err := webpush.New(webpush.Config{PrivateKey: privateKey, Subject: subject})
	if err != nil {
		t.Fatal(err)
	}
	for url, text := range map[string]string{
		server.URL: "the URL leads to an address that is not public",
		strings.Replace(server.URL, "127.0.0.1", "localhost", 1): "the URL leads to an address that is not public",
		strings.Replace(server.URL, "https", "http", 1):          "the address must have an https URL, with no user name, in endpoint",
	} {
		adaptertest.Failure{Text: text, Permanent: true}.Check(t, adapter.Send(t.Context(), adaptertest.Push(subscription(url, publicKey))))
	}
}

func TestCheckDevice(t *testing.T) {
	t.Parallel()
	var adapter channel.DeviceAdapter = local(t, privateKey)
	good := subscription("https://push.example.net", publicKey)
	for _, address := range []string{good, strings.Replace(good, auth, auth+"==", 1), subscription("https://push.example.net", "")} {
		if err := adapter.CheckDevice(address); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for address, want := range map[string]string{
		adaptertest.Secret: "as JSON",
		"null":             "endpoint",
		subscription("ftp://push.example.net", ""):                        "endpoint",
		subscription("https://a:b@push.example.net", ""):                  "endpoint",
		subscription("https://push.example.net", "short"):                 "applicationServerKey",
		strings.Replace(good, browserKey, "B"+strings.Repeat("A", 86), 1): "keys.p256dh", // not on the curve
		strings.Replace(good, auth, auth[:20], 1):                         "keys.auth",
	} {
		if err := fmt.Sprint(adapter.CheckDevice(address)); !strings.Contains(err, want) || strings.Contains(err, adaptertest.Secret) {
			t.Errorf("%s: got %q, want it to name %s", address, err, want)
		}
	}
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		config webpush.Config
		want   string
	}{
		{webpush.Config{Subject: subject}, "Config.PrivateKey"},
		{webpush.Config{Subject: subject, PrivateKey: publicKey}, "Config.PrivateKey"},
		{webpush.Config{Subject: subject, PrivateKey: privateKey, OldPrivateKeys: []string{adaptertest.Secret}}, "Config.OldPrivateKeys[0]"},
		{webpush.Config{Subject: "ops@example.com", PrivateKey: privateKey}, "Config.Subject"},
		{webpush.Config{Subject: "mailto: <ops@example.com>", PrivateKey: privateKey}, "Config.Subject"},
	} {
		if _, err := webpush.New(c.config); !strings.Contains(fmt.Sprint(err), c.want) || strings.Contains(err.Error(), adaptertest.Secret) {
			t.Errorf("got %v, want it to name %s", err, c.want)
		}
	}
}
