package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/channel"
)

const (
	belfryVariant = "belfry"
	riverVariant  = "river"
	bareVariant   = "bare"
)

var (
	variantNames  = []string{belfryVariant, riverVariant, bareVariant}
	variantTitles = map[string]string{riverVariant: "River", bareVariant: "bare SQL"}
)

// hostPoolSize is the application's pool, unless River's tuning wants another.
const hostPoolSize = 20

// system is one way to get events into inboxes.
type system interface {
	// emit returns the event's id.
	emit(ctx context.Context, tx pgx.Tx, e event) (string, error)
	emitMany(ctx context.Context, tx pgx.Tx, events []event) error
	// run works until ctx ends.
	run(ctx context.Context) error
	// idle is a cheap test of whether it has no event left to work on.
	idle(ctx context.Context, db *database) (bool, error)
	// events is a query of the tenant_id, id and source_id of what was emitted.
	events() string
}

// setup is what a case asks of a system. The zero value fills inboxes, and lets everyone read.
type setup struct {
	// checkAccess asks [readers]. Instead, with joinAccess River joins their
	// table, and with batchAccess Belfry asks [readersOfBatch].
	checkAccess, joinAccess, batchAccess bool
	// adapter adds an email channel.
	adapter channel.Adapter
	// toDevices makes River insert a job for each of a user's devices. Belfry can tell by the adapter.
	toDevices bool
	// tap sees what the system sends to the server.
	tap func(sent []byte)

	// For Belfry.
	concurrency int
	perSecond   float64
	accessTakes time.Duration // and lets everyone read
	multiTenant bool
	withPhones  bool // adds a channel that sends to devices
	moreTypes   []string
	logger      *slog.Logger

	river riverTuning
	// notify makes bare SQL send NOTIFY with each event.
	notify bool
	// group makes bare SQL write its backlog to this group's members, and not to followers.
	group string
}

func newSystem(variant string, pool *pgxpool.Pool, s setup) (system, error) {
	switch variant {
	case riverVariant:
		return newRiver(pool, s)
	case bareVariant:
		return &bareSystem{pool: pool, setup: s}, nil
	default:
		return newBelfry(pool, s)
	}
}

// site is a system with a pool of its own, as one process would have it.
type site struct {
	system
	db    *database
	pool  *pgxpool.Pool
	setup setup
}

// open connects a variant to the database. The caller must close it.
func (db *database) open(ctx context.Context, variant string, s setup) (*site, error) {
	size := hostPoolSize
	if variant == riverVariant {
		size = cmp.Or(s.river.Pool, size)
	}
	pool, err := connect(ctx, db.name, size, s.tap)
	if err != nil {
		return nil, err
	}
	sys, err := newSystem(variant, pool, s)
	if err := cmp.Or(err, fill(ctx, pool)); err != nil {
		pool.Close()
		return nil, err
	}
	return &site{system: sys, db: db, pool: pool, setup: s}, nil
}

func (s *site) close() { s.pool.Close() }

// trial is one run of a variant, on tables that hold nothing of the run before.
func (db *database) trial(ctx context.Context, variant string, s setup, run func(*site) (figures, error)) (figures, error) {
	if err := db.reset(ctx); err != nil {
		return nil, err
	}
	opened, err := db.open(ctx, variant, s)
	if err != nil {
		return nil, err
	}
	defer opened.close()
	return run(opened)
}

// running has the system at work for as long as call takes.
func (s *site) running(ctx context.Context, call func(ctx context.Context) error) error {
	return during(ctx, s.run, call)
}

// during keeps run going for as long as call takes.
func during(ctx context.Context, run, call func(ctx context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() {
		defer stop()
		stopped <- run(ctx)
	}()
	err := call(ctx)
	stop()
	return cmp.Or(<-stopped, err)
}

// commit is a business transaction that emits e, and stays open for hold after that.
func (s *site) commit(ctx context.Context, e event, hold time.Duration) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		id, err := s.emit(ctx, tx, e)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, insertChange, id); err != nil || hold == 0 {
			return err
		}
		return sleep(ctx, hold)
	})
}

const insertChange = `INSERT INTO app.change (event_id) VALUES ($1)`

// bulkSize is the events of one call, and of one transaction.
const bulkSize = 1000

func (s *site) emitAll(ctx context.Context, events []event) error {
	for batch := range slices.Chunk(events, bulkSize) {
		if err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return s.emitMany(ctx, tx, batch) }); err != nil {
			return err
		}
	}
	return nil
}

// stage emits a backlog, and lets the database settle.
func (s *site) stage(ctx context.Context, events []event) error {
	return cmp.Or(s.emitAll(ctx, events), s.db.settle(ctx))
}

// await waits until the system is idle, with at least so many rows in the inboxes.
func (s *site) await(ctx context.Context, rows int) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	got := 0
	err := until(ctx, 50*time.Millisecond, func() (bool, error) {
		idle, err := s.idle(ctx, s.db)
		if !idle || err != nil {
			return false, err
		}
		got, err = value[int](ctx, s.db, countInbox)
		return got >= rows, err
	})
	if err != nil {
		return fmt.Errorf("wait for %d inbox rows, of which %d were seen: %w", rows, got, err)
	}
	return nil
}

// drain starts the system on its backlog, and returns the seconds until the last inbox row was committed.
func (s *site) drain(ctx context.Context, rows int) (float64, error) {
	started, err := value[time.Time](ctx, s.db, "SELECT clock_timestamp()")
	if err != nil {
		return 0, err
	}
	if err := s.running(ctx, func(ctx context.Context) error { return s.await(ctx, rows) }); err != nil {
		return 0, err
	}
	ended, err := value[time.Time](ctx, s.db, lastInboxCommit)
	return ended.Sub(started).Seconds(), err
}

// checkInboxes fails unless each event is in the inbox of each follower who may read it, and in no other.
func (s *site) checkInboxes(ctx context.Context) error {
	wrong, err := value[int](ctx, s.db, fmt.Sprintf(wrongInboxRows, s.events()), s.setup.checkAccess)
	return cmp.Or(err, expect("inbox rows that are missing or wrong", wrong, 0))
}

// delays returns the seconds that each event of [site.commit] took to reach all its inboxes, in order.
func (s *site) delays(ctx context.Context, want int) ([]float64, error) {
	delays, err := value[[]float64](ctx, s.db, inboxDelays, []string{""})
	return delays, cmp.Or(err, expect("events that arrived", len(delays), want), s.checkInboxes(ctx))
}
