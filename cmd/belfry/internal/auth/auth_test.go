package auth_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/cmd/belfry/internal/auth"
	"github.com/belfry/belfry/host"
)

const secret = "0123456789abcdef0123456789abcdef"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// ask returns the principal that the handler behind a saw, or a's refusal.
func ask(a *auth.Authority, authorization string) string {
	request, response := httptest.NewRequest(http.MethodPost, "/v1/countNotifications", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	a.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p, ok := host.PrincipalFrom(r.Context())
		fmt.Fprint(w, p, ok)
	})).ServeHTTP(response, request)
	return fmt.Sprint(response.Code, " ", response.Body)
}

// bearer signs good claims, after one change. A nil value drops the claim.
func bearer(method jwt.SigningMethod, key any, claim string, value any) string {
	claims := jwt.MapClaims{"sub": "bob", "tenant": "acme", "scope": "a b", "iss": "tracker", "aud": "belfry", "exp": time.Now().Add(time.Hour).Unix()}
	if claims[claim] = value; value == nil {
		delete(claims, claim)
	}
	return "Bearer " + must(jwt.NewWithClaims(method, claims).SignedString(key))
}

const accepted = "200 {bob acme [a b]} true"

func TestMiddleware(t *testing.T) {
	t.Parallel()
	a := must(auth.New(auth.Rules{Algorithm: "HS256", Issuer: "tracker", Audience: "belfry"}, secret))
	with := func(claim string, value any) string {
		return bearer(jwt.SigningMethodHS256, []byte(secret), claim, value)
	}
	own := must(a.Sign(host.Principal{ActorID: "bob", TenantID: "acme", Scopes: []string{"a", "b"}}, time.Now().Add(time.Minute)))
	for name, c := range map[string]struct{ header, want string }{
		"a good token":         {with("", nil), accepted},
		"its own token":        {"bearer " + own, accepted},
		"scopes as a list":     {with("scope", []string{"a", "b"}), accepted},
		"no scope":             {with("scope", nil), "200 {bob acme []} true"},
		"no token":             {"", "200 {  []} false"},
		"a proxy's login":      {"Basic YTpi", "200 {  []} false"},
		"an empty token":       {"Bearer", "malformed"},
		"no expiry":            {with("exp", nil), "exp claim is required"},
		"expired":              {with("exp", time.Now().Add(-time.Minute).Unix()), "expired"},
		"another issuer":       {with("iss", "other"), "invalid issuer"},
		"no audience":          {with("aud", nil), "aud claim is required"},
		"a numeric subject":    {with("sub", 7), "sub"},
		"another key":          {bearer(jwt.SigningMethodHS256, []byte(secret+"x"), "", nil), "signature is invalid"},
		"another algorithm":    {bearer(jwt.SigningMethodHS512, []byte(secret), "", nil), "HS512 is invalid"},
		"the algorithm 'none'": {bearer(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil), "none is invalid"},
	} {
		got := ask(a, c.header)
		refused := strings.HasPrefix(got, "401") && strings.Contains(got, "UNAUTHENTICATED") && strings.Contains(got, c.want)
		if got != c.want && !refused {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestWithNoAudienceATokenMayNameNone(t *testing.T) {
	t.Parallel()
	a := must(auth.New(auth.Rules{Algorithm: "HS256"}, secret))
	for _, audience := range []any{nil, "", []string{}} {
		if got := ask(a, bearer(jwt.SigningMethodHS256, []byte(secret), "aud", audience)); got != accepted {
			t.Errorf("aud %#v: %s", audience, got)
		}
	}
	for _, audience := range []any{"billing", []string{"", "billing"}} {
		if got := ask(a, bearer(jwt.SigningMethodHS256, []byte(secret), "aud", audience)); !strings.HasPrefix(got, "401") || !strings.Contains(got, "auth.audience") {
			t.Errorf("aud %#v: %s, want a refusal that names the setting", audience, got)
		}
	}
}

func publicPEM(key crypto.Signer) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))})
}

func TestAKeyMustSuitItsAlgorithm(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		algorithm string
		key       crypto.Signer
		want      string
	}{
		{"RS256", must(rsa.GenerateKey(nil, 1024)), "it has 1024 bits, and needs at least 2048"},
		{"ES256", must(ecdsa.GenerateKey(elliptic.P384(), nil)), "its curve is P-384, and must be P-256"},
	} {
		if _, err := auth.New(auth.Rules{Algorithm: c.algorithm}, string(publicPEM(c.key))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.algorithm, err, c.want)
		}
	}
}

func TestKeys(t *testing.T) {
	t.Parallel()
	for algorithm, key := range map[string]crypto.Signer{
		"RS256": must(rsa.GenerateKey(nil, 2048)),
		"ES256": must(ecdsa.GenerateKey(elliptic.P256(), nil)),
		"EdDSA": ed25519.NewKeyFromSeed([]byte(secret)),
	} {
		public := publicPEM(key)
		a := must(auth.New(auth.Rules{Algorithm: algorithm, Audience: "belfry"}, string(public)))
		if got := ask(a, bearer(jwt.GetSigningMethod(algorithm), key, "", nil)); got != accepted {
			t.Errorf("%s: %s", algorithm, got)
		}
		if got := ask(a, bearer(jwt.SigningMethodHS256, public, "", nil)); !strings.HasPrefix(got, "401") {
			t.Errorf("%s: a token signed with the public key: %s", algorithm, got)
		}
		if _, err := a.Sign(host.Principal{}, time.Now()); err == nil {
			t.Errorf("%s: signed with a public key", algorithm)
		}
		if _, err := auth.New(auth.Rules{Algorithm: "HS256"}, string(public)); err == nil {
			t.Errorf("%s: its public key was taken as a shared secret", algorithm)
		}
	}
}

func TestAStreamEndsWithItsToken(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a, start := must(auth.New(auth.Rules{Algorithm: "HS256"}, secret)), time.Now()
		request := httptest.NewRequest(http.MethodGet, "/v1/stream", nil)
		request.Header.Set("Authorization", "Bearer "+must(a.Sign(host.Principal{ActorID: "bob"}, start.Add(time.Minute))))
		a.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })).ServeHTTP(httptest.NewRecorder(), request)
		if lasted := time.Since(start); lasted != 90*time.Second {
			t.Errorf("it lasted %v, want the token's minute and the leeway", lasted)
		}
	})
}
