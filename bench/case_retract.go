package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
)

// bystander is a source that no decision covers. User 0 has a page of older items from it.
var bystander = audience{firstSource: crowdedSource, sources: 1, each: 1, users: 1}

const bystanderItems = contract.DefaultPageSize

// decision is a cancel or a retraction.
type decision struct {
	name string
	call func(ctx context.Context, m *belfry.Module, tx pgx.Tx) error
	// removesItems and stopsMail are what it does to all but the bystander's.
	removesItems, stopsMail bool
}

var (
	cancelSource = decision{name: "cancel", stopsMail: true, call: func(ctx context.Context, m *belfry.Module, tx pgx.Tx) error {
		_, err := m.CancelNotificationEvents(ctx, tx, contract.CancelInput{SourceType: sourceType, SourceID: "0"})
		return err
	}}
	retractSource = decision{name: "retract", removesItems: true, stopsMail: true, call: func(ctx context.Context, m *belfry.Module, tx pgx.Tx) error {
		_, err := m.RetractNotifications(ctx, tx, contract.RetractInput{SourceType: sourceType, SourceID: "0"})
		return err
	}}
	removeStranger = decision{name: "retract", call: func(ctx context.Context, m *belfry.Module, tx pgx.Tx) error {
		_, err := m.RetractNotifications(ctx, tx, contract.RetractInput{SourceType: "project", SourceID: "0", UserID: "stranger"})
		return err
	}}
)

// history is what a decision meets: events that take turns among some sources, and a backlog on others.
type history struct {
	audience        audience
	events, backlog int
	project         string
}

func (h history) items() int { return h.events * h.audience.each }

func oneSource(followers int) audience {
	return audience{sources: 1, each: followers, users: followers}
}

var retractShapes = []struct {
	name      string // takes the sizes
	size      int
	history   func(size int) history
	decisions []decision
}{
	{"%s items of one event", 500_000, func(n int) history {
		return history{audience: oneSource(n), events: 1}
	}, []decision{cancelSource, retractSource}},
	{"%s items of many events on one source", 500_000, func(n int) history {
		return history{audience: oneSource(5), events: n / 5}
	}, []decision{cancelSource, retractSource}},
	{"100 items, beside a backlog of %s events", 100_000, func(n int) history {
		return history{audience: oneSource(10), events: 10, backlog: n}
	}, []decision{cancelSource, retractSource}},
	{"a user with no items, from a project of %s events", 200_000, func(n int) history {
		return history{audience: audience{sources: n / 10, each: 1, users: 1000}, events: n, project: "0"}
	}, []decision{removeStranger}},
}

func retractCase(ctx context.Context, b *bench) error {
	for _, shape := range retractShapes {
		large := b.size(shape.size)
		label := fmt.Sprintf(shape.name, count(large/100)+" → "+count(large))
		if err := measureDecisions(ctx, b, shape.decisions, [2]history{shape.history(large / 100), shape.history(large)}, label); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
	}
	return nil
}

// measureDecisions times each decision on a small and a large history, and then the last one's clean-up
// on the large. That is a retraction, whose clean-up does all that a cancel's does, and more.
func measureDecisions(ctx context.Context, b *bench, decisions []decision, histories [2]history, label string) error {
	ctx = as(ctx, "", userID(0))
	var dbs [2]*database
	for i, h := range histories {
		db, err := newLargeDatabase(ctx, seedFollowers("", bystander), seedItems(bystander, bystanderItems, ""), seedFollowers("", h.audience),
			seedItems(h.audience, h.events, h.project), seedBacklog(h.backlog))
		if err != nil {
			return err
		}
		defer db.drop(ctx)
		if err := db.settle(ctx); err != nil {
			return err
		}
		dbs[i] = db
	}
	for _, d := range decisions {
		took, err := d.time(ctx, dbs, 7*b.runs)
		if err != nil {
			return err
		}
		b.add(row{
			measure: d.name + " " + label, belfry: took.String(),
			must: verdict{"≤ 50 ms and ≤ " + factor(2), outcome(took.after <= 0.05 && took.ratio() <= 2)},
		})
	}
	cleanUp, slowestPage, err := decisions[len(decisions)-1].timeCleanUp(ctx, dbs[1], histories[1])
	if err != nil {
		return err
	}
	b.report("its clean-up, at the larger size", seconds, belfryAlone(cleanUp))
	b.report("slowest inbox page meanwhile", seconds, belfryAlone(slowestPage))
	return nil
}

// commit returns the seconds from the start of the command to the end of its transaction's commit.
func (d decision) commit(ctx context.Context, s *site) (float64, error) {
	var started time.Time
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		started = time.Now()
		return d.call(ctx, s.module(), tx)
	})
	return time.Since(started).Seconds(), err
}

// time takes turns on the two databases. It undoes each decision, so that every call has the same work.
func (d decision) time(ctx context.Context, dbs [2]*database, rounds int) (change, error) {
	var sites [2]*site
	for i, db := range dbs {
		var err error
		if sites[i], err = db.open(ctx, belfryVariant, setup{adapter: discard}); err != nil {
			return change{}, err
		}
		defer sites[i].close()
	}
	var took [2][]float64
	for round := range rounds {
		for _, i := range rotated([]int{0, 1}, round) {
			one, err := d.commit(ctx, sites[i])
			if err := cmp.Or(err, dbs[i].exec(ctx, undoDecisions)); err != nil {
				return change{}, err
			}
			took[i] = append(took[i], one)
		}
	}
	return change{before: median(took[0]), after: median(took[1])}, nil
}

// timeCleanUp makes the decision, and cleans up while user 0 reads their inbox.
func (d decision) timeCleanUp(ctx context.Context, db *database, h history) (took, slowestPage float64, err error) {
	s, err := db.open(ctx, belfryVariant, setup{adapter: discard})
	if err != nil {
		return 0, 0, err
	}
	defer s.close()
	if _, err := d.commit(ctx, s); err != nil {
		return 0, 0, err
	}

	// Behind many retracted items a page may be short, and then has a cursor.
	readPage := func(mayBeShort bool) error {
		started := time.Now()
		page, err := s.module().ListNotifications(ctx, s.pool, contract.ListNotificationsInput{})
		slowestPage = max(slowestPage, time.Since(started).Seconds())
		if d.removesItems && slices.ContainsFunc(page.Items, func(n contract.Notification) bool { return n.SourceID != strconv.Itoa(bystander.firstSource) }) {
			return fmt.Errorf("%s still sees a retracted item", userID(0))
		}
		if mayBeShort && page.NextCursor != "" {
			return err
		}
		return cmp.Or(err, expect("items on the page", len(page.Items), contract.DefaultPageSize))
	}
	err = meanwhile(ctx, 100*time.Millisecond, func() error { return readPage(d.removesItems) }, func() (err error) {
		took, err = timed(func() error { return s.runWithoutSending(ctx, cleanUpIsDone) })
		return err
	})
	err = cmp.Or(err, readPage(false))

	left := func(gone bool) int {
		if gone {
			return bystanderItems
		}
		return bystanderItems + h.items()
	}
	return took, slowestPage, cmp.Or(err,
		db.expectCount(ctx, "inbox rows after the clean-up", left(d.removesItems), countInbox),
		db.expectCount(ctx, "waiting deliveries after the clean-up", left(d.stopsMail), countDeliveries, "PENDING"),
		db.expectCount(ctx, "events of the backlog that were stopped", 0, countStoppedEvents))
}
