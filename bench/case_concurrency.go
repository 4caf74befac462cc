package main

import (
	"context"
	"fmt"
	"time"
)

// concurrencyCase runs once, since the adapter's wait sets its figures.
func concurrencyCase(ctx context.Context, b *bench) error {
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	const takes = 100 * time.Millisecond
	sendsEach := max(b.size(15), 5)
	for _, concurrency := range []int{16, 100, 500} {
		label := fmt.Sprintf("concurrency %d", concurrency)
		measured, err := b.withRuns(1).compare(label, []string{belfryVariant}, func(variant string) (figures, error) {
			return deliver(ctx, db, variant, setup{concurrency: concurrency}, concurrency*sendsEach/everyday.each, takes)
		})
		if err != nil {
			return err
		}
		ideal := float64(concurrency) / takes.Seconds()
		b.report(fmt.Sprintf("messages sent at 100 ms each, %s (ideal: %s)", label, perSecond(ideal)), perSecond,
			measured.medians("messages/s while sending"), atLeast(0.9*ideal))
	}
	return nil
}
