package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/belfry/belfry/channel"
)

// outageCase runs once, since it is on the module's clock and not the machine's.
func outageCase(ctx context.Context, b *bench) error {
	const outage, longestRecovery = 3 * time.Hour, 6 * time.Hour
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	events := b.size(300)
	sent := newOutbox(everyday, events, 1, 0)
	var recovered atomic.Bool
	var refused atomic.Int64
	s, err := db.open(ctx, belfryVariant, setup{
		logger: slog.New(slog.DiscardHandler), // Drain returns any error that is not the adapter's
		adapter: channel.AdapterFunc(func(ctx context.Context, m channel.Message) error {
			if recovered.Load() {
				return sent.Send(ctx, m)
			}
			refused.Add(1)
			return errors.New("the provider is down")
		}),
	})
	if err != nil {
		return err
	}
	defer s.close()

	var ahead time.Duration
	nextMinute := func() error {
		ahead += time.Minute
		return cmp.Or(db.exec(ctx, setClock(ahead)), s.module().Drain(ctx))
	}
	err = cmp.Or(s.stage(ctx, newEvents(mailEvent, events, everyday.sources)), s.module().Drain(ctx))
	for err == nil && ahead < outage {
		err = nextMinute()
	}
	ended, endedErr := value[time.Time](ctx, db, moduleTime)
	recovered.Store(true)
	for err == nil && sent.remaining() > 0 && ahead < outage+longestRecovery {
		err = nextMinute()
	}
	now, nowErr := value[time.Time](ctx, db, moduleTime)
	_, _, fault := sent.span()
	if err := cmp.Or(err, endedErr, nowErr, fault, expect("messages that never came", sent.remaining(), 0)); err != nil {
		return err
	}
	b.report("calls to the adapter in a three-hour outage, with "+count(events*everyday.each)+" messages waiting", number, belfryAlone(float64(refused.Load())), atMost(500))
	b.report("from its end to the last message, on the module's clock", seconds, belfryAlone(now.Sub(ended).Seconds()), atMost(120))
	return nil
}
