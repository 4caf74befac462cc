// Package auth turns bearer JWTs into principals, and signs them for the token command.
package auth

import (
	"context"
	"crypto/elliptic"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

const (
	// These are what RFC 7518 asks of a key for HS256, and for RS256.
	minSecretBytes, minRSABits = 32, 2048
	// leeway allows for the clock of the machine that signed a token.
	leeway = 30 * time.Second
)

// Rules say which tokens are accepted.
type Rules struct {
	// Algorithm is the only one accepted, whatever a token's header says.
	Algorithm string
	// Issuer and Audience, if set, must match the claims iss and aud.
	// With no Audience, a token that names one is meant for another service.
	Issuer, Audience string
}

// keyParsers holds the algorithms on offer.
var keyParsers = map[string]func([]byte) (any, error){
	"HS256": parseSecret,
	"RS256": parseRSA,
	"ES256": parseP256,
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

func parseRSA(pem []byte) (any, error) {
	key, err := jwt.ParseRSAPublicKeyFromPEM(pem)
	if err == nil && key.N.BitLen() < minRSABits {
		return nil, fmt.Errorf("it has %d bits, and needs at least %d", key.N.BitLen(), minRSABits)
	}
	return key, err
}

func parseP256(pem []byte) (any, error) {
	key, err := jwt.ParseECPublicKeyFromPEM(pem)
	if err == nil && key.Curve != elliptic.P256() {
		return nil, fmt.Errorf("its curve is %s, and must be P-256", key.Params().Name)
	}
	return key, err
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

func (a *Authority) verify(token string) (c claims, err error) {
	_, err = a.parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return a.key, nil })
	if err == nil && a.rules.Audience == "" && slices.ContainsFunc(c.Audience, func(name string) bool { return name != "" }) {
		err = errors.New("token has an aud claim, and this server has no auth.audience to match it")
	}
	return c, err
}

// Middleware gives a request the principal of its bearer token, and refuses a
// bad token. A request with none passes with no principal: unsubscribe links and
// static files need none, and every command refuses it by itself.
func (a *Authority) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w = challenger{w}
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			next.ServeHTTP(w, r)
			return
		}
		c, err := a.verify(strings.TrimSpace(token))
		if err != nil {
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

// challenger adds to a 401 the header that RFC 9110 requires. The module cannot, since it does not know how its host authenticates.
type challenger struct{ http.ResponseWriter }

func (c challenger) WriteHeader(status int) {
	if status == http.StatusUnauthorized && c.Header().Get("WWW-Authenticate") == "" {
		c.Header().Set("WWW-Authenticate", "Bearer")
	}
	c.ResponseWriter.WriteHeader(status)
}

// Unwrap lets the stream flush, and set its deadlines.
func (c challenger) Unwrap() http.ResponseWriter { return c.ResponseWriter }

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
