// Package host is what an application and its modules agree on: who is
// calling, how the database is reached, and what a module offers. It knows
// nothing of notifications.
package host

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// DB is what [pgx.Tx] and *pgxpool.Pool share. Given a transaction, a command
// joins it and takes no savepoint. Given a pool, it commits by itself.
type DB interface {
	Begin(ctx context.Context) (pgx.Tx, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error)
}

// Module is one part of an application. Only Migrate, and what the other
// methods return, may have side effects.
type Module interface {
	// Name is unique in an application, and is the path that Handler is mounted at.
	Name() string
	// Migrate brings the module's own database schema up to date.
	Migrate(context.Context) error
	// Commands lists what callers can ask of the module.
	Commands() []Command
	// Executors lists the module's background work.
	Executors() []Executor
	// Handler serves the module over HTTP. It may be nil.
	Handler() http.Handler
}

// Command is one operation of a module, with JSON in and out.
type Command struct {
	Name string
	// Scope is what the caller's [Principal] must hold. Call checks it.
	Scope string
	// InputSchema and OutputSchema are JSON Schemas.
	InputSchema, OutputSchema json.RawMessage
	Call                      func(ctx context.Context, db DB, input json.RawMessage) (json.RawMessage, error)
}

// Executor is background work. Run blocks until its context ends and the work
// in hand is finished, and then returns nil. An error stops the application.
type Executor struct {
	Name string
	Run  func(context.Context) error
}
