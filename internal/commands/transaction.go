package commands

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// A handler that writes in more than one statement runs inTx. Each statement of a direct one may commit by itself.
const direct, inTx = false, true

// withQueries runs work in the caller's transaction if there is one. Otherwise Belfry
// commits, at READ COMMITTED whatever the database's default, so nothing fails to serialize.
func withQueries(ctx context.Context, conn host.DB, needsTx bool, work func(*db.Queries) error) error {
	if _, joined := conn.(pgx.Tx); joined {
		return work(db.New(conn))
	}
	if pool, ok := conn.(*pgxpool.Pool); ok && !needsTx {
		return work(queue.ForCommands(pool))
	} else if !needsTx { // a list holds no connection while it calls the host
		return work(db.New(conn))
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"); err != nil {
			return err
		}
		return work(db.New(tx))
	})
}

// allOrNone runs work in a transaction, or in a savepoint of the caller's. A context that ends
// between two statements does not abort the caller's transaction, which might then commit the first.
func allOrNone(ctx context.Context, c caller, work func(*db.Queries) error) error {
	if !c.joined {
		return withQueries(ctx, c.conn, inTx, work)
	}
	if _, err := c.conn.Exec(ctx, "SAVEPOINT belfry_batch"); err != nil {
		return err
	}
	err := work(c.Queries)
	ctx, cancel := queue.Detach(ctx)
	defer cancel()
	if err != nil {
		_, _ = c.conn.Exec(ctx, "ROLLBACK TO belfry_batch") // if this fails, nothing can be committed
	}
	_, releaseErr := c.conn.Exec(ctx, "RELEASE belfry_batch")
	return cmp.Or(err, releaseErr)
}
