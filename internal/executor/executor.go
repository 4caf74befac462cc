// Package executor holds what dispatching and delivering have in common:
// transactions, leases, taking turns among tenants, and stopping gently.
package executor

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/db"
)

const (
	// Lease is how long claimed work stays claimed if its holder goes silent.
	Lease = 30 * time.Second
	// Timeout bounds any use of the database, so that a silent connection is given up.
	Timeout = 15 * time.Second
	// ErrorPause is the wait after the database has failed.
	ErrorPause = time.Second
	// MaxErrorBytes bounds the text of an error that is stored.
	MaxErrorBytes = 1000

	// grace is how long work in hand may go on after a stop.
	grace = 5 * time.Second
)

// The queues swing between empty and huge faster than statistics follow, so the
// planner is held to index lookups and plans each query once. The time-outs
// free the locks of a process that has stalled.
const begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL enable_material = off;
SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off;
SET LOCAL statement_timeout = '15s'; SET LOCAL idle_in_transaction_session_timeout = '15s'`

// Detach returns a context for one use of the database. It outlives ctx, so that
// a shutdown still records outcomes, and breaks no connection of the host's pool.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), Timeout)
}

// Tx runs work in a transaction, on a detached context.
func Tx(ctx context.Context, pool *pgxpool.Pool, work func(context.Context, *db.Queries) error) error {
	return run(ctx, pool, begin, work)
}

// LossyTx is [Tx] for work that a crash of the server may undo, such as taking
// a lease. Its commit does not wait for the disk.
func LossyTx(ctx context.Context, pool *pgxpool.Pool, work func(context.Context, *db.Queries) error) error {
	return run(ctx, pool, begin+"; SET LOCAL synchronous_commit = off", work)
}

func run(ctx context.Context, pool *pgxpool.Pool, begin string, work func(context.Context, *db.Queries) error) error {
	ctx, cancel := Detach(ctx)
	defer cancel()
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		return work(ctx, db.New(tx))
	})
}

// NewLease returns a fencing token. It is random, so that no crash or restore repeats one.
func NewLease() int64 { return rand.Int64() }

// Grace returns a context for work in hand, which ends a little after ctx does.
func Grace(ctx context.Context) (context.Context, context.CancelFunc) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return work, func() { unwatch(); cancel() }
}

// MaxTenants is how many tenants share one claim.
const MaxTenants = 100

// Turns remembers which tenant the next claim starts from, so that all are
// served when more have work than fit in one claim.
type Turns struct {
	mu   sync.Mutex
	from string
}

// Take calls claim from the tenant whose turn it is. claim returns the last
// tenant that it served and how many rows it took. After the last tenant with
// work comes the first.
func (t *Turns) Take(claim func(from string) (last string, rows int, err error)) error {
	t.mu.Lock()
	from := t.from
	t.mu.Unlock()

	last, rows, err := claim(from)
	if err == nil && rows == 0 && from != "" {
		last, rows, err = claim("")
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.from = ""; last != "" {
		t.from = last + "\x01" // the first id after last, since none holds a NUL
	}
	return err
}
