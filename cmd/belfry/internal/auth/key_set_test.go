package auth_test

import (
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/cmd/belfry/internal/auth"
)

// provider publishes keys as RFC 7517 says. With none it is down.
type provider struct {
	keys    atomic.Pointer[map[string]*rsa.PrivateKey]
	fetches atomic.Int64
}

func (p *provider) publish(keys map[string]*rsa.PrivateKey) { p.keys.Store(&keys) }

func (p *provider) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	p.fetches.Add(1)
	var set []map[string]string
	for id, key := range *p.keys.Load() {
		set = append(set, map[string]string{"kty": "RSA", "use": "sig", "kid": id, "e": "AQAB", "n": base64.RawURLEncoding.EncodeToString(key.N.Bytes())})
	}
	if set == nil {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"keys": set})
}

// trusting returns an authority for a provider that has its own names for two claims.
func trusting(t *testing.T, keys map[string]*rsa.PrivateKey) (*auth.Authority, *provider, error) {
	t.Helper()
	p := new(provider)
	p.publish(keys)
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	a := must(auth.New(auth.Rules{Algorithm: "RS256", Issuer: "idp", Audience: "belfry", JWKSURL: server.URL, ScopeClaim: "scp", TenantClaim: "org_id"}, ""))
	return a, p, a.FetchKeys(t.Context(), slog.New(slog.DiscardHandler))
}

func issue(keyID string, key *rsa.PrivateKey) string {
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
		"sub": "bob", "org_id": "acme", "scp": []string{"a", "b"}, "scope": "operate", "iss": "idp", "aud": []string{"belfry", "profile"},
		"exp": time.Now().Add(time.Hour).Unix(),
	})
	if keyID != "" {
		token.Header["kid"] = keyID
	}
	return "Bearer " + must(token.SignedString(key))
}

func TestAProviderRotatesItsKeys(t *testing.T) {
	t.Parallel()
	old, next, weak := must(rsa.GenerateKey(nil, 2048)), must(rsa.GenerateKey(nil, 2048)), must(rsa.GenerateKey(nil, 1024))
	a, p, err := trusting(t, map[string]*rsa.PrivateKey{"old": old, "weak": weak})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(what, header, want string) {
		t.Helper()
		if got := ask(a, header); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", what, got, want)
		}
	}
	expect("a published key", issue("old", old), accepted)
	expect("another key under its id", issue("old", next), "signature is invalid")
	expect("a weak key", issue("weak", weak), "1024 bits")
	expect("no id", issue("", old), "names no key")
	if n := p.fetches.Load(); n != 1 {
		t.Errorf("%d fetches for keys that are known", n)
	}

	p.publish(map[string]*rsa.PrivateKey{"next": next})
	expect("a new key", issue("next", next), accepted)
	expect("a withdrawn key", issue("old", old), "names no key")

	p.publish(nil)
	expect("an unknown key in an outage", issue("old", old), "names no key")
	expect("a known key in an outage", issue("next", next), accepted)
}

func TestAProviderThatIsDownAtTheStartIsAskedAgain(t *testing.T) {
	t.Parallel()
	a, p, err := trusting(t, nil)
	if err == nil {
		t.Error("FetchKeys reported nothing")
	}
	key := must(rsa.GenerateKey(nil, 2048))
	p.publish(map[string]*rsa.PrivateKey{"1": key})
	if got := ask(a, issue("1", key)); got != accepted {
		t.Error(got)
	}
}

func TestUnknownKeysCauseFewFetches(t *testing.T) {
	t.Parallel()
	key := must(rsa.GenerateKey(nil, 2048))
	a, p, _ := trusting(t, map[string]*rsa.PrivateKey{"known": key})
	started := time.Now()
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() { ask(a, issue(strconv.Itoa(i), key)) })
	}
	group.Wait()
	if n, allowed := p.fetches.Load(), 2+int64(time.Since(started)/(2*time.Second)); n > allowed {
		t.Errorf("%d fetches, want at most %d", n, allowed)
	}
}

// Nothing is fetched.
func TestRulesForAKeySet(t *testing.T) {
	t.Parallel()
	for rules, want := range map[auth.Rules]string{
		{Algorithm: "HS256", Issuer: "idp", JWKSURL: "https://id.example.com/keys"}: "auth.algorithm must be",
		{Algorithm: "RS256", Issuer: "idp", JWKSURL: "http://id.example.com/keys"}:  "must be an https URL",
		{Algorithm: "RS256", Issuer: "idp", JWKSURL: "keys.json"}:                   "must be an https URL",
		{Algorithm: "RS256", JWKSURL: "https://id.example.com/keys"}:                "needs auth.issuer",
	} {
		if err := rules.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", rules, err, want)
		}
	}
}
