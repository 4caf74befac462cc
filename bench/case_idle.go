package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// idleCase watches all its systems at once, each in its own database: counts do not compete as times do.
func idleCase(ctx context.Context, b *bench) error {
	type watch struct {
		variant string
		setup   setup
		rates   figures
	}
	calm, keen := b.river.or(riverForIdle), b.river.or(riverForLatency)
	lines := []struct {
		measure string
		watches []watch
	}{
		{"inbox only", []watch{{variant: belfryVariant}, {variant: riverVariant, setup: setup{river: calm}}}},
		{"with an outside channel", []watch{
			{variant: belfryVariant, setup: setup{adapter: discard}}, {variant: riverVariant, setup: setup{adapter: discard, river: calm}},
		}},
		{"River as it is tuned for latency", []watch{{variant: riverVariant, setup: setup{river: keen}}}},
	}

	settle, span := time.Duration(b.size(10))*time.Second, time.Duration(b.size(15))*time.Second
	var group errgroup.Group
	for _, line := range lines {
		for i := range line.watches {
			if w := &line.watches[i]; b.wants(w.variant) {
				group.Go(func() (err error) {
					w.rates, err = idleRates(ctx, w.variant, w.setup, settle, span)
					return err
				})
			}
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, line := range lines {
		for _, counted := range []string{"statements", "round trips"} {
			rates := make(byVariant)
			for _, w := range line.watches {
				if b.wants(w.variant) {
					rates[w.variant] = w.rates[counted]
				}
			}
			var target goal
			if _, ours := rates[belfryVariant]; ours {
				target = atMost(2)
			}
			b.report(counted+", "+line.measure, perSecond, rates, target)
		}
	}
	return nil
}

// idleRates has the system handle one event, lets it settle, and counts what it sends over span.
func idleRates(ctx context.Context, variant string, with setup, settle, span time.Duration) (figures, error) {
	one := audience{sources: 1, each: 1, users: 1}
	db, err := newDatabase(ctx, seedFollowers("", one), seedContacts(one.users))
	if err != nil {
		return nil, err
	}
	defer db.drop(ctx)

	var trips, statements atomic.Int64
	with.tap = func(sent []byte) {
		trips.Add(1)
		statements.Add(statementsIn(sent))
	}
	return db.trial(ctx, variant, with, func(s *site) (f figures, err error) {
		err = s.running(ctx, func(ctx context.Context) error {
			if err := cmp.Or(s.commit(ctx, newEvent(inboxEvent, 0), 0), s.await(ctx, 1), sleep(ctx, settle)); err != nil {
				return err
			}
			trips.Store(0)
			statements.Store(0)
			err := sleep(ctx, span)
			f = figures{"round trips": float64(trips.Load()) / span.Seconds(), "statements": float64(statements.Load()) / span.Seconds()}
			return err
		})
		return f, cmp.Or(err, s.checkInboxes(ctx))
	})
}

// statementsIn counts the Query and Execute messages of one write. Each message is a
// type and then a length, but for the first of a connection, which starts with a zero.
func statementsIn(sent []byte) (n int64) {
	for at := 0; at+5 <= len(sent) && sent[at] != 0; at += 1 + int(binary.BigEndian.Uint32(sent[at+1:])) {
		if sent[at] == 'Q' || sent[at] == 'E' {
			n++
		}
	}
	return n
}
