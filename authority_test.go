package belfry_test

import (
	"context"
	"slices"
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

var transports = map[string]transport{"in Go": inGo, "over HTTP": overHTTP}

func TestEveryCommandRefusesWhoMayNotCallIt(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, withScenes...).For(t)
	single := shared.Process(1)
	s := newScene(shared)
	before := shared.Rows()
	allScopes := append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeTenantAdmin, contract.ScopeOperate)

	for _, c := range shared.Commands() {
		for way, call := range transports {
			t.Run(c.Name+" "+way, func(t *testing.T) {
				h := shared.In(t)
				refuses := func(ctx context.Context, h *testhost.Host, who string, want contract.Code) {
					if _, got := call(ctx, h, c.Name, s.inputFor(t, c.Name)); got != want {
						t.Errorf("%s got %q, want %s", who, got, want)
					}
				}
				otherScopes := slices.DeleteFunc(slices.Clone(allScopes), func(scope string) bool { return scope == c.Scope })
				refuses(t.Context(), h, "no principal", contract.CodeUnauthenticated)
				refuses(asBob(h, otherScopes...), h, "every other scope", contract.CodeForbidden)
				refuses(asBob(h.Tenant(""), c.Scope), h, "no tenant", contract.CodeInvalidTenant)
				refuses(asBob(h.Tenant("a\x00b"), c.Scope), h, "a tenant that cannot be stored", contract.CodeInvalidTenant)
				refuses(asBob(h, c.Scope), single.In(t), "a tenant in a host that has none", contract.CodeInvalidTenant)
				if slices.Contains(contract.UserScopes(), c.Scope) {
					refuses(h.As(""), h, "no user", contract.CodeUnauthenticated)
				}
			})
		}
	}
	testhost.Equal(t, shared.Rows(), before)
}

// A stranger must be told exactly what they would be told if the other tenant did not exist.
func TestNoCommandShowsOrChangesAnythingOfAnotherTenant(t *testing.T) {
	t.Parallel()
	shared, empty := testhost.New(t, withScenes...), testhost.New(t, withScenes...)
	for _, c := range shared.Commands() {
		t.Run(c.Name, func(t *testing.T) {
			answer := func(call transport, h *testhost.Host, input []byte) string {
				result, code := call(asBob(h, c.Scope), h, c.Name, input)
				return string(code) + volatile.ReplaceAllString(result, "")
			}
			owner := shared.For(t)
			input := newScene(owner).inputFor(t, c.Name)
			before := owner.Rows()

			for _, call := range transports {
				testhost.Equal(t, answer(call, shared.For(t), input), answer(call, empty.For(t), input))
				// A twin has the same users and sources, so its call goes past every early return.
				twin := shared.For(t)
				_, code := call(asBob(twin, c.Scope), twin, c.Name, newScene(twin).inputFor(t, c.Name))
				testhost.Equal(t, code, "")
			}
			testhost.Equal(t, owner.Rows(), before)

			same := answer(inGo, owner, input) == answer(inGo, empty.For(t), input) && slices.Equal(owner.Rows(), before)
			if same && c.Name != "getNotificationCatalog" { // which is the same for all
				t.Error("the input finds nothing for the owner either, so it proves nothing")
			}
		})
	}
}
