// Package httpapi serves the command table over HTTP, with the live stream and
// the unsubscribe page beside it.
package httpapi

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/httpapi/stream"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/upkeep"
)

// API holds what the routes need.
type API struct {
	Pool     *pgxpool.Pool
	Handlers *commands.Handlers
	Hub      *stream.Hub
	Upkeep   *upkeep.Upkeep
	Signer   token.Signer
	// CrossOrigin refuses commands that another site's page sends with a user's cookies.
	CrossOrigin *http.CrossOriginProtection

	shutdowns shutdowns `wire:"-"`
}

// NewHandler returns the routes.
func NewHandler(a *API) http.Handler {
	mux := http.NewServeMux()
	for _, command := range commands.Table {
		mux.HandleFunc("/v1/"+command.Name, a.orProblem(func(w http.ResponseWriter, r *http.Request) error {
			return a.serveCommand(w, r, command)
		}))
	}
	mux.HandleFunc("GET /v1/me", a.orProblem(serveMe))
	mux.HandleFunc("GET /v1/stream", a.orProblem(a.serveStream))
	mux.HandleFunc("/", a.orProblem(func(_ http.ResponseWriter, r *http.Request) error {
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			return contract.Errorf(contract.CodeNotFound, "", "there is no such command")
		}
		return contract.Errorf(contract.CodeNotFound, "", "Belfry serves /v1/<command>, /belfry.js, /console/, /openapi.json and /healthz, once a host has stripped its prefix")
	}))
	mux.HandleFunc("GET "+token.UnsubscribePath+"{token}", a.serveUnsubscribe)
	mux.HandleFunc("POST "+token.UnsubscribePath+"{token}", a.serveUnsubscribe)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, "application/json", []byte(contract.OpenAPI))
	})
	mux.HandleFunc("GET /healthz", a.serveHealth)
	routeAssets(mux)
	return mux
}

func (a *API) serveCommand(w http.ResponseWriter, r *http.Request, command commands.Command) error {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return contract.Errorf(contract.CodeMethodNotAllowed, "", "commands are sent with POST")
	}
	if err := a.CrossOrigin.Check(r); err != nil {
		return contract.Errorf(contract.CodeForbidden, "", "the request comes from another site; see Config.TrustedOrigins")
	}
	// Nothing is read from a caller who may not send it.
	if _, err := a.Handlers.Authorize(r.Context(), command.Scope); err != nil {
		return err
	}
	body, err := readBody(w, r, command.Scope)
	if err != nil {
		return err
	}
	ctx := commands.WithAcceptLanguage(r.Context(), r.Header.Get("Accept-Language"))
	output, err := command.CallJSON(ctx, a.Handlers, a.Pool, body)
	if err != nil {
		return err
	}
	if batch, ok := output.(contract.LogEventsResult); ok { // it repeats every payload
		setHeaders(w, "application/json")
		_ = input.WriteJSON(w, batch) // its text has been checked, so an error is a client that has gone
		return nil
	}
	text, err := input.EncodeJSON(output)
	if err != nil {
		return err
	}
	respond(w, http.StatusOK, "application/json", text)
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request, scope string) ([]byte, error) {
	limit := int64(contract.MaxBodyBytes)
	if scope == contract.ScopeIngest {
		limit = contract.MaxIngestBodyBytes
	}
	if r.ContentLength <= limit {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		if err == nil {
			return body, nil
		}
		if !errors.As(err, new(*http.MaxBytesError)) {
			return nil, contract.Errorf(contract.CodeInvalidField, "", "the body could not be read: %v", err)
		}
	}
	return nil, contract.Errorf(contract.CodeLimitExceeded, "", "the body is longer than %d bytes", limit)
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

func respond(w http.ResponseWriter, status int, contentType string, body []byte) {
	setHeaders(w, contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone cannot be told
}
