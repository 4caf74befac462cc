package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/db"
)

// Timeout bounds an executor's use of the database, so that a silent connection is given up.
const Timeout = 15 * time.Second

// Belfry's own transactions are READ COMMITTED whatever the host's default is, so none fails to serialize.
const begin = "BEGIN ISOLATION LEVEL READ COMMITTED"

// executorSettings last for one transaction. The queues swing between empty and huge faster than
// statistics follow, so the planner is held to index lookups and plans each query once. The lock
// time-out ends a wait before the server would look for a deadlock, and perhaps abort a caller.
// The other time-outs free the locks of a process that has stalled.
const executorSettings = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
	set_config('enable_material', 'off', true), set_config('enable_memoize', 'off', true),
	set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('lock_timeout', '800ms', true), set_config('idle_in_transaction_session_timeout', '15s', true),
	set_config('tcp_user_timeout', '15s', true)`

const withoutWaitingForDisk = `, set_config('synchronous_commit', 'off', true)`

// Durable returns an executor's queries. Each is a transaction of its own and one round trip,
// so a process that stalls holds no lock. None is interrupted when its context ends: a
// shutdown must still record outcomes, and break no connection of the host's pool.
func Durable(pool *pgxpool.Pool) *db.Queries { return db.New(statements{pool, executorSettings}) }

// Quick is [Durable] for work that a crash of the server may undo, such as taking a lease.
// Its commits do not wait for the disk.
func Quick(pool *pgxpool.Pool) *db.Queries {
	return db.New(statements{pool, executorSettings + withoutWaitingForDisk})
}

// ForCommands returns queries that each commit by themselves, and that end with their context.
func ForCommands(pool *pgxpool.Pool) *db.Queries { return db.New(statements{pool: pool}) }

// Detach returns a context for one use of the database, which outlives ctx.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), Timeout)
}

// Tx runs an executor's work of several statements in one durable transaction, on a detached context.
func Tx(ctx context.Context, pool *pgxpool.Pool, work func(context.Context, *db.Queries) error) error {
	ctx, cancel := Detach(ctx)
	defer cancel()
	return dropIfReadOnly(pool, pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin + ";" + executorSettings},
		func(tx pgx.Tx) error { return work(ctx, db.New(tx)) }))
}

// dropIfReadOnly closes the pool's connections once a failover has left them on a read-only server.
func dropIfReadOnly(pool *pgxpool.Pool, err error) error {
	if HasSQLState(err, "25006") {
		pool.Reset()
	}
	return err
}

// HasSQLState reports whether err is PostgreSQL's, with one of these codes or two-letter classes.
func HasSQLState(err error, codes ...string) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, code := range codes {
			if pgErr.Code == code || pgErr.Code[:2] == code {
				return true
			}
		}
	}
	return false
}

// statements sends each statement in one batch with its BEGIN and its COMMIT.
type statements struct {
	pool     *pgxpool.Pool
	settings string // an executor's, or empty
}

// send returns the statement's results. Call finish with the error, if any, from reading them.
func (s statements) send(ctx context.Context, sql string, args []any) (results pgx.BatchResults, finish func(error) error) {
	var batch pgx.Batch
	batch.Queue(begin)
	cancel := func() {}
	if s.settings != "" {
		batch.Queue(s.settings)
		ctx, cancel = Detach(ctx)
	}
	ahead := batch.Len()
	batch.Queue(sql, args...)
	batch.Queue("COMMIT")
	results = s.pool.SendBatch(ctx, &batch)
	for range ahead {
		_, _ = results.Exec() // the results that follow repeat an error
	}
	return results, func(err error) error {
		defer cancel()
		return dropIfReadOnly(s.pool, cmp.Or(results.Close(), err))
	}
}

func (s statements) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	results, finish := s.send(ctx, sql, args)
	tag, err := results.Exec()
	return tag, finish(err)
}

func (s statements) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	results, finish := s.send(ctx, sql, args)
	rows, err := results.Query()
	if err != nil {
		return nil, finish(err)
	}
	return &committedRows{Rows: rows, finish: finish}, nil
}

func (s statements) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	results, finish := s.send(ctx, sql, args)
	return rowFunc(func(dest ...any) error { return finish(results.QueryRow().Scan(dest...)) })
}

type rowFunc func(dest ...any) error

func (f rowFunc) Scan(dest ...any) error { return f(dest...) }

// committedRows also reports an error of the commit that follows the rows.
type committedRows struct {
	pgx.Rows
	finish func(error) error
	err    error
}

func (r *committedRows) Close() {
	if r.finish != nil {
		r.Rows.Close()
		r.err, r.finish = r.finish(r.Rows.Err()), nil
	}
}

func (r *committedRows) Err() error {
	r.Close()
	return r.err
}
