package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// countsCase measures what open streams cost the database while nothing happens to their users. It runs once.
func countsCase(ctx context.Context, b *bench) error {
	const unread, tenant = 2000, "other"
	users, span := b.size(1000), max(time.Duration(b.size(10)), 2)*time.Second
	others := audience{sources: 1, each: 1500, users: 1500}
	db, err := newLargeDatabase(ctx, seedUnread(users, unread), seedFollowers(tenant, others))
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	dispatcher, err := db.open(ctx, belfryVariant, setup{multiTenant: true})
	if err != nil {
		return err
	}
	defer dispatcher.close()

	var clock queryClock
	config := db.pool.Config()
	config.ConnConfig.Tracer = &clock
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	front, err := newBelfry(pool, setup{})
	if err := cmp.Or(err, db.settle(ctx)); err != nil {
		return err
	}
	server := serve(&site{system: front})
	defer server.Close()
	watchers, stop, err := startWatchers(ctx, watchersOrder{server.URL, users})
	if err != nil {
		return err
	}
	defer stop()
	_, err = watchers.await(ctx, slices.Repeat([]int{unread}, users))
	if err := cmp.Or(err, sleep(ctx, span/3)); err != nil { // once it listens, the hub counts every inbox again
		return err
	}

	atRest, restErr := clock.share(func() error { return sleep(ctx, span) })
	const gap = 500 * time.Millisecond
	events := int(span / gap)
	busy, busyErr := clock.share(func() error {
		return dispatcher.running(as(ctx, tenant, ""), func(ctx context.Context) error {
			return traffic{Events: events, Gap: gap, Steady: true}.emit(ctx, dispatcher)
		})
	})
	if err := cmp.Or(restErr, busyErr, dispatcher.module().Drain(ctx),
		db.expectCount(ctx, "the others' items", events*others.each, countInbox+" AND tenant_id = $1", tenant)); err != nil {
		return err
	}
	ofACore := func(share float64) string { return fmt.Sprintf("%.1f%% of a core", 100*share) }
	b.report("database time for "+count(users)+" streams with 2,000 unread each, at rest", ofACore, belfryAlone(atRest), atMost(0.02))
	b.report("the same, while 1,500 others get two events a second", ofACore, belfryAlone(busy), atMost(0.1))
	return nil
}

// queryClock adds up how long a pool's queries take, which is at least the time that the server spends on them.
type queryClock struct{ total atomic.Int64 }

// share returns the time in queries as a part of the time that call takes.
func (c *queryClock) share(call func() error) (float64, error) {
	c.total.Store(0)
	took, err := timed(call)
	return time.Duration(c.total.Load()).Seconds() / took, err
}

func (c *queryClock) start(ctx context.Context) context.Context {
	return context.WithValue(ctx, c, time.Now())
}

func (c *queryClock) end(ctx context.Context) {
	c.total.Add(int64(time.Since(ctx.Value(c).(time.Time))))
}

func (c *queryClock) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return c.start(ctx)
}

func (c *queryClock) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return c.start(ctx)
}

func (c *queryClock) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	c.end(ctx)
}
func (c *queryClock) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchEndData) {
	c.end(ctx)
}
func (*queryClock) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
