package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
)

// Every payload holds the letters of commonLetters, and none those of rareLetters. Neither user has any rows.
const busyUser, commonLetters, rareLetters = "busy", "ren", "zzz"

func erasureOf(id string) decision {
	return decision{name: "erase", call: func(ctx context.Context, m *belfry.Module, tx pgx.Tx) error {
		_, err := m.EraseNotificationUser(ctx, tx, contract.EraseUserInput{UserID: id, Aliases: []string{id + "@example.com"}})
		return err
	}}
}

func eraseCase(ctx context.Context, b *bench) error {
	ctx = as(ctx, "", userID(0))
	events := b.size(1_000_000)
	b.progress("seeding %s events", count(events))
	db, err := newLargeDatabase(ctx, slices.Concat(
		[]statement{seedDispatched("", inboxEvent, events, everyday.sources)}, seedBusyUser(busyUser),
		[]statement{seedFollowers("", bystander), seedItems(bystander, bystanderItems, "")})...)
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	if err := db.settle(ctx); err != nil {
		return err
	}
	s, err := db.open(ctx, belfryVariant, setup{adapter: discard})
	if err != nil {
		return err
	}
	defer s.close()

	took, err := b.withRuns(7*b.runs).interleave("the call", []string{busyUser, commonLetters, rareLetters}, func(id string) (figures, error) {
		one, err := erasureOf(id).commit(ctx, s)
		return figures{"seconds": one}, cmp.Or(err, db.exec(ctx, undoDecisions))
	})
	if err != nil {
		return err
	}
	calls := took.medians("seconds")
	b.report(fmt.Sprintf("erasing a user with %s of %s events", count(events/100), count(events)), seconds, belfryAlone(calls[busyUser]), atMost(0.05))
	b.reportChange("erasing a user with nothing, `zzz` → `ren`", []change{{before: calls[rareLetters], after: calls[commonLetters]}}, atMost(1.5), goal{})
	return measureErasureCleanUps(ctx, b, s)
}

func measureErasureCleanUps(ctx context.Context, b *bench, s *site) error {
	erase := func(ids ...string) (err error) {
		for i := 0; err == nil && i < len(ids); i++ {
			_, err = erasureOf(ids[i]).commit(ctx, s)
		}
		return err
	}
	cleanUp := func(ids ...string) (float64, error) {
		if err := erase(ids...); err != nil {
			return 0, err
		}
		return timed(func() error { return s.runWithoutSending(ctx, cleanUpIsDone) })
	}
	took, err := b.interleave("the clean-up", []string{commonLetters, rareLetters}, func(id string) (figures, error) {
		one, err := cleanUp(id)
		return figures{"seconds": one}, err
	})
	if err != nil {
		return err
	}
	one := took.medians("seconds")
	b.reportChange("its clean-up, `zzz` → `ren`", []change{{before: one[rareLetters], after: one[commonLetters]}}, atMost(1.5), goal{})

	leavers := make([]string, b.size(1000))
	for i := range leavers {
		leavers[i] = fmt.Sprint("leaver-", i)
	}
	half := len(leavers) / 2
	without, withoutErr := timeFirstPage(ctx, b, s)
	eraseErr := erase(leavers[:half]...)
	with, withErr := timeFirstPage(ctx, b, s)
	all, allErr := cleanUp(leavers[half:]...)
	busy, busyErr := cleanUp(busyUser)
	b.reportChange("first inbox page, without → with "+count(half)+" waiting erasures", []change{{before: without, after: with}}, goal{}, goal{})
	b.reportChange("clean-up for 1 → "+count(len(leavers))+" such users", []change{{before: one[rareLetters], after: all}}, atMost(10), goal{})
	b.report("clean-up for the user with the events", seconds, belfryAlone(busy))
	return cmp.Or(withoutErr, eraseErr, withErr, allErr, busyErr, s.db.expectCount(ctx, "events that still name the user", 0, countEventsNaming, busyUser))
}

func timeFirstPage(ctx context.Context, b *bench, s *site) (float64, error) {
	var took []float64
	for range 21 * b.runs {
		var page contract.NotificationList
		one, err := timed(func() (err error) {
			page, err = s.module().ListNotifications(ctx, s.pool, contract.ListNotificationsInput{})
			return err
		})
		if err := cmp.Or(err, expect("items on the page", len(page.Items), bystanderItems)); err != nil {
			return 0, err
		}
		took = append(took, one)
	}
	return median(took), nil
}
