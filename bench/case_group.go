package main

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
)

func groupCase(ctx context.Context, b *bench) error {
	const group = "everybody"
	size := b.size(1_000_000)
	db, err := newDatabase(ctx, seedMembers(group, size))
	if err != nil {
		return err
	}
	defer db.drop(ctx)

	label := "a group of " + count(size)
	measured, err := b.withRuns(min(b.runs, 2)).compare(label, []string{belfryVariant, bareVariant}, func(variant string) (figures, error) {
		return db.trial(ctx, variant, setup{group: group}, func(s *site) (figures, error) { return tellGroup(ctx, s, size) })
	})
	b.reportRuns("one event to "+label, seconds, measured, "seconds", atMost(1.5).times(bareVariant))
	b.report("peak memory meanwhile", byteSize, measured.medians("peak bytes"), atMost(100e6))
	return err
}

func tellGroup(ctx context.Context, s *site, size int) (figures, error) {
	e := newEvent(inboxEvent, 0)
	e.Payload.Groups = []contract.RecipientGroup{{SourceType: groupType, SourceID: s.setup.group}}
	if err := s.stage(ctx, []event{e}); err != nil {
		return nil, err
	}
	var took float64
	peak, err := peakMemory(ctx, func() (err error) {
		took, err = s.drain(ctx, size)
		return err
	})
	return figures{"seconds": took, "peak bytes": peak}, cmp.Or(err,
		s.db.expectCount(ctx, "inbox rows", size, countInbox),
		s.db.expectCount(ctx, "members who were told", size, countMembersTold, s.setup.group))
}
