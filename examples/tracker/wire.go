//go:build wireinject

package main

import (
	"github.com/google/wire"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/examples/tracker/invoices"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/examples/tracker/ui"
	"github.com/belfry/belfry/host"
)

// newTracker builds the application. It does no I/O.
func newTracker(pool *pgxpool.Pool, s settings) (*tracker, error) {
	panic(wire.Build(
		wire.FieldsOf(new(settings), "DigestWindow", "EscalateAfter"),
		// The modules emit through the ingest, and Belfry is built from their parts, so there is no cycle.
		wire.Value(belfry.IngestConfig{}), belfry.IngestSet,
		projects.Set,
		invoices.Set, wire.Bind(new(invoices.Names), new(projects.People)),
		emailConfig, outbox.New, newPush, notificationConfig, belfry.ModuleSet,
		modules, host.New,
		wire.Struct(new(ui.Site), "*"),
		wire.Struct(new(tracker), "*"),
	))
}

func modules(p *projects.Module, i *invoices.Module, notifications *belfry.Module) []host.Module {
	return []host.Module{p, i, notifications}
}
