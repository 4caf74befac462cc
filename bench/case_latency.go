package main

import (
	"cmp"
	"context"
	"time"
)

// traffic is one pattern of emits. A child process is given it as JSON.
type traffic struct {
	Name   string
	Events int
	// Gap is the mean time between events. They come at random, or with Steady one after another.
	Gap    time.Duration
	Steady bool
	// Hold is how long each transaction stays open after its emit.
	Hold time.Duration
	// Burst is how many events come just before each one that is timed.
	Burst     int
	FromChild bool
}

func latencyCase(ctx context.Context, b *bench) error {
	db, err := newDatabase(ctx, seedFollowers("", everyday))
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	if err := db.settle(ctx); err != nil {
		return err
	}

	const hold = 200 * time.Millisecond
	few := max(b.size(10), 2)
	ahead, near := atMost(1).times(riverVariant), atMost(2).times(riverVariant)
	two := []string{belfryVariant, riverVariant}
	for _, c := range []struct {
		traffic
		variants []string
		p50, p99 []goal
	}{
		{traffic{Name: "100 a second", Events: b.eachRunForP99(), Gap: 10 * time.Millisecond}, two, []goal{near, ahead}, []goal{atMost(0.5).times(riverVariant)}},
		{traffic{Name: "sparse", Events: few, Gap: 300 * time.Millisecond, Steady: true}, variantNames, []goal{near, ahead}, nil},
		{traffic{Name: "committed 200 ms after the emit", Events: few, Steady: true, Hold: hold}, two, []goal{near, ahead}, nil},
		{traffic{Name: "the same, just after a burst", Events: few, Steady: true, Hold: hold, Burst: 5}, two, []goal{{}, near}, nil},
		{traffic{Name: "100 a second from another process", Events: b.size(100), Gap: 10 * time.Millisecond, FromChild: true}, two, []goal{near, ahead}, nil},
	} {
		pooled := make(map[string][]float64)
		measured, err := b.compare(c.Name, c.variants, func(variant string) (figures, error) {
			return db.trial(ctx, variant, setup{notify: true, river: b.river.or(riverForLatency)}, func(s *site) (figures, error) {
				delays, err := c.measure(ctx, s, variant)
				pooled[variant] = append(pooled[variant], delays...)
				return figures{"p50": median(delays), "p99": quantile(delays, 0.99)}, err
			})
		})
		if err != nil {
			return err
		}
		b.reportRuns("commit to inbox, p50: "+c.Name, seconds, measured, "p50", c.p50...)
		if c.p99 != nil {
			p99 := make(byVariant)
			for variant, delays := range pooled {
				p99[variant] = quantile(delays, 0.99)
			}
			b.report("commit to inbox, p99 of "+count(c.Events*b.runs)+": "+c.Name, seconds, p99, c.p99...)
			b.addRanges(measured, "p99")
		}
	}
	return nil
}

// latencyWarmUp is the events that prepare the statements of each connection, and are not timed.
const latencyWarmUp = 100

// measure returns the seconds that each timed event took.
func (t traffic) measure(ctx context.Context, s *site, variant string) ([]float64, error) {
	err := s.running(ctx, func(ctx context.Context) error {
		warmUp := traffic{Events: latencyWarmUp, Gap: time.Millisecond}
		if err := cmp.Or(sleep(ctx, startUp), warmUp.emit(ctx, s), s.await(ctx, latencyWarmUp*everyday.each), s.db.exec(ctx, sql("TRUNCATE app.change"))); err != nil {
			return err
		}
		emit := func() error { return t.emit(ctx, s) }
		if t.FromChild {
			child, err := childCommand(ctx, emitterRole, emitterOrder{s.db.name, variant, s.setup.river, occurrences.Load(), t})
			if err != nil {
				return err
			}
			emit = child.Run
		}
		if err := emit(); err != nil {
			return err
		}
		return s.await(ctx, (latencyWarmUp+t.Events*(1+t.Burst))*everyday.each)
	})
	if err != nil {
		return nil, err
	}
	all, err := s.delays(ctx, t.Events*(1+t.Burst))
	var delays []float64
	for i := t.Burst; i < len(all); i += 1 + t.Burst {
		delays = append(delays, all[i])
	}
	return delays, err
}

func (t traffic) emit(ctx context.Context, s *site) error {
	one := func(ctx context.Context, i int) error {
		for range t.Burst {
			if err := s.commit(ctx, newEvent(inboxEvent, i), 0); err != nil {
				return err
			}
		}
		return s.commit(ctx, newEvent(inboxEvent, i), t.Hold)
	}
	if !t.Steady {
		return arrivals(ctx, t.Events, t.Gap, one)
	}
	for i := range t.Events {
		// The pause lets the event before arrive.
		if err := cmp.Or(sleep(ctx, max(t.Gap, 20*time.Millisecond)), one(ctx, i)); err != nil {
			return err
		}
	}
	return nil
}

// emitterOrder tells a child what to emit, and where.
type emitterOrder struct {
	Database, Variant string
	River             riverTuning
	// After is an occurrence that the parent's events have not passed.
	After   int64
	Traffic traffic
}

func emitAsChild(ctx context.Context, order emitterOrder) error {
	occurrences.Store(order.After)
	s, err := (&database{name: order.Database}).open(ctx, order.Variant, setup{notify: true, river: order.River})
	if err != nil {
		return err
	}
	defer s.close()
	return order.Traffic.emit(ctx, s)
}
