// Package migrations holds Belfry's database schema, as plain SQL for hosts
// that run their own migration tool, and applies it for those that do not.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/belfry/belfry/internal/db"
)

// Files holds the numbered migrations. Each runs in one transaction, in the
// order of their names, after [CreateSchema].
//
//go:embed 0*.sql
var Files embed.FS

// Version is the number of the last of [Files]. A module needs a schema at least this new.
const Version = 3

// CreateSchema makes the PostgreSQL schema that the migrations fill.
//
//go:embed schema.sql
var CreateSchema string

// Apply runs the migrations that have not run. Any number of processes may call it at once.
func Apply(ctx context.Context, pool *pgxpool.Pool) (err error) {
	// This also leaves alone a schema that the host's own tool keeps up to date.
	if version, err := db.New(pool).GetSchemaVersion(ctx); err == nil && version >= Version {
		return nil
	}
	if err := ensureSchema(ctx, pool); err != nil {
		return fmt.Errorf("create the schema: %w", err)
	}
	// A lock in a table, unlike one on a session, also works through a pooler.
	locker, err := lock.NewPostgresTableLocker(lock.WithTableName("belfry.migration_lock"), lock.WithTableLockTimeout(time.Second, 600))
	if err != nil {
		return err
	}
	// goose holds one connection while it locks on another, which a small or busy pool may never free.
	config := pool.Config()
	config.MaxConns, config.MinConns, config.MinIdleConns = 2, 0, 0
	own, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer own.Close()
	conn := stdlib.OpenDBFromPool(own)
	defer func() { err = errors.Join(err, conn.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, Files,
		goose.WithTableName("belfry.migration"), goose.WithLocker(locker), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func ensureSchema(ctx context.Context, pool *pgxpool.Pool) error {
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		q := db.New(tx)
		if err := q.LockSchema(ctx); err != nil {
			return err
		}
		if exists, err := q.SchemaExists(ctx); exists || err != nil {
			return err
		}
		_, err := tx.Exec(ctx, CreateSchema)
		return err
	})
}
