package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/migrations"
)

// database is one of the benchmark's own, with the tables of every variant. Its
// pool seeds, watches and checks; the variants have pools of their own.
type database struct {
	name string
	pool *pgxpool.Pool
}

// statement is SQL with its arguments.
type statement struct {
	text string
	args []any
}

func sql(text string, args ...any) statement { return statement{text, args} }

// onServer runs a statement in the database that DATABASE_URL names, and scans its row if into is given.
func onServer(ctx context.Context, text string, into ...any) error {
	if os.Getenv("DATABASE_URL") == "" {
		return errors.New(`DATABASE_URL is not set; "make bench" starts a server`)
	}
	conn, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if len(into) > 0 {
		return conn.QueryRow(ctx, text).Scan(into...)
	}
	_, err = conn.Exec(ctx, text)
	return err
}

func describeServer(ctx context.Context) (string, error) {
	var version, settings string
	var tracksCommits bool
	err := onServer(ctx, `
		SELECT current_setting('server_version'), current_setting('track_commit_timestamp')::boolean,
		       (SELECT string_agg(name || '=' || current_setting(name), ', ')
		        FROM unnest('{fsync,synchronous_commit,shared_buffers,max_wal_size}'::text[]) name)`,
		&version, &tracksCommits, &settings)
	if err == nil && !tracksCommits {
		err = errors.New("the server needs track_commit_timestamp=on; with DATABASE_URL unset, \"make bench\" starts one that has it")
	}
	return fmt.Sprintf("PostgreSQL %s with %s", version, settings), err
}

// newDatabase makes a database and seeds it. The caller must drop it.
func newDatabase(ctx context.Context, seed ...statement) (*database, error) {
	db, err := copyDatabase(ctx, "template0")
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(db.migrate(ctx), db.exec(ctx, seed...)); err != nil {
		db.drop(ctx)
		return nil, err
	}
	return db, nil
}

// newLargeDatabase is [newDatabase] for a seed of millions of rows.
func newLargeDatabase(ctx context.Context, seed ...statement) (*database, error) {
	db, err := newDatabase(ctx)
	if err != nil {
		return nil, err
	}
	if err := db.indexAfter(ctx, func() error { return db.exec(ctx, seed...) }); err != nil {
		db.drop(ctx)
		return nil, err
	}
	return db, nil
}

// indexAfter drops all indexes but the primary keys, and builds them again after load. That is much quicker than filling them row by row.
func (db *database) indexAfter(ctx context.Context, load func() error) error {
	definitions, err := value[[]string](ctx, db, "SELECT ARRAY(SELECT pg_get_indexdef(indexrelid) "+secondaryIndexes+")")
	if err != nil {
		return err
	}
	if err := db.forEach(ctx, "SELECT 'DROP INDEX ' || indexrelid::regclass "+secondaryIndexes); err != nil {
		return err
	}
	var builds []statement
	for _, text := range definitions {
		builds = append(builds, sql(text))
	}
	return cmp.Or(load(), db.loadAll(ctx, builds...))
}

func copyDatabase(ctx context.Context, template string) (*database, error) {
	db := &database{name: "belfry_bench_" + strings.ToLower(rand.Text())}
	var err error
	if db.pool, err = connect(ctx, db.name, 4, nil); err != nil {
		return nil, err
	}
	if err := onServer(ctx, "CREATE DATABASE "+db.name+" TEMPLATE "+template); err != nil {
		db.drop(ctx)
		return nil, err
	}
	return db, nil
}

// clone copies the database, to which no variant may be connected.
func (db *database) clone(ctx context.Context) (*database, error) {
	db.pool.Reset()
	return copyDatabase(ctx, db.name)
}

// loadAll runs statements two at a time, in any order.
func (db *database) loadAll(ctx context.Context, statements ...statement) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for _, s := range statements {
		group.Go(func() error { return db.exec(ctx, s) })
	}
	return group.Wait()
}

func (db *database) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(db.pool), &rivermigrate.Config{Logger: logFrom(slog.LevelWarn)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return cmp.Or(migrations.Apply(ctx, db.pool), db.exec(ctx, sql(createHostTables)))
}

// drop works after an interrupt too.
func (db *database) drop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	db.pool.Close()
	if err := onServer(ctx, "DROP DATABASE IF EXISTS "+db.name+" WITH (FORCE)"); err != nil {
		log.Printf("the database %s is left behind: %v", db.name, err)
	}
}

func (db *database) exec(ctx context.Context, statements ...statement) error {
	for _, s := range statements {
		if _, err := db.pool.Exec(ctx, s.text, s.args...); err != nil {
			return fmt.Errorf("%w, in: %s", err, s.text)
		}
	}
	return nil
}

// value returns the one value that a query gives.
func value[T any](ctx context.Context, db *database, text string, args ...any) (v T, err error) {
	err = db.pool.QueryRow(ctx, text, args...).Scan(&v)
	return v, err
}

// expectCount is [expect] for the number that a query gives.
func (db *database) expectCount(ctx context.Context, what string, want int, text string, args ...any) error {
	got, err := value[int](ctx, db, text, args...)
	return cmp.Or(err, expect(what, got, want))
}

// forEach runs the statements that a query gives.
func (db *database) forEach(ctx context.Context, query string) error {
	texts, err := value[[]string](ctx, db, "SELECT ARRAY("+query+")")
	for _, text := range texts {
		err = cmp.Or(err, db.exec(ctx, sql(text)))
	}
	return err
}

// reset removes what a run wrote, and keeps the followers, preferences and contacts.
func (db *database) reset(ctx context.Context) error { return db.forEach(ctx, truncateRuns) }

// settle does now what the server would otherwise do in the middle of a run. As
// autovacuum would, it leaves empty tables without statistics.
func (db *database) settle(ctx context.Context) error {
	return db.forEach(ctx, `
		SELECT 'VACUUM ANALYZE ' || relid::regclass FROM pg_stat_user_tables WHERE pg_relation_size(relid) > 0
		UNION ALL SELECT 'CHECKPOINT'`)
}

// connect makes a pool. If tap is set, it sees all that any connection sends.
func connect(ctx context.Context, name string, size int, tap func(sent []byte)) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		return nil, err
	}
	config.ConnConfig.Database, config.MaxConns = name, int32(size)
	if tap != nil {
		config.ConnConfig.AfterNetConnect = func(_ context.Context, _ *pgconn.Config, conn net.Conn) (net.Conn, error) {
			return tappedConn{conn, tap}, nil
		}
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// tappedConn shows each write, which for pgx is one round trip.
type tappedConn struct {
	net.Conn
	tap func([]byte)
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.tap(p)
	return c.Conn.Write(p)
}

// fill opens all of a pool's connections, so that no run pays for one.
func fill(ctx context.Context, pool *pgxpool.Pool) error {
	for range pool.Stat().MaxConns() {
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return err
		}
		defer conn.Release()
	}
	return nil
}
