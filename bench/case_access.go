package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/belfry/belfry/contract"
)

const (
	ordinaryUser, formerMember = "ordinary", "former"
	// Both users may read the first keptItems events, each on a source of its own.
	keptItems = 1000
)

func accessCase(ctx context.Context, b *bench) error {
	lost := b.size(50_000)
	db, err := newDatabase(ctx,
		seedEventsOn(keptItems, 0, keptItems), seedEventsOn(lost, keptItems, lost/10),
		seedItemsOf(ordinaryUser, keptItems), seedItemsOf(formerMember, keptItems+lost),
		seedReadersOfItems(everyday.each), revokeAfter(formerMember, keptItems))
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	if err := cmp.Or(db.forEach(ctx, withoutAutovacuum), db.settle(ctx)); err != nil {
		return err
	}
	unchecked, err := db.open(ctx, belfryVariant, setup{})
	if err != nil {
		return err
	}
	defer unchecked.close()
	checked, err := db.open(ctx, belfryVariant, setup{checkAccess: true, batchAccess: true})
	if err != nil {
		return err
	}
	defer checked.close()
	ordinary, former := firstPage{checked, ordinaryUser}, firstPage{checked, formerMember}

	check, err := b.comparePages(ctx, firstPage{unchecked, ordinaryUser}, ordinary)
	if err != nil {
		return err
	}
	b.reportChange("first page, with no check → with Readers as one query", []change{check}, atMost(1.5), atMost(1.2))

	lists, err := former.listUntilHidden(ctx, lost)
	if err != nil {
		return err
	}
	b.report("lists until "+count(lost)+" lost items are hidden", number, belfryAlone(float64(len(lists))))
	b.report("the slowest of those lists", seconds, belfryAlone(slices.Max(lists)))

	fresh, freshErr := b.comparePages(ctx, ordinary, former)
	settleErr := db.settle(ctx)
	vacuumed, err := b.comparePages(ctx, ordinary, former)
	if err := cmp.Or(freshErr, settleErr, err); err != nil {
		return err
	}
	fresh.label, vacuumed.label = "at once", "after a vacuum"
	b.reportChange("first page, of an ordinary user → of one who has lost those items", []change{fresh, vacuumed}, atMost(2), goal{})
	return nil
}

// firstPage is the top of a user's inbox, as one module lists it.
type firstPage struct {
	site *site
	user string
}

// comparePages reads two pages in turns. Each must be full, and start with the newest item that was kept.
func (b *bench) comparePages(ctx context.Context, before, after firstPage) (change, error) {
	took := make(map[firstPage][]float64)
	for round := range b.size(200) * b.runs {
		for _, p := range rotated([]firstPage{before, after}, round) {
			page, seconds, err := p.list(ctx)
			if err := cmp.Or(err, expect("items on the page of "+p.user, len(page.Items), contract.DefaultPageSize)); err != nil {
				return change{}, err
			}
			if first := page.Items[0].EventID; first != strconv.Itoa(keptItems) {
				return change{}, fmt.Errorf("the page of %s starts with event %s", p.user, first)
			}
			took[p] = append(took[p], seconds)
		}
	}
	return change{before: median(took[before]), after: median(took[after])}, nil
}

// listUntilHidden lists until only the kept items are in the inbox, and returns the seconds of each list.
func (p firstPage) listUntilHidden(ctx context.Context, lost int) (took []float64, err error) {
	for left := keptItems + lost; left > keptItems; {
		_, seconds, listErr := p.list(ctx)
		now, err := value[int](ctx, p.site.db, countItemsOf, p.user)
		if err := cmp.Or(listErr, err); err != nil {
			return nil, err
		}
		if now == left {
			return nil, fmt.Errorf("a list hid none of the %d lost items that are left", left-keptItems)
		}
		left, took = now, append(took, seconds)
	}
	return took, p.site.db.expectCount(ctx, "items that are kept", keptItems, countItemsOf, p.user)
}

func (p firstPage) list(ctx context.Context) (page contract.NotificationList, seconds float64, err error) {
	ctx = as(ctx, "", p.user)
	seconds, err = timed(func() (err error) {
		page, err = p.site.module().ListNotifications(ctx, p.site.pool, contract.ListNotificationsInput{})
		return err
	})
	return page, seconds, err
}
