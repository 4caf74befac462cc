package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	// refreshEvery is how long a key still works after the provider has withdrawn it.
	refreshEvery = 5 * time.Minute
	// A token that names an unknown key causes a fetch too. Anybody can send one, so those are limited.
	unknownKeyEvery = 2 * time.Second
	fetchTimeout    = 5 * time.Second
)

// FetchKeys reads the provider's keys, if the rules name any, and keeps them fresh until ctx
// ends. It goes on trying even if it returns an error. Call it before any request is served.
func (a *Authority) FetchKeys(ctx context.Context, log *slog.Logger) (err error) {
	if a.rules.JWKSURL == "" {
		return nil
	}
	a.keySet, err = keyfunc.NewDefaultOverrideCtx(ctx, []string{a.rules.JWKSURL}, keyfunc.Override{
		// A redirect could lead from https to http.
		Client:      &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		HTTPTimeout: fetchTimeout, RateLimitWaitMax: fetchTimeout,
		RefreshInterval: refreshEvery, RefreshUnknownKID: rate.NewLimiter(rate.Every(unknownKeyEvery), 1),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(ctx context.Context, err error) { log.WarnContext(ctx, "cannot fetch auth.jwksUrl", "error", err) }
		},
	})
	if err != nil {
		return err
	}
	if set, err := a.keySet.VerificationKeySet(ctx); err != nil || len(set.Keys) == 0 {
		return errors.New("auth.jwksUrl gave no keys; check that the provider is up, and that this is the jwks_uri of its openid-configuration")
	}
	return nil
}

// keyFor returns the key that must have signed token. Its errors are shown to the caller.
func (a *Authority) keyFor(ctx context.Context, token *jwt.Token) (any, error) {
	if a.rules.JWKSURL == "" {
		return a.key, nil
	}
	if _, named := token.Header["kid"]; named && a.keySet != nil {
		if key, err := a.keySet.KeyfuncCtx(ctx)(token); err == nil {
			if err := checkKey(key); err != nil {
				return nil, fmt.Errorf("its key is refused: %w", err)
			}
			return key, nil
		}
	}
	return nil, errors.New("its kid names no key of the identity provider")
}

// isSecure reports whether nobody on the network can alter what address answers.
func isSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || ip.IsLoopback())
}
