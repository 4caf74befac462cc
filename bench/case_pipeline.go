package main

import "context"

func pipelineCase(ctx context.Context, b *bench) error {
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	n := b.size(10_000)
	measured, err := b.compare(count(n)+" events", []string{belfryVariant, riverVariant}, func(variant string) (figures, error) {
		return deliver(ctx, db, variant, setup{river: b.river.or(riverForPipeline)}, n, 0)
	})
	b.reportRuns("messages sent, of "+count(n)+" events with 10 followers each", perSecond, measured, "messages/s", atLeast(2).times(riverVariant))
	return err
}
