package main

import (
	"cmp"
	"context"
)

// riverJoined is River with the access check folded into its one statement. That
// is open only to an application whose rules are a table that the worker may read.
const riverJoined = "river, joined"

// belfryReaders is Belfry with Readers, which answers a whole batch in one query.
const belfryReaders = "belfry, Readers"

func drainCase(ctx context.Context, b *bench) error {
	db, err := newDatabase(ctx, seedFollowers("", everyday), seedReaders)
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	n := b.size(20_000)
	drain := func(checkAccess bool) func(string) (figures, error) {
		return func(variant string) (figures, error) {
			with := setup{checkAccess: checkAccess, river: b.river.or(riverForDrain)}
			switch variant {
			case riverJoined:
				variant, with.joinAccess = riverVariant, true
			case belfryReaders:
				variant, with.batchAccess = belfryVariant, true
			case belfryWorded:
				return db.trial(ctx, belfryVariant, with, func(s *site) (figures, error) { return drainWorded(ctx, s, n) })
			}
			return db.trial(ctx, variant, with, func(s *site) (figures, error) { return drainBacklog(ctx, s, n, n) })
		}
	}
	const rate = "events/s"
	goals := []goal{atLeast(3).times(riverVariant), atLeast(4).times(riverVariant)}

	open, err := b.compare("everyone may read", []string{belfryVariant, riverVariant, bareVariant, belfryWorded}, drain(false))
	if err != nil {
		return err
	}
	b.reportRuns("events drained, of "+count(n)+" with 10 followers each", perSecond, open, rate, goals...)
	b.report("WAL written for each", byteSize, open.medians("WAL bytes/event"))
	worded := results{belfryVariant: open[belfryWorded], riverVariant: open[riverVariant]}
	b.reportRuns("events with 3 reasons, 5 languages, 2 actions, a time and 2 KB of Markdown, beside River's plain ones", perSecond, worded, rate, atLeast(2).times(riverVariant))
	b.report("text stored for each, before compression", byteSize, worded.medians("bytes/event"))

	checked, err := b.compare("access is a query", []string{belfryVariant, riverVariant, riverJoined, belfryReaders}, drain(true))
	if err != nil {
		return err
	}
	b.reportRuns("events drained, when Access runs a query", perSecond, checked, rate, goals...)
	b.reportRuns("the same, if River joins the check into its insert", perSecond,
		results{belfryVariant: checked[belfryVariant], riverVariant: checked[riverJoined]}, rate)
	b.reportRuns("events drained, when Readers is one query and River joins the check", perSecond,
		results{belfryVariant: checked[belfryReaders], riverVariant: checked[riverJoined]}, rate, atLeast(2.5).times(riverVariant), atLeast(4).times(riverVariant))
	return nil
}

// drainBacklog emits n events and times their dispatch. total also counts those of earlier runs that are still there.
func drainBacklog(ctx context.Context, s *site, n, total int) (figures, error) {
	return drainEvents(ctx, s, newEvents(inboxEvent, n, everyday.sources), total)
}

func drainEvents(ctx context.Context, s *site, events []event, total int) (figures, error) {
	n := len(events)
	if err := s.stage(ctx, events); err != nil {
		return nil, err
	}
	const walPosition = "SELECT (pg_current_wal_insert_lsn() - '0/0')::float"
	before, err := value[float64](ctx, s.db, walPosition)
	if err != nil {
		return nil, err
	}
	// Access may leave a follower out, so the check below counts the rows exactly.
	took, err := s.drain(ctx, total)
	if err != nil {
		return nil, err
	}
	after, err := value[float64](ctx, s.db, walPosition)
	return figures{"events/s": float64(n) / took, "seconds": took, "WAL bytes/event": (after - before) / float64(n)}, cmp.Or(err, s.checkInboxes(ctx))
}
