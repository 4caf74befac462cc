package main

import (
	"cmp"
	"context"
)

// storageCase runs once, since sizes hardly vary.
func storageCase(ctx context.Context, b *bench) error {
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	// Otherwise the first figure would depend on when autovacuum came by.
	if err := db.forEach(ctx, withoutAutovacuum); err != nil {
		return err
	}
	events := b.size(10_000)
	recipients := events * everyday.each
	if _, err := deliver(ctx, db, belfryVariant, setup{}, events, 0); err != nil {
		return err
	}
	if err := db.expectCount(ctx, "deliveries recorded as sent", recipients, countDeliveries, "SENT"); err != nil {
		return err
	}

	asSent, err := value[float64](ctx, db, storedBytes)
	if err := cmp.Or(err, db.exec(ctx, sql("VACUUM FULL"))); err != nil {
		return err
	}
	compacted, err := value[float64](ctx, db, storedBytes)
	if err != nil {
		return err
	}
	b.report("stored for each of "+count(recipients)+" recipients with inbox and email, with no vacuum", byteSize, belfryAlone(asSent/float64(recipients)))
	b.report("the same, after VACUUM FULL", byteSize, belfryAlone(compacted/float64(recipients)))
	return nil
}
