// Package upkeep keeps Belfry fit to run for years: it checks the schema,
// watches the backlog, frees the locks of stalled processes, and purges what is
// past its retention.
package upkeep

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// Retention is how long finished events are kept. Zero is for ever.
type Retention time.Duration

// Upkeep holds what upkeep needs. Any number may run on one database.
type Upkeep struct {
	Pool      *pgxpool.Pool
	Deliverer *deliver.Deliverer
	Retention Retention
	Telemetry *telemetry.Telemetry

	looks singleflight.Group `wire:"-"`
}

const tidyEvery = 10 * time.Minute

// Run reports the backlog as metrics, ends stalled transactions and tidies, until ctx ends.
func (u *Upkeep) Run(ctx context.Context) error {
	gauges, err := u.observeBacklog()
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	group.Go(func() { u.endStalled(ctx) })
	pause := tidyEvery
	if u.Retention > 0 {
		pause = min(time.Duration(u.Retention)/20, pause)
	}
	for ; ctx.Err() == nil; queue.Sleep(ctx, pause) {
		if err := u.Tidy(ctx); err != nil && ctx.Err() == nil {
			u.Telemetry.Log.ErrorContext(ctx, "cannot tidy up; will try again", "error", err)
		}
	}
	group.Wait()
	return gauges.Unregister()
}

// Tidy ends the work of removed channels, and purges.
func (u *Upkeep) Tidy(ctx context.Context) error {
	return errors.Join(u.abandonChannels(ctx), u.purgeAll(ctx))
}
