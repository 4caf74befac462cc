package queue

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/db"
)

// Detach returns a context for one use of the database. It outlives ctx, so that
// a shutdown still records outcomes, and breaks no connection of the host's pool.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), Timeout)
}

// Tx runs work in a transaction, on a detached context.
//
// A query that sqlc marks :exec has no result to wait for, so it travels with
// the next one or with the commit, and its error is reported there. Round trips
// are most of the time from a commit to the inbox.
func Tx(ctx context.Context, pool *pgxpool.Pool, work func(context.Context, *db.Queries) error) error {
	return run(ctx, pool, true, work)
}

// LossyTx is [Tx] for work that a crash of the server may undo, such as taking
// a lease. Its commit does not wait for the disk.
func LossyTx(ctx context.Context, pool *pgxpool.Pool, work func(context.Context, *db.Queries) error) error {
	return run(ctx, pool, false, work)
}

func run(ctx context.Context, pool *pgxpool.Pool, durable bool, work func(context.Context, *db.Queries) error) error {
	ctx, cancel := Detach(ctx)
	defer cancel()
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // which closes a connection that is still in a transaction

	p := &pipeline{conn: conn.Conn()}
	p.queued.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	q := db.New(p)
	if err = q.SetUpExecutor(ctx, durable); err == nil {
		err = work(ctx, q)
	}
	if err == nil {
		p.queued.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
			if tag.String() == "ROLLBACK" { // work has passed over an error
				return pgx.ErrTxCommitRollback
			}
			return nil
		})
		err = p.send(ctx).Close()
	}
	if conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = conn.Exec(ctx, "ROLLBACK") // only to spare the connection
	}
	return err
}

// pipeline is a transaction that holds statements back until one has a result.
type pipeline struct {
	conn   *pgx.Conn
	queued pgx.Batch
}

func (p *pipeline) send(ctx context.Context) pgx.BatchResults {
	batch := p.queued
	p.queued = pgx.Batch{}
	return p.conn.SendBatch(ctx, &batch)
}

// sendWith sends a statement behind those that are held back, and skips to its result.
func (p *pipeline) sendWith(ctx context.Context, sql string, args []any) pgx.BatchResults {
	held := p.queued.Len()
	p.queued.Queue(sql, args...)
	results := p.send(ctx)
	for range held {
		_, _ = results.Exec() // the results that follow repeat an error
	}
	return results
}

func (p *pipeline) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if header, _, _ := strings.Cut(sql, "\n"); strings.HasSuffix(header, " :exec") {
		p.queued.Queue(sql, args...)
		return pgconn.CommandTag{}, nil
	}
	results := p.sendWith(ctx, sql, args)
	tag, err := results.Exec()
	return tag, cmp.Or(err, results.Close())
}

func (p *pipeline) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	results := p.sendWith(ctx, sql, args)
	rows, err := results.Query()
	if err != nil {
		return nil, cmp.Or(err, results.Close())
	}
	return batchRows{rows, results}, nil
}

func (p *pipeline) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return batchRow{p.sendWith(ctx, sql, args)}
}

func (p *pipeline) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	if p.queued.Len() > 0 {
		if err := p.send(ctx).Close(); err != nil {
			return 0, err
		}
	}
	return p.conn.CopyFrom(ctx, table, columns, rows)
}

// batchRows ends its batch when it is closed. An error there breaks the connection, and so the commit.
type batchRows struct {
	pgx.Rows
	results pgx.BatchResults
}

func (r batchRows) Close() { r.Rows.Close(); _ = r.results.Close() }

type batchRow struct{ results pgx.BatchResults }

func (r batchRow) Scan(dest ...any) error {
	return cmp.Or(r.results.QueryRow().Scan(dest...), r.results.Close())
}
