// Package dispatch is the executor that turns events into notifications and
// deliveries. It claims a batch and reads for all of it, lets internal/policy
// decide, and writes the result in one fenced statement.
package dispatch

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

const (
	// Not every emit sends NOTIFY, so polling is fast for a while after any sign of work, and then slows.
	fastPoll = time.Millisecond
	fastFor  = 50 * time.Millisecond
	idlePoll = 2 * time.Second
	// Looking for other than new events visits every tenant that has a reminder, so fast polls leave it out.
	fullPoll = 200 * time.Millisecond

	// Events that have failed for an unknown type in the last week are taken back.
	takeBackEvery  = 30 * time.Second
	takeBackWithin = 7 * 24 * time.Hour

	minWorkers, maxWorkers = 2, 4
)

// New events are batched apart from the rest, so that the chunks of a huge
// audience, or a million reminders, never stand in the way of one.
var (
	newEvents   = queue.Lanes{Queue: queue.OfEvents, Names: []string{queue.LaneNew}}
	laterEvents = queue.Lanes{Queue: queue.OfEvents, Names: []string{queue.LaneChunk, queue.LaneTimed, queue.LaneRetry}}
	// Polling for these as well saves their executor a statement of its own.
	newDecisions = queue.Lanes{Queue: queue.OfDecisions, Names: []string{queue.LaneNew}}
)

// Dispatcher holds what dispatching needs. Any number may run on one database.
type Dispatcher struct {
	Pool      *pgxpool.Pool
	Catalog   *content.Catalog
	Host      *hostcall.Host
	Channels  hostcall.Channels
	Wakeups   *queue.Wakeups
	Telemetry *telemetry.Telemetry
}

// run is one call of Run or Drain.
type run struct {
	*Dispatcher
	first, later *claimer
	// failed is told of an error that a batch met after its claim.
	failed func(context.Context, error)
}

func (d *Dispatcher) newRun(failed func(context.Context, error)) *run {
	return &run{Dispatcher: d, first: newClaimer(newEvents), later: newClaimer(laterEvents), failed: failed}
}

// Run dispatches until ctx ends, and then finishes the batches that it has claimed.
// It outlasts any failure of the database.
func (d *Dispatcher) Run(ctx context.Context) error {
	r := d.newRun(d.logError)
	drainCtx, cancel := queue.Grace(ctx)
	defer cancel()

	var group sync.WaitGroup
	// The pool is the host's, so each kind of batch takes half at most. More workers than cores only contend.
	for range min(max(int(d.Pool.Stat().MaxConns())/2, 1), max(runtime.GOMAXPROCS(0), minWorkers), maxWorkers) {
		for _, c := range []*claimer{r.first, r.later} {
			group.Go(func() {
				queue.Work(ctx, c.ready, func() (bool, error) { return r.dispatchNotifications(drainCtx, c) }, d.logError)
			})
		}
	}
	group.Go(func() {
		queue.Listen(ctx, d.Pool, d.Telemetry.Log, queue.Events, func(string) {
			r.first.ready.Ring()
			d.Wakeups.Events.Ring()
		}, func() {})
	})
	group.Go(func() { r.poll(ctx) })
	group.Go(func() {
		for ; ctx.Err() == nil; queue.Sleep(ctx, takeBackEvery) {
			if err := r.takeBackKnownEvents(ctx); err != nil {
				d.logError(ctx, err)
			}
		}
	})
	group.Wait()
	r.waitForSlowPaths()
	return nil
}

// Drain dispatches until nothing is due that it can claim. It returns the first error of the database.
func (d *Dispatcher) Drain(ctx context.Context) error {
	var failure queue.FirstError
	r := d.newRun(failure.Set)
	if err := r.takeBackKnownEvents(ctx); err != nil {
		return err
	}
	return queue.Drain(ctx, func() (bool, error) {
		first, firstErr := r.dispatchNotifications(ctx, r.first)
		later, laterErr := r.dispatchNotifications(ctx, r.later)
		r.waitForSlowPaths()
		return first || later, cmp.Or(firstErr, laterErr, failure.Err())
	})
}

func (r *run) waitForSlowPaths() {
	r.first.slow.Wait()
	r.later.slow.Wait()
}

// dispatchNotifications takes one batch through every step, and reports whether there was one.
func (r *run) dispatchNotifications(ctx context.Context, c *claimer) (found bool, err error) {
	b, err := r.claim(ctx, c)
	if err != nil || b == nil {
		return false, err
	}
	r.Wakeups.Events.Ring()
	if err := r.open(ctx, b); err != nil {
		r.retryAll(ctx, b, b.events, err)
		return true, nil
	}
	r.ask(ctx, c, b.events, func(e *event, round *hostcall.Round) { e.askMembers(round, b.chunk()) }, func(events []*event) {
		if err := r.readAudiences(ctx, b, events); err != nil {
			r.retryAll(ctx, b, events, err)
			return
		}
		c.resize(events)
		r.ask(ctx, c, events, func(e *event, round *hostcall.Round) {
			e.render()
			e.askAccess(r.Host, round)
		}, func(events []*event) { r.writeBatch(ctx, b, events) })
	})
	return true, nil
}

// ask puts one kind of question to the host, and passes on events as they have their answers.
func (r *run) ask(ctx context.Context, c *claimer, events []*event, question func(*event, *hostcall.Round), next func([]*event)) {
	round := r.Host.NewRound()
	round.Within = (queue.Lease - 2*hostcall.Deadline) / 3 // leaves time for each kind's last call, and for the write
	for _, e := range events {
		question(e, round)
	}
	hostcall.Resolve(ctx, round, events, &c.slow, next)
}

func (r *run) poll(ctx context.Context) {
	lastActive, lastFull := time.Now(), time.Time{}
	for ctx.Err() == nil {
		wait := fastPoll
		if calm := time.Since(lastActive); calm > fastFor {
			wait = min((calm-fastFor)/4+fastPoll, idlePoll)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.Wakeups.Events:
			lastActive = time.Now()
			if wait > fastPoll {
				continue
			}
			queue.Sleep(ctx, fastPoll)
		case <-time.After(wait):
		}
		var lanes []queue.Lanes
		if len(r.first.ready) == 0 { // or else the workers have yet to hear the last ring
			lanes = append(lanes, newEvents)
		}
		if time.Since(lastFull) > fullPoll {
			lanes, lastFull = append(lanes, laterEvents, newDecisions), time.Now()
		}
		if err := r.wakeWorkers(ctx, lanes); err != nil {
			r.logError(ctx, err)
			queue.Sleep(ctx, queue.ErrorPause)
		}
	}
}

func (r *run) wakeWorkers(ctx context.Context, lanes []queue.Lanes) error {
	if len(lanes) == 0 {
		return nil
	}
	lines, err := queue.Due(ctx, r.Pool, lanes...)
	for _, line := range lines {
		switch {
		case line.Queue == queue.OfDecisions:
			r.Wakeups.Decisions.Ring()
		case line.Lane == queue.LaneNew:
			r.first.ready.Ring()
		default:
			r.later.ready.Ring()
		}
	}
	return err
}

// takeBackKnownEvents mends a rolling deploy, in which an old process may be the first to meet a new type.
func (r *run) takeBackKnownEvents(ctx context.Context) error {
	taken, err := queue.Quick(r.Pool).ReplayEvents(ctx, db.ReplayEventsParams{
		AllTenants: true, WithinSeconds: takeBackWithin.Seconds(), ErrorCode: string(contract.CodeCategoryNotFound),
		EventTypes: append([]string{}, r.Catalog.TypeKeys()...), // nil would be every type
	})
	if taken > 0 {
		r.later.ready.Ring()
	}
	return err
}

func (d *Dispatcher) logError(ctx context.Context, err error) {
	d.Telemetry.Log.ErrorContext(ctx, "cannot dispatch events; will try again", "error", err)
}
