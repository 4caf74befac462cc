// Package invoices is the tracker's second module, in the PostgreSQL schema
// "invoices". Anybody submits an invoice, and somebody with a role decides on it.
//
// It knows nothing of package projects. The two share a bell and a settings page
// because each gives Belfry a part.
package invoices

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

// Set provides the [Module] to Wire.
var Set = wire.NewSet(New)

// EscalateAfter is how long the approvers have before the controllers are asked too.
type EscalateAfter time.Duration

// Names is what the module needs of the application's accounts.
type Names interface {
	Name(ctx context.Context, userID string) (string, error)
}

// Module acts for the user whom the context's [host.Principal] names.
type Module struct {
	pool          *pgxpool.Pool
	notify        *emitter.Emitter
	names         Names
	escalateAfter time.Duration
}

// New returns the module. In the application, ingest is a *belfry.Ingest.
func New(pool *pgxpool.Pool, ingest emitter.Commands, names Names, after EscalateAfter) *Module {
	return &Module{pool, emitter.New(ingest, emitter.Config{}), names, time.Duration(after)}
}

// Name is "invoices".
func (*Module) Name() string { return "invoices" }

// Migrate creates the schema, and gives a few people roles.
func (m *Module) Migrate(ctx context.Context) error {
	_, err := m.pool.Exec(ctx, schema)
	return err
}

// Commands is empty: the pages call the module's methods.
func (*Module) Commands() []host.Command { return nil }

// Executors is empty: an escalation is an event that waits, so it needs no timer here.
func (*Module) Executors() []host.Executor { return nil }

// Handler is nil: the module has no API of its own.
func (*Module) Handler() http.Handler { return nil }

func callerID(ctx context.Context) string {
	principal, _ := host.PrincipalFrom(ctx)
	return principal.ActorID
}
