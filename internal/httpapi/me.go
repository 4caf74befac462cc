package httpapi

import (
	"net/http"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/input"
)

// serveMe tells a page whom the host takes it for. The components need that to
// follow a source, and to share a stream among the tabs of one user.
func serveMe(w http.ResponseWriter, r *http.Request) error {
	principal, ok := host.PrincipalFrom(r.Context())
	if !ok {
		return contract.Errorf(contract.CodeUnauthenticated, "", "nobody is signed in")
	}
	body, err := input.EncodeJSON(contract.Me{UserID: principal.ActorID, TenantID: principal.TenantID})
	if err != nil {
		return err
	}
	respond(w, http.StatusOK, "application/json", body)
	return nil
}
