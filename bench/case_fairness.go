package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

func fairnessCase(ctx context.Context, b *bench) error {
	// One quiet tenant sorts before the busy one, and one after.
	const busy = "busy"
	quiet := []string{"another", "quiet"}
	backlog, one := b.size(1_000_000), audience{sources: 1, each: everyday.each, users: everyday.users}
	db, err := newLargeDatabase(ctx, seedFollowers(busy, everyday), seedFollowers(quiet[0], one), seedFollowers(quiet[1], one),
		seedQueue(busy, backlog, everyday.sources, nil))
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	s, err := db.open(ctx, belfryVariant, setup{multiTenant: true})
	if err != nil {
		return err
	}
	defer s.close()
	if err := db.settle(ctx); err != nil {
		return err
	}

	n := max(b.size(10), 2)
	measured, err := b.compare(count(backlog)+" events waiting", []string{belfryVariant}, func(string) (figures, error) {
		var delays []float64
		err := cmp.Or(db.exec(ctx, sql("TRUNCATE app.change")), s.running(ctx, func(ctx context.Context) error {
			if err := arrivals(ctx, n, 150*time.Millisecond, func(ctx context.Context, i int) error {
				return s.commit(as(ctx, quiet[i%len(quiet)], ""), newEvent(inboxEvent, 0), 0)
			}); err != nil {
				return err
			}
			return until(ctx, 100*time.Millisecond, func() (done bool, err error) {
				delays, err = value[[]float64](ctx, db, inboxDelays, quiet)
				return len(delays) == n, err
			})
		}))
		if err != nil {
			return nil, err
		}
		waiting, err := value[bool](ctx, db, tenantIsWaiting, busy)
		if err == nil && !waiting {
			err = errors.New("the backlog ran out before the last event arrived; use fewer runs")
		}
		return figures{"slowest": slices.Max(delays)}, err
	})
	if err != nil {
		return err
	}
	rows, err := value[int](ctx, db, countInbox+" AND tenant_id = ANY ($1)", quiet)
	b.report("slowest event of another tenant, beside a backlog of "+count(backlog), seconds, measured.medians("slowest"), atMost(2))
	return cmp.Or(err, expect("the quiet tenants' inbox rows", rows, b.runs*n*one.each))
}
