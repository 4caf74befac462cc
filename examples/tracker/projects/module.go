// Package projects is the tracker's own module: projects with members, tasks and
// comments, in the PostgreSQL schema "tracker".
//
// It says what happened, in the transaction in which it happens. The wording,
// the channels and the timing are the catalog's business, so of Belfry it
// imports only emitter, contract and host.
package projects

import (
	"context"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

//go:embed schema.sql
var schema string

var (
	// ErrNotFound is a record that is gone, or is in a project that the caller is not.
	ErrNotFound = errors.New("not found")
	// ErrInvalid is wrapped by errors that a user can be shown and can put right.
	ErrInvalid = errors.New("invalid input")
)

// Module acts for the user whom the context's [host.Principal] names.
type Module struct {
	pool   *pgxpool.Pool
	notify *emitter.Emitter
}

// New returns the module. In the application, notifications is a *belfry.Module.
func New(pool *pgxpool.Pool, notifications emitter.Commands) *Module {
	return &Module{pool: pool, notify: emitter.New(notifications, emitter.Config{Route: teamChannel})}
}

// Name is "projects".
func (*Module) Name() string { return "projects" }

// Migrate creates the schema, with a few people and projects.
func (m *Module) Migrate(ctx context.Context) error {
	_, err := m.pool.Exec(ctx, schema)
	return err
}

// Commands is empty: the pages call the module's methods.
func (*Module) Commands() []host.Command { return nil }

// Executors is empty: even reminders are Belfry's work.
func (*Module) Executors() []host.Executor { return nil }

// Handler is nil: the module has no API of its own.
func (*Module) Handler() http.Handler { return nil }

func callerID(ctx context.Context) string {
	principal, _ := host.PrincipalFrom(ctx)
	return principal.ActorID
}

func checkText(field, text string, limit int) error {
	switch {
	case strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > limit:
		return fmt.Errorf("%w: the %s must have 1 to %d characters", ErrInvalid, field, limit)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fmt.Errorf("%w: the %s must be UTF-8 text", ErrInvalid, field)
	}
	return nil
}
