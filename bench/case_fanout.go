package main

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// startUp is long enough for any variant to be listening.
const startUp = 150 * time.Millisecond

func fanOutCase(ctx context.Context, b *bench) error {
	if err := fanOutAt(ctx, b, b.size(100_000), variantNames, b.runs); err != nil {
		return err
	}
	// The target is set by bare SQL, and River's one job runs the same statement.
	return fanOutAt(ctx, b, b.size(1_000_000), []string{belfryVariant, bareVariant}, min(b.runs, 2))
}

func fanOutAt(ctx context.Context, b *bench, followers int, variants []string, runs int) error {
	small := audience{sources: 1, each: 10, users: followers}
	crowd := audience{firstSource: 1, sources: 1, each: followers, users: followers}
	db, err := newDatabase(ctx, seedFollowers("", small), seedFollowers("", crowd))
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	if err := db.settle(ctx); err != nil {
		return err
	}

	label := count(followers) + " followers"
	measured, err := b.withRuns(runs).compare(label, variants, func(variant string) (figures, error) {
		return db.trial(ctx, variant, setup{notify: true, river: b.river.or(riverForLatency)}, func(s *site) (figures, error) {
			return fanOutOnce(ctx, s, small, crowd)
		})
	})
	b.reportRuns("one event to "+label, seconds, measured, "seconds", atMost(2).times(bareVariant), atMost(1.3).times(bareVariant))
	b.report("peak memory meanwhile", byteSize, measured.medians("peak bytes"), atMost(100e6))
	b.report("slowest small event meanwhile", seconds, measured.medians("slowest small"), atMost(0.25))
	return err
}

// fanOutOnce emits the huge event, and then small ones until it has arrived.
func fanOutOnce(ctx context.Context, s *site, small, crowd audience) (figures, error) {
	smallEvents := 0
	peak, err := peakMemory(ctx, func() error {
		return s.running(ctx, func(ctx context.Context) error {
			if err := cmp.Or(sleep(ctx, startUp), s.commit(ctx, newEvent(inboxEvent, crowd.firstSource), 0)); err != nil {
				return err
			}
			err := meanwhile(ctx, 100*time.Millisecond, func() error {
				smallEvents++
				return s.commit(ctx, newEvent(inboxEvent, small.firstSource), 0)
			}, func() error {
				return until(ctx, 50*time.Millisecond, func() (bool, error) {
					return value[bool](ctx, s.db, firstEventReached, lastUser(crowd.users))
				})
			})
			return cmp.Or(err, s.await(ctx, crowd.each+smallEvents*small.each))
		})
	})
	if err != nil {
		return nil, err
	}
	delays, err := s.delays(ctx, 1+smallEvents)
	if err != nil {
		return nil, err
	}
	return figures{"seconds": delays[0], "slowest small": slices.Max(delays[1:]), "peak bytes": peak}, nil
}

// lastUser sorts last among a power of ten of users, so every variant reaches it last.
func lastUser(users int) string { return userID(users - 1) }
