package host

import (
	"context"
	"slices"
)

// Principal is who is calling. The application's own middleware sets it after
// authenticating a request; modules only read it.
type Principal struct {
	ActorID string
	// TenantID is empty in an application that has one tenant.
	TenantID string
	Scopes   []string
}

// HasScope reports whether p holds scope.
func (p Principal) HasScope(scope string) bool {
	return slices.Contains(p.Scopes, scope)
}

type principalKey struct{}

// WithPrincipal returns a context that carries p.
func WithPrincipal(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// PrincipalFrom returns the principal that ctx carries, if there is one.
func PrincipalFrom(ctx context.Context) (Principal, bool) {
	p, ok := ctx.Value(principalKey{}).(Principal)
	return p, ok
}
