package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/belfry/belfry/migrations"
)

// upgradeCase runs once, since a database is upgraded once.
func upgradeCase(ctx context.Context, b *bench) error {
	db, err := copyDatabase(ctx, "template0")
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	n := b.size(1_000_000)
	b.progress("seeding %s inbox rows", count(10*n))
	if err := migrateToRelease1(ctx, db); err != nil {
		return err
	}
	if err := cmp.Or(db.indexAfter(ctx, func() error { return db.loadAll(ctx, seedRelease1(n)...) }), db.settle(ctx)); err != nil {
		return err
	}
	file, err := value[int](ctx, db, inboxFile)
	if err != nil {
		return err
	}

	old, err := db.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer old.Release()
	var emits []float64
	emit := func() error {
		e := newEvent(inboxEvent, 0)
		payload := e.payload()
		hash := sha256.Sum256(payload)
		took, err := timed(func() error {
			return old.QueryRow(ctx, release1Emit, e.Type, e.SourceID, hash[:], string(payload)).Scan(nil, nil)
		})
		emits = append(emits, took)
		return err
	}
	// The first emit prepares the statement on the old schema, as a running process would have.
	if err := emit(); err != nil {
		return err
	}
	b.progress("migrating")
	var took float64
	if err := meanwhile(ctx, 2*time.Millisecond, emit, func() (err error) {
		took, err = timed(func() error { return migrations.Apply(ctx, db.pool) })
		return err
	}); err != nil {
		return err
	}

	unsent := n / unsentEvery
	if err := cmp.Or(
		emit(),
		db.expectCount(ctx, "the inbox table's file, which a rewrite changes", file, inboxFile),
		db.expectCount(ctx, "inbox rows", 10*n, countInbox),
		db.expectCount(ctx, "reminders and new events in the queue", n+len(emits), countUndispatched),
		db.expectCount(ctx, "sent deliveries", n-unsent, countDeliveries, "SENT"),
		db.expectCount(ctx, "deliveries in unsent messages", unsent, countDeliveries, "IN_MESSAGE"),
		db.expectCount(ctx, "unsent messages", unsent, countMessages),
	); err != nil {
		return err
	}
	b.report("migration from release 1, with "+count(10*n)+" inbox rows, which are not rewritten", seconds, belfryAlone(took))
	b.report("longest of release 1's "+count(len(emits))+" emits meanwhile", seconds, belfryAlone(slices.Max(emits)), atMost(2))
	return nil
}

// migrateToRelease1 applies migration 1, and records it where [migrations.Apply] looks.
func migrateToRelease1(ctx context.Context, db *database) error {
	conn := stdlib.OpenDBFromPool(db.pool)
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, migrations.Files, goose.WithTableName("belfry.migration"))
	if err := cmp.Or(err, db.exec(ctx, sql(migrations.CreateSchema))); err != nil {
		return err
	}
	_, err = provider.UpTo(ctx, 1)
	return err
}
