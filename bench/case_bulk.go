package main

import (
	"cmp"
	"context"
)

func bulkCase(ctx context.Context, b *bench) error {
	db, err := newDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	n := b.size(30_000)
	measured, err := b.compare(count(n)+" events", variantNames, func(variant string) (figures, error) {
		return db.trial(ctx, variant, setup{river: b.river.or(riverForEmits)}, func(s *site) (figures, error) {
			if err := s.emitAll(ctx, newEvents(inboxEvent, bulkSize, everyday.sources)); err != nil { // to warm up
				return nil, err
			}
			events := newEvents(inboxEvent, n, everyday.sources)
			took, err := timed(func() error { return s.emitAll(ctx, events) })
			stored, countErr := value[int](ctx, db, "SELECT count(*) FROM ("+s.events()+") e")
			return figures{"events/s": float64(n) / took}, cmp.Or(err, countErr, expect("events", stored, bulkSize+n))
		})
	})
	b.reportRuns("events emitted, 1,000 a call", perSecond, measured, "events/s", atLeast(1.3).times(riverVariant), atLeast(2).times(riverVariant))
	return err
}
