// Package dispatch is the executor that turns events into notifications and
// deliveries. It claims a batch and reads for all of it, lets internal/policy
// decide, and writes the result in one fenced transaction.
package dispatch

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

const (
	// Not every emit sends NOTIFY, so polling is brisk for a while
	// after any sign of work, and then slows.
	briskPoll = time.Millisecond
	briskFor  = 50 * time.Millisecond
	idlePoll  = 2 * time.Second

	// Events that failed for an unknown type are taken back: those of the last
	// week at the start, and from then on those that have just failed.
	requeueEvery     = 15 * time.Second
	requeueFirstBack = 7 * 24 * time.Hour
	requeueBack      = 5 * time.Minute

	minWorkers, maxWorkers = 2, 4
)

// Dispatcher holds what dispatching needs. Any number may run on one database.
type Dispatcher struct {
	Pool      *pgxpool.Pool
	Catalog   *content.Catalog
	Host      *hostcall.Host
	Deliverer *deliver.Deliverer
	Telemetry *telemetry.Telemetry
}

// run is one call of Run or Drain.
type run struct {
	*Dispatcher
	// New events and those that come round again are batched apart, so that the
	// chunks of a huge audience never stand in the way of a small one.
	fresh, due lane
	active     queue.Signal
	stragglers sync.WaitGroup
}

func (d *Dispatcher) newRun() *run {
	r := &run{Dispatcher: d, active: queue.NewSignal()}
	r.fresh.init(true)
	r.due.init(false)
	return r
}

// Run dispatches until ctx ends, and then finishes the batches in hand. It
// outlasts any failure of the database.
func (d *Dispatcher) Run(ctx context.Context) error {
	r := d.newRun()
	inHand, cancel := queue.Grace(ctx)
	defer cancel()

	var group sync.WaitGroup
	// The pool is the host's, so a lane takes half at most. More workers than cores only contend.
	for range min(max(int(d.Pool.Stat().MaxConns())/2, 1), max(runtime.GOMAXPROCS(0), minWorkers), maxWorkers) {
		group.Go(func() { r.work(ctx, inHand, &r.fresh) })
		group.Go(func() { r.work(ctx, inHand, &r.due) })
	}
	group.Go(func() {
		queue.Listen(ctx, d.Pool, d.Telemetry.Log, queue.Events, func(string) {
			r.fresh.ready.Ring()
			r.active.Ring()
		})
	})
	group.Go(func() { r.poll(ctx) })
	group.Go(func() {
		for back := requeueFirstBack; ctx.Err() == nil; queue.Sleep(ctx, requeueEvery) {
			if err := r.requeueKnown(ctx, back); err != nil {
				r.logError(ctx, err)
				back += requeueEvery + queue.Timeout
			} else {
				back = requeueBack
			}
		}
	})
	group.Wait()
	r.stragglers.Wait()
	return nil
}

// Drain dispatches until nothing is due that it can claim.
func (d *Dispatcher) Drain(ctx context.Context) error {
	r := d.newRun()
	if err := r.requeueKnown(ctx, requeueFirstBack); err != nil {
		return err
	}
	for ctx.Err() == nil {
		fresh, freshErr := r.dispatchNotifications(ctx, &r.fresh)
		due, dueErr := r.dispatchNotifications(ctx, &r.due)
		r.stragglers.Wait()
		if err := cmp.Or(freshErr, dueErr); err != nil || !fresh && !due {
			return err
		}
	}
	return ctx.Err()
}

func (r *run) work(ctx, inHand context.Context, l *lane) {
	queue.Work(ctx, l.ready, func() (bool, error) { return r.dispatchNotifications(inHand, l) }, r.logError)
}

// dispatchNotifications takes one batch through every step, and reports whether there was one.
func (r *run) dispatchNotifications(ctx context.Context, l *lane) (claimed bool, err error) {
	b, err := r.claim(ctx, l)
	if err != nil || len(b.events) == 0 {
		return false, err
	}
	r.active.Ring()
	round := r.Host.NewRound()
	round.Within = queue.Lease - 2*hostcall.Deadline // leaves time for the last call, and for the write
	for _, e := range b.events {
		e.render()
		e.askAccess(round)
	}
	hostcall.Resolve(ctx, round, b.events, &r.stragglers, func(answered []*event) { r.settle(ctx, b, answered) })
	l.resize(b)
	return true, nil
}

func (r *run) poll(ctx context.Context) {
	lastActive := time.Now()
	for ctx.Err() == nil {
		wait := briskPoll
		if calm := time.Since(lastActive); calm > briskFor {
			wait = min((calm-briskFor)/4+briskPoll, idlePoll)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.active:
			lastActive = time.Now()
			if wait > briskPoll {
				continue
			}
			queue.Sleep(ctx, briskPoll)
		case <-time.After(wait):
		}
		if err := r.probe(ctx); err != nil {
			r.logError(ctx, err)
			queue.Sleep(ctx, queue.ErrorPause)
		}
	}
}

// probe wakes the lanes that have work, unless they have yet to hear the last ring.
func (r *run) probe(ctx context.Context) error {
	if len(r.fresh.ready) > 0 && len(r.due.ready) > 0 {
		return nil
	}
	ctx, cancel := queue.Detach(ctx)
	defer cancel()
	found, err := db.New(r.Pool).ProbeEvents(ctx)
	if found.HasNew {
		r.fresh.ready.Ring()
	}
	if found.HasDue {
		r.due.ready.Ring()
	}
	return err
}

// requeueKnown mends a rolling deploy, in which an old process may be the first to meet a new type.
func (r *run) requeueKnown(ctx context.Context, back time.Duration) error {
	ctx, cancel := queue.Detach(ctx)
	defer cancel()
	requeued, err := db.New(r.Pool).RequeueKnownEvents(ctx, db.RequeueKnownEventsParams{WithinSeconds: back.Seconds(), EventTypes: r.Catalog.TypeKeys()})
	if requeued > 0 {
		r.due.ready.Ring()
	}
	return err
}

func (r *run) logError(ctx context.Context, err error) {
	r.Telemetry.Log.ErrorContext(ctx, "cannot dispatch events; will try again", "error", err)
}
