// Package projects is the tracker's first module: projects with members, tasks and
// comments, in the PostgreSQL schema "tracker".
//
// It says what happened, in the transaction in which it happens, and gives Belfry
// a part with the wording and with who may read its records.
package projects

import (
	"context"
	_ "embed" // for the schema
	"net/http"
	"time"

	"github.com/google/wire"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

//go:embed schema.sql
var schema string

// Set provides the [Module] and [People] to Wire.
var Set = wire.NewSet(New, wire.Struct(new(People), "*"))

// DigestWindow is how long activity is gathered for one email.
type DigestWindow time.Duration

// Module acts for the user whom the context's [host.Principal] names.
type Module struct {
	pool         *pgxpool.Pool
	notify       *emitter.Emitter
	digestWindow time.Duration
}

// New returns the module. In the application, ingest is a *belfry.Ingest.
func New(pool *pgxpool.Pool, ingest emitter.Commands, window DigestWindow) *Module {
	return &Module{pool, emitter.New(ingest, emitter.Config{Route: teamChannel}), time.Duration(window)}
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
