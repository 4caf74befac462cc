package main

import (
	"cmp"
	"context"
	"time"
)

// urgentCase runs once: each figure is the worst that it saw.
func urgentCase(ctx context.Context, b *bench) error {
	if err := behindMessages(ctx, b); err != nil {
		return err
	}
	return behindDigests(ctx, b)
}

func behindMessages(ctx context.Context, b *bench) error {
	db, err := newMailDatabase(ctx, "", everyday, wantsEmail)
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	s, err := db.open(ctx, belfryVariant, setup{adapter: discard})
	if err != nil {
		return err
	}
	defer s.close()
	events := b.size(10_000)
	messages := events * everyday.each
	if err := cmp.Or(s.stage(ctx, newEvents(mailEvent, events, everyday.sources)), s.runWithoutSending(ctx, queueIsDone),
		db.expectCount(ctx, "waiting messages", messages, countMessages), db.settle(ctx)); err != nil {
		return err
	}

	// The first sends so few that the second has the same backlog.
	for _, pace := range []struct {
		label     string
		perSecond float64
		takes     time.Duration
	}{{label: "at 14 a second", perSecond: 14}, {label: "at 100 ms each", takes: 100 * time.Millisecond}} {
		slowest, err := overtake(ctx, db, setup{perSecond: pace.perSecond}, urgentEvent, newOutbox(everyday, events, 1, pace.takes))
		if err != nil {
			return err
		}
		b.report("slowest required message, behind "+count(messages)+" that leave "+pace.label, seconds, belfryAlone(slowest), atMost(1))
	}
	return nil
}

func behindDigests(ctx context.Context, b *bench) error {
	// Each user follows as many sources as a digest has items, and each source has had one event.
	const busy, each = "busy", 10
	users := b.size(5000)
	teams := audience{sources: users * digestItems / each, each: each, users: users}
	original, err := newDigestDatabase(ctx, busy, teams, teams.sources)
	if err != nil {
		return err
	}
	defer original.drop(ctx)

	digests := count(users) + " digests of 20 sources, with a 50 ms Access"
	for _, mail := range []struct {
		measure, tenant, eventType string
		due                        time.Duration
	}{
		{"slowest required message, behind " + digests, busy, urgentEvent, 0},
		{"slowest message with a 1 s Delay, behind another tenant's " + digests, "small", delayedEvent, shortDelay},
	} {
		db, err := original.clone(ctx)
		if err != nil {
			return err
		}
		defer db.drop(ctx)
		slowest, err := overtake(as(ctx, mail.tenant, ""), db, setup{multiTenant: true, accessTakes: 50 * time.Millisecond},
			mail.eventType, newOutbox(teams, teams.sources/digestItems, digestItems, 0))
		if err != nil {
			return err
		}
		b.report(mail.measure, seconds, belfryAlone(slowest), atMost(mail.due.Seconds()+1))
	}
	return nil
}

// overtake starts the workers on a backlog, and emits up to 20 events of one type while it lasts.
// It returns the seconds that the slowest took to reach the adapter.
func overtake(ctx context.Context, db *database, with setup, eventType string, backlog *outbox) (float64, error) {
	timer := newMailTimer(eventType, backlog)
	with.adapter = timer
	s, err := db.open(ctx, belfryVariant, with)
	if err != nil {
		return 0, err
	}
	defer s.close()
	owed := backlog.remaining()
	err = s.running(ctx, func(ctx context.Context) error {
		for i := 0; i < 20 && backlog.remaining() > 0; i++ {
			if err := cmp.Or(sleep(ctx, 200*time.Millisecond), timer.emit(ctx, s)); err != nil {
				return err
			}
		}
		// A backlog that never moved was in nobody's way.
		return cmp.Or(timer.wait(ctx), until(ctx, 50*time.Millisecond, func() (bool, error) { return backlog.remaining() < owed, nil }))
	})
	_, _, fault := backlog.span()
	return timer.slowest(), cmp.Or(err, fault)
}
