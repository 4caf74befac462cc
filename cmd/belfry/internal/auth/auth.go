// Package auth turns bearer JWTs into principals, and signs them for the token command.
package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

const (
	// minSecretBytes is what RFC 7518 asks of a key for HS256.
	minSecretBytes = 32
	// leeway allows for the clock of the machine that signed a token.
	leeway = 30 * time.Second
)

// Rules say which tokens are accepted.
type Rules struct {
	// Algorithm is the only one accepted, whatever a token's header says.
	Algorithm string
	// Issuer and Audience, if set, must match the claims iss and aud.
	Issuer, Audience string
}

// keyParsers holds the algorithms on offer.
var keyParsers = map[string]func([]byte) (any, error){
	"HS256": parseSecret,
	"RS256": func(pem []byte) (any, error) { return jwt.ParseRSAPublicKeyFromPEM(pem) },
	"ES256": func(pem []byte) (any, error) { return jwt.ParseECPublicKeyFromPEM(pem) },
	"EdDSA": func(pem []byte) (any, error) { return jwt.ParseEdPublicKeyFromPEM(pem) },
}

func parseSecret(secret []byte) (any, error) {
	if len(secret) < minSecretBytes {
		return nil, fmt.Errorf("it must be at least %d bytes", minSecretBytes)
	}
	if strings.Contains(string(secret), "-----BEGIN") {
		return nil, errors.New("it is a PEM key, and whoever has read that could sign tokens")
	}
	return secret, nil
}

// Check reports an algorithm that is not on offer.
func (r Rules) Check() error {
	if keyParsers[r.Algorithm] == nil {
		return errors.New("must be HS256, RS256, ES256 or EdDSA")
	}
	return nil
}

// Authority verifies tokens against one key.
type Authority struct {
	rules  Rules
	key    any
	parser *jwt.Parser
}

// New takes the shared secret for HS256, and otherwise a public key in PEM.
func New(rules Rules, key string) (*Authority, error) {
	if err := rules.Check(); err != nil {
		return nil, fmt.Errorf("the algorithm %w", err)
	}
	parsed, err := keyParsers[rules.Algorithm]([]byte(key))
	if err != nil {
		return nil, fmt.Errorf("is no key for %s: %w", rules.Algorithm, err)
	}
	options := []jwt.ParserOption{
		jwt.WithValidMethods([]string{rules.Algorithm}), jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithIssuer(rules.Issuer),
	}
	if rules.Audience != "" {
		options = append(options, jwt.WithAudience(rules.Audience))
	}
	return &Authority{rules: rules, key: parsed, parser: jwt.NewParser(options...)}, nil
}

type claims struct {
	jwt.RegisteredClaims
	Tenant string `json:"tenant"`
	// Scope is one string with spaces, as OAuth has it, or a list.
	Scope jwt.ClaimStrings `json:"scope"`
}

// Sign returns a token for p.
func (a *Authority) Sign(p host.Principal, expires time.Time) (string, error) {
	if _, shared := a.key.([]byte); !shared {
		return "", fmt.Errorf("with %s Belfry holds only the public key, so your application must sign the tokens", a.rules.Algorithm)
	}
	c := jwt.MapClaims{"sub": p.ActorID, "scope": strings.Join(p.Scopes, " "), "exp": expires.Unix()}
	for name, value := range map[string]string{"tenant": p.TenantID, "iss": a.rules.Issuer, "aud": a.rules.Audience} {
		if value != "" {
			c[name] = value
		}
	}
	return jwt.NewWithClaims(jwt.GetSigningMethod(a.rules.Algorithm), c).SignedString(a.key)
}

// Middleware gives a request the principal of its bearer token, and refuses a
// bad token. A request with none passes with no principal: unsubscribe links and
// static files need none, and every command refuses it by itself.
func (a *Authority) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			next.ServeHTTP(w, r)
			return
		}
		var c claims
		if _, err := a.parser.ParseWithClaims(strings.TrimSpace(token), &c, func(*jwt.Token) (any, error) { return a.key, nil }); err != nil {
			refuse(w, err)
			return
		}
		ctx := host.WithPrincipal(r.Context(), host.Principal{
			ActorID: c.Subject, TenantID: c.Tenant, Scopes: strings.Fields(strings.Join(c.Scope, " ")),
		})
		if r.URL.Path == "/v1/stream" { // the one request that could outlast its token by minutes
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, c.ExpiresAt.Add(leeway))
			defer cancel()
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func refuse(w http.ResponseWriter, reason error) {
	const status = http.StatusUnauthorized
	w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, contract.Problem{ // a client that has gone cannot be told
		Title: http.StatusText(status), Status: status, Code: contract.CodeUnauthenticated, Detail: strings.ToValidUTF8(reason.Error(), "\uFFFD"),
	})
}
