package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/shirou/gopsutil/v4/process"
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

	config := db.pool.Config()
	config.ConnConfig.RuntimeParams["application_name"] = frontName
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

	atRest, restErr := coreShare(ctx, db, func() error { return sleep(ctx, span) })
	const gap = 500 * time.Millisecond
	events := int(span / gap)
	busy, busyErr := coreShare(ctx, db, func() error {
		return dispatcher.running(as(ctx, tenant, ""), func(ctx context.Context) error {
			return arrivals(ctx, events, gap, func(ctx context.Context, _ int) error { return dispatcher.commit(ctx, newEvent(inboxEvent, 0), 0) })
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

// frontName is the application_name of the connections that serve the streams.
const frontName = "streams"

// coreShare returns how much of a core the server spends on those connections during call.
func coreShare(ctx context.Context, db *database, call func() error) (float64, error) {
	before, beforeErr := backendSeconds(ctx, db)
	took, callErr := timed(call)
	after, afterErr := backendSeconds(ctx, db)
	return (after - before) / took, cmp.Or(beforeErr, callErr, afterErr)
}

func backendSeconds(ctx context.Context, db *database) (total float64, _ error) {
	pids, err := value[[]int32](ctx, db, "SELECT ARRAY(SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1)", frontName)
	for _, pid := range pids {
		backend := process.Process{Pid: pid}
		name, nameErr := backend.NameWithContext(ctx)
		times, timesErr := backend.TimesWithContext(ctx)
		if cmp.Or(nameErr, timesErr) != nil || !strings.HasPrefix(name, "postgres") {
			return 0, errors.New("this case reads the server's processor time, so the server must be on this machine")
		}
		total += times.User + times.System
	}
	return total, err
}
