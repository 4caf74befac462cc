package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
)

// statuses holds the codes whose status is not 400.
var statuses = map[contract.Code]int{
	contract.CodeUnauthenticated:  http.StatusUnauthorized,
	contract.CodeForbidden:        http.StatusForbidden,
	contract.CodeInvalidTenant:    http.StatusForbidden,
	contract.CodeNotFound:         http.StatusNotFound,
	contract.CodeMethodNotAllowed: http.StatusMethodNotAllowed,
	contract.CodeLimitExceeded:    http.StatusRequestEntityTooLarge,
	contract.CodeInternal:         http.StatusInternalServerError,
}

// orProblem answers a route's error as RFC 9457 problem JSON.
func (a *API) orProblem(route func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := route(w, r)
		if err == nil {
			return
		}
		refusal, ok := errors.AsType[*contract.Error](err)
		if !ok {
			a.logError(r, err)
			refusal = &contract.Error{Code: contract.CodeInternal, Message: "the command failed; the server's log says why"}
		}
		status := cmp.Or(statuses[refusal.Code], http.StatusBadRequest)
		body, _ := input.EncodeJSON(contract.Problem{ // cannot fail: the strings are valid
			Title: http.StatusText(status), Status: status, Code: refusal.Code, Field: refusal.Field,
			Detail: strings.ToValidUTF8(strings.TrimPrefix(refusal.Field+": "+refusal.Message, ": "), "\uFFFD"),
		})
		respond(w, status, "application/problem+json", body)
	}
}

func (a *API) logError(r *http.Request, err error) {
	if r.Context().Err() == nil { // a client that hangs up is no fault
		a.Handlers.Telemetry.Log.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "error", err)
	}
}
