//go:build wireinject

package main

import (
	"github.com/google/wire"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/examples/tracker/ui"
	"github.com/belfry/belfry/host"
)

// newTracker builds the application. It does no I/O.
func newTracker(pool *pgxpool.Pool, s settings) (*tracker, error) {
	panic(wire.Build(
		wire.Struct(new(projects.People), "*"), outbox.New, notificationConfig, belfry.New,
		wire.Bind(new(emitter.Commands), new(*belfry.Module)), projects.New,
		modules, host.New,
		wire.Struct(new(ui.Site), "*"),
		wire.Struct(new(tracker), "*"),
	))
}

func modules(p *projects.Module, notifications *belfry.Module) []host.Module {
	return []host.Module{p, notifications}
}
