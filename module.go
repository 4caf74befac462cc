// Package belfry is the notification module of a Go application on PostgreSQL.
//
// A sibling module emits an event inside its own transaction, through package
// emitter. Belfry works out who should hear of it, and tells them in an inbox,
// by email, in a chat channel or by webhook.
//
// Make a [Module] with [New], call [Module.Migrate], keep [Module.Run] running,
// and mount [Module.Handler] behind the application's own authentication. Each
// command is also a method, and meets the same rules as over HTTP.
package belfry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/dispatch"
	"github.com/belfry/belfry/internal/httpapi/stream"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/upkeep"
	"github.com/belfry/belfry/migrations"
)

// Module is Belfry in one process. It is safe for concurrent use, and any
// number of processes may run one on the same database.
type Module struct {
	pool       *pgxpool.Pool
	handlers   *commands.Handlers
	dispatcher *dispatch.Dispatcher
	deliverer  *deliver.Deliverer
	upkeep     *upkeep.Upkeep
	hub        *stream.Hub
	handler    http.Handler
}

var _ host.Module = (*Module)(nil)

// New checks config, and reports every mistake in it at once. It does no I/O.
// The pool stays the caller's to close.
func New(pool *pgxpool.Pool, config Config) (*Module, error) {
	s, err := config.check()
	if pool == nil {
		err = errors.Join(errors.New("the pool is nil"), err)
	}
	if err != nil {
		return nil, fmt.Errorf("belfry: invalid configuration:\n%w", err)
	}
	return assemble(pool, s), nil
}

// Name is "notifications", which is where a [host.App] mounts the handler.
func (m *Module) Name() string { return "notifications" }

// Migrate creates or updates the PostgreSQL schema "belfry". Any number of
// processes may call it at once.
func (m *Module) Migrate(ctx context.Context) error {
	if err := migrations.Apply(ctx, m.pool); err != nil {
		return fmt.Errorf("belfry: migrate: %w", err)
	}
	return nil
}

// Commands lists every command, with JSON in and out.
func (m *Module) Commands() []host.Command {
	list := make([]host.Command, len(commands.Table))
	for i, c := range commands.Table {
		list[i] = host.Command{
			Name: c.Name, Scope: c.Scope, InputSchema: c.Schema(commands.InputSchema), OutputSchema: c.Schema(commands.OutputSchema),
			Call: func(ctx context.Context, db host.DB, text json.RawMessage) (json.RawMessage, error) {
				output, err := c.CallJSON(ctx, m.handlers, db, text)
				if err != nil {
					return nil, err
				}
				return input.EncodeJSON(output)
			},
		}
	}
	return list
}

// Executors lists the background work that [Module.Run] runs.
func (m *Module) Executors() []host.Executor {
	return []host.Executor{
		{Name: "dispatch-notification-events", Run: m.upkeep.AfterSchemaCheck(m.dispatcher.Run)},
		{Name: "deliver-notifications", Run: m.upkeep.AfterSchemaCheck(m.deliverer.Run)},
		{Name: "maintain-notifications", Run: m.upkeep.AfterSchemaCheck(m.upkeep.Run)},
		{Name: "end-notification-streams", Run: m.hub.Run},
	}
}

// Run runs every executor until ctx ends, and returns once they have finished
// the work in hand. It outlasts restarts of the database, and fails only if
// the schema is missing or too old when it starts.
func (m *Module) Run(ctx context.Context) error {
	return host.Run(ctx, m.Executors()...)
}

// Drain does all the work that is due now, and returns the first error of the database. It suits
// tests and short-lived jobs. It does not wait for work that another process holds.
func (m *Module) Drain(ctx context.Context) error {
	checkSchema := func(ctx context.Context) error { return queue.CheckSchema(ctx, m.pool) }
	for _, step := range []func(context.Context) error{
		checkSchema, m.dispatcher.Drain, m.upkeep.CleanUp, m.upkeep.FailOverdue, m.deliverer.Drain,
		m.upkeep.MarkEarlierSecrets, m.upkeep.Scrub, m.upkeep.ScrubUndispatched, m.upkeep.Purge,
	} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("belfry: drain: %w", err)
		}
	}
	return nil
}

// Errors to find with [errors.Is].
var (
	// ErrSchema is a database schema that is missing or too old: run [Module.Migrate].
	ErrSchema = queue.ErrSchema
	// ErrStuck is work that has been due for five minutes, or that has failed for as long
	// inside Belfry or in a callback.
	ErrStuck = upkeep.ErrStuck
	// ErrChannelFailing is a channel on which sends have failed for five minutes, with no success between.
	ErrChannelFailing = upkeep.ErrChannelFailing
)

// Health returns [ErrSchema], [ErrStuck], [ErrChannelFailing], or why the database cannot be reached.
// The handler serves its kind at GET /healthz. Alert on it, but do not make it
// a condition of starting: running is what clears stuck work.
func (m *Module) Health(ctx context.Context) error {
	if err := m.upkeep.Health(ctx); err != nil {
		return fmt.Errorf("belfry: %w", err)
	}
	return nil
}

// Handler serves each command at POST /v1/<name>, and the routes beside them.
// The application's middleware must put the caller in the request's context
// with [host.WithPrincipal], and let requests that have none through:
// unsubscribe links carry their own proof.
func (m *Module) Handler() http.Handler { return m.handler }
