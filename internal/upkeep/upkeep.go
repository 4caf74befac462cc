// Package upkeep is the executor that does what callers and senders should not wait for.
// It cleans up after decisions, ends messages that are overdue, scrubs secrets, purges what
// is past its retention, and says whether any work is stuck.
package upkeep

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// Retention is how long finished events are kept. Zero is for ever.
type Retention time.Duration

// Upkeep holds what upkeep needs. Any number may run on one database.
type Upkeep struct {
	Pool      *pgxpool.Pool
	Catalog   *content.Catalog
	Channels  hostcall.Channels
	Retention Retention
	Wakeups   *queue.Wakeups
	Telemetry *telemetry.Telemetry

	looks singleflight.Group `wire:"-"`
	// cancelsScrubbedTo is the Unix time before which no cancelled event still holds a secret.
	cancelsScrubbedTo atomic.Int64 `wire:"-"`
}

const (
	tidyEvery = 10 * time.Minute
	// The dispatcher's poll finds new decisions sooner. This one finds retries, and serves a process that has no dispatcher.
	pollEvery = 10 * time.Second
)

// Run cleans up, tidies and reports the backlog as metrics, until ctx ends.
func (u *Upkeep) Run(ctx context.Context) error {
	gauges, err := u.observe()
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	turns := newCleaners()
	for range maxCleaners {
		group.Go(func() {
			queue.Work(ctx, u.Wakeups.Decisions, func() (bool, error) { return u.cleanUpNext(ctx, turns) }, u.logError)
		})
	}
	group.Go(func() {
		for ; ctx.Err() == nil; queue.Sleep(ctx, pollEvery) {
			u.Wakeups.Decisions.Ring()
			if err := u.Scrub(ctx); err != nil {
				u.logError(ctx, err)
			}
		}
	})
	pause := tidyEvery
	if u.Retention > 0 {
		pause = min(time.Duration(u.Retention)/20, pause)
	}
	for ; ctx.Err() == nil; queue.Sleep(ctx, pause) {
		if err := errors.Join(u.FailOverdue(ctx), u.ScrubUndispatched(ctx), u.Purge(ctx), u.MarkEarlierSecrets(ctx)); err != nil {
			u.logError(ctx, err)
		}
	}
	group.Wait()
	return gauges.Unregister()
}

// CleanUp finishes every decision that it can.
func (u *Upkeep) CleanUp(ctx context.Context) error {
	turns := newCleaners()
	return queue.Drain(ctx, func() (bool, error) { return u.cleanUpNext(ctx, turns) })
}

// AfterSchemaCheck makes run wait for the database, and refuse a schema that it cannot use.
func (u *Upkeep) AfterSchemaCheck(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for {
			err := queue.CheckSchema(ctx, u.Pool)
			if err == nil {
				return run(ctx)
			}
			u.Telemetry.Log.ErrorContext(ctx, "cannot start", "error", err) // a caller's `go Run` drops the error
			if errors.Is(err, queue.ErrSchema) {
				return err
			}
			if !queue.Sleep(ctx, queue.ErrorPause) {
				return nil
			}
		}
	}
}

func (u *Upkeep) logError(ctx context.Context, err error) {
	if ctx.Err() == nil {
		u.Telemetry.Log.ErrorContext(ctx, "cannot tidy up; will try again", "error", err)
	}
}
