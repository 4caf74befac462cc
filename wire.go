//go:build wireinject

package belfry

import (
	"github.com/google/wire"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/dispatch"
	"github.com/belfry/belfry/internal/httpapi"
	"github.com/belfry/belfry/internal/httpapi/stream"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/upkeep"
)

// assemble builds the command handlers, the executors and the routes into a Module.
func assemble(pool *pgxpool.Pool, s settings) *Module {
	panic(wire.Build(
		wire.FieldsOf(new(settings), "Catalog", "Host", "Channels", "Composer", "UnsubscribeLink", "Signer", "MultiTenant", "Retention", "CrossOrigin", "Telemetry"),
		wire.Struct(new(commands.Handlers), "*"), queue.NewWakeups,
		wire.Struct(new(dispatch.Dispatcher), "*"),
		wire.Struct(new(deliver.Deliverer), "*"),
		wire.Struct(new(upkeep.Upkeep), "*"),
		wire.Struct(new(httpapi.API), "*"), httpapi.NewHandler, stream.NewHub,
		wire.Struct(new(Module), "*"),
	))
}
