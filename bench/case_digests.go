package main

import (
	"cmp"
	"context"
	"time"

	"github.com/belfry/belfry/contract"
)

const digestItems = 20

// digestsCase runs once: it is long, and two of its figures are the worst that it saw.
func digestsCase(ctx context.Context, b *bench) error {
	// Each user follows one source, which has had an event for each item.
	users := b.size(100_000)
	teams := audience{sources: users / 100, each: 100, users: users}
	db, err := newDigestDatabase(ctx, "", teams, teams.sources*digestItems)
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	b.progress("%s deliveries are due", count(users*digestItems))

	digests := newOutbox(teams, teams.sources, digestItems, 0)
	timer := newMailTimer(assignedEvent, digests)
	s, err := db.open(ctx, belfryVariant, setup{adapter: timer})
	if err != nil {
		return err
	}
	defer s.close()

	started := time.Now()
	peak, err := peakMemory(ctx, func() error {
		return s.running(ctx, func(ctx context.Context) error {
			err := meanwhile(ctx, 250*time.Millisecond, func() error { return timer.emit(ctx, s) }, func() error { return digests.wait(ctx) })
			return cmp.Or(err, timer.wait(ctx))
		})
	})
	_, last, fault := digests.span()
	if err := cmp.Or(err, fault); err != nil {
		return err
	}
	b.report("time to send "+count(users)+" digests of 20 items", seconds, belfryAlone(last.Sub(started).Seconds()))
	b.report("peak memory meanwhile", byteSize, belfryAlone(peak), atMost(200e6))
	b.report("slowest message that is due at once, meanwhile", seconds, belfryAlone(timer.slowest()), atMost(2))
	return nil
}

// newDigestDatabase has so many events, which take turns among a's sources. All wait in daily digests that are due now.
func newDigestDatabase(ctx context.Context, tenant string, a audience, events int) (*database, error) {
	db, err := newMailDatabase(ctx, tenant, a, contract.SetPreferencesInput{
		Digests: []contract.Digest{{Category: mailCategory, Frequency: contract.FrequencyDaily}},
	})
	if err != nil {
		return nil, err
	}
	seed := func() error {
		return db.exec(ctx, seedDispatched(tenant, mailEvent, events, a.sources), backdateDigests, seedDigests)
	}
	if err := cmp.Or(db.indexAfter(ctx, seed), db.settle(ctx)); err != nil {
		db.drop(ctx)
		return nil, err
	}
	return db, nil
}
