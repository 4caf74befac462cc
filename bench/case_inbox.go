package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belfry/belfry/contract"
)

const (
	heavyUser, lightUser = "heavy", "light"
	lightItems           = 100
)

// inboxCase gives the same two users the same items in two tables, of which one also holds a crowd's.
func inboxCase(ctx context.Context, b *bench) error {
	events := b.size(100_000)
	var sites [2]*site
	for i, others := range []int{0, 99} {
		db, err := newDatabase(ctx, seedDispatched("", inboxEvent, events, everyday.sources))
		if err != nil {
			return err
		}
		defer db.drop(ctx)
		b.progress("seeding %s rows", count(events*(1+others)))
		half := func(first int) statement {
			return seedInboxes(first, first+events/2-1, events, events/lightItems, others)
		}
		if err := cmp.Or(db.indexAfter(ctx, func() error { return db.loadAll(ctx, half(1), half(events/2+1)) }), db.settle(ctx)); err != nil {
			return err
		}
		if sites[i], err = db.open(ctx, belfryVariant, setup{}); err != nil {
			return err
		}
		defer sites[i].close()
	}

	for _, user := range []inboxReader{{lightUser, lightItems}, {heavyUser, events}} {
		var took [2]results
		for i := range took {
			took[i] = make(results)
		}
		for round := range b.size(100) * b.runs {
			for _, i := range rotated([]int{0, 1}, round) {
				measured, err := user.visit(as(ctx, "", user.id), sites[i], round)
				if err != nil {
					return fmt.Errorf("the %s user: %w", user.id, err)
				}
				took[i][belfryVariant] = append(took[i][belfryVariant], measured)
			}
		}
		for _, step := range []string{"first page", "counts", "marking one read"} {
			b.reportChange(fmt.Sprintf("%s, user with %s items, at %s → %s rows", step, count(user.items), count(events), count(100*events)),
				[]change{{before: took[0].medians(step)[belfryVariant], after: took[1].medians(step)[belfryVariant]}}, atMost(1.5), atMost(1.1))
		}
	}
	return nil
}

// inboxReader is a user with so many items, of which a fifth are unread.
type inboxReader struct {
	id    string
	items int
}

// visit times what a user does on opening the inbox, and leaves the item that it marks unread again.
func (r inboxReader) visit(ctx context.Context, s *site, round int) (figures, error) {
	var page contract.NotificationList
	var counts contract.Counts
	var marked contract.MarkResult
	listing, listErr := timed(func() (err error) {
		page, err = s.module().ListNotifications(ctx, s.pool, contract.ListNotificationsInput{})
		return err
	})
	counting, countErr := timed(func() (err error) {
		counts, err = s.module().CountNotifications(ctx, s.pool, contract.Empty{})
		return err
	})
	if err := cmp.Or(listErr, countErr, expect("items on the page", len(page.Items), contract.DefaultPageSize),
		expect("unread items", counts.Unread, min(r.items/5, contract.MaxCount))); err != nil {
		return nil, err
	}

	ids := []string{page.Items[round%(lightItems/5)].ID}
	marking, markErr := timed(func() (err error) {
		marked, err = s.module().MarkNotifications(ctx, s.pool, contract.MarkInput{IDs: ids, As: contract.MarkRead})
		return err
	})
	_, undoErr := s.module().MarkNotifications(ctx, s.pool, contract.MarkInput{IDs: ids, As: contract.MarkUnread})
	return figures{"first page": listing, "counts": counting, "marking one read": marking}, cmp.Or(markErr, undoErr, expect("items marked", marked.Changed, 1))
}
