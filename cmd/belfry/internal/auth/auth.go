// Package auth turns bearer JWTs into principals, and signs them for the token command.
package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// leeway allows for the clock of the machine that signed a token.
const leeway = 30 * time.Second

// Rules say which tokens are accepted.
type Rules struct {
	// Algorithm is the only one accepted, whatever a token's header says.
	Algorithm string
	// Issuer and Audience, if set, must match the claims iss and aud.
	// With no Audience, a token that names one is meant for another service.
	Issuer, Audience string
	// JWKSURL, if set, is where an identity provider publishes its keys.
	JWKSURL string
	// ScopeClaim and TenantClaim are "scope" and "tenant" unless set.
	ScopeClaim, TenantClaim string
}

// Check reports the first rule that is wrong, by its key in the file.
func (r Rules) Check() error {
	switch {
	case keyParsers[r.Algorithm] == nil:
		return fmt.Errorf("auth.algorithm is %q; it must be HS256, RS256, ES256 or EdDSA", r.Algorithm)
	case r.JWKSURL == "":
		return nil
	case r.Algorithm == "HS256":
		return errors.New("auth.jwksUrl holds public keys, so auth.algorithm must be RS256, ES256 or EdDSA")
	case !isSecure(r.JWKSURL):
		return errors.New("auth.jwksUrl must be an https URL, or an http URL on this machine")
	case r.Issuer == "":
		return errors.New("auth.jwksUrl needs auth.issuer, since a provider may sign for other customers with the same keys")
	}
	return nil
}

// Authority verifies tokens against one key, or against an identity provider's key set.
type Authority struct {
	rules  Rules
	parser *jwt.Parser
	key    any
	keySet keyfunc.Keyfunc // nil until FetchKeys
}

// New takes the shared secret for HS256, and otherwise a public key in PEM.
// With a JWKSURL it ignores key, and accepts no token before [Authority.FetchKeys].
func New(rules Rules, key string) (a *Authority, err error) {
	if err := rules.Check(); err != nil {
		return nil, err
	}
	rules.ScopeClaim, rules.TenantClaim = cmp.Or(rules.ScopeClaim, "scope"), cmp.Or(rules.TenantClaim, "tenant")
	options := []jwt.ParserOption{
		jwt.WithValidMethods([]string{rules.Algorithm}), jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithIssuer(rules.Issuer),
	}
	if rules.Audience != "" {
		options = append(options, jwt.WithAudience(rules.Audience))
	}
	a = &Authority{rules: rules, parser: jwt.NewParser(options...)}
	if rules.JWKSURL == "" {
		if a.key, err = parseKey(rules.Algorithm, key); err != nil {
			return nil, fmt.Errorf("is no key for %s: %w", rules.Algorithm, err)
		}
	}
	return a, nil
}

// Sign returns a token for p.
func (a *Authority) Sign(p host.Principal, expires time.Time) (string, error) {
	if _, shared := a.key.([]byte); !shared {
		return "", fmt.Errorf("with %s Belfry holds only the public key, so your application must sign the tokens", a.rules.Algorithm)
	}
	c := jwt.MapClaims{"sub": p.ActorID, a.rules.ScopeClaim: strings.Join(p.Scopes, " "), "exp": expires.Unix()}
	for name, value := range map[string]string{a.rules.TenantClaim: p.TenantID, "iss": a.rules.Issuer, "aud": a.rules.Audience} {
		if value != "" {
			c[name] = value
		}
	}
	return jwt.NewWithClaims(jwt.GetSigningMethod(a.rules.Algorithm), c).SignedString(a.key)
}

// claims keeps the raw values too, since the rules say which hold the scopes and the tenant.
type claims struct {
	jwt.RegisteredClaims
	all map[string]json.RawMessage
}

func (c *claims) UnmarshalJSON(text []byte) error {
	return cmp.Or(json.Unmarshal(text, &c.RegisteredClaims), json.Unmarshal(text, &c.all))
}

// read leaves into as it is if the claim is absent.
func (c *claims) read(name string, into any) error {
	if raw, ok := c.all[name]; ok && json.Unmarshal(raw, into) != nil {
		return fmt.Errorf("token has a %s claim that is not text", name)
	}
	return nil
}

func (a *Authority) verify(ctx context.Context, token string) (p host.Principal, expires time.Time, err error) {
	var c claims
	if _, err := a.parser.ParseWithClaims(token, &c, func(t *jwt.Token) (any, error) { return a.keyFor(ctx, t) }); err != nil {
		return p, expires, err
	}
	if a.rules.Audience == "" && slices.ContainsFunc(c.Audience, func(name string) bool { return name != "" }) {
		return p, expires, errors.New("token has an aud claim, and this server has no auth.audience to match it")
	}
	var scopes jwt.ClaimStrings // one string with spaces, as OAuth has it, or a list
	err = cmp.Or(c.read(a.rules.ScopeClaim, &scopes), c.read(a.rules.TenantClaim, &p.TenantID))
	p.ActorID, p.Scopes = c.Subject, strings.Fields(strings.Join(scopes, " "))
	return p, c.ExpiresAt.Time, err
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
		principal, expires, err := a.verify(r.Context(), strings.TrimSpace(token))
		if err != nil {
			refuse(w, err)
			return
		}
		ctx := host.WithPrincipal(r.Context(), principal)
		if r.URL.Path == "/v1/stream" { // the one request that could outlast its token by minutes
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, expires.Add(leeway))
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
	_ = json.NewEncoder(w).Encode(contract.Problem{ // a client that has gone cannot be told
		Title: http.StatusText(status), Status: status, Code: contract.CodeUnauthenticated, Detail: reason.Error(),
	})
}
