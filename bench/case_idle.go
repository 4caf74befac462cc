package main

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// idleCase watches all its systems at once, each in its own database: counts do not compete as times do.
func idleCase(ctx context.Context, b *bench) error {
	type watch struct {
		variant string
		setup   setup
		rate    float64
	}
	calm, keen := b.river.or(riverForIdle), b.river.or(riverForLatency)
	lines := []struct {
		measure string
		watches []watch
	}{
		{"round trips, inbox only", []watch{{variant: belfryVariant}, {variant: riverVariant, setup: setup{river: calm}}}},
		{"round trips, with an outside channel", []watch{
			{variant: belfryVariant, setup: setup{adapter: discard}}, {variant: riverVariant, setup: setup{adapter: discard, river: calm}},
		}},
		{"round trips of River as it is tuned for latency", []watch{{variant: riverVariant, setup: setup{river: keen}}}},
	}

	settle, span := time.Duration(b.size(10))*time.Second, time.Duration(b.size(15))*time.Second
	var group errgroup.Group
	for _, line := range lines {
		for i := range line.watches {
			if w := &line.watches[i]; b.wants(w.variant) {
				group.Go(func() (err error) {
					w.rate, err = idleRate(ctx, w.variant, w.setup, settle, span)
					return err
				})
			}
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, line := range lines {
		rates := make(byVariant)
		for _, w := range line.watches {
			if b.wants(w.variant) {
				rates[w.variant] = w.rate
			}
		}
		var target goal
		if _, ours := rates[belfryVariant]; ours {
			target = atMost(2)
		}
		b.report(line.measure, perSecond, rates, target)
	}
	return nil
}

// idleRate has the system handle one event, lets it settle, and counts its round trips over span.
func idleRate(ctx context.Context, variant string, with setup, settle, span time.Duration) (float64, error) {
	one := audience{sources: 1, each: 1, users: 1}
	db, err := newDatabase(ctx, seedFollowers("", one), seedContacts(one.users))
	if err != nil {
		return 0, err
	}
	defer db.drop(ctx)

	var trips atomic.Int64
	with.tap = func([]byte) { trips.Add(1) }
	measured, err := db.trial(ctx, variant, with, func(s *site) (f figures, err error) {
		err = s.running(ctx, func(ctx context.Context) error {
			if err := cmp.Or(s.commit(ctx, newEvent(inboxEvent, 0), 0), s.await(ctx, 1), sleep(ctx, settle)); err != nil {
				return err
			}
			trips.Store(0)
			err := sleep(ctx, span)
			f = figures{"trips": float64(trips.Load())}
			return err
		})
		return f, cmp.Or(err, s.checkInboxes(ctx))
	})
	return measured["trips"] / span.Seconds(), err
}
