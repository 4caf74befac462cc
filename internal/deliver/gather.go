package deliver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

const (
	// maxDigestItems is the most in one message. The rest follow in another.
	maxDigestItems = 5000
	// One transaction gathers up to maxGatherRows deliveries, in up to maxGatherGroups groups.
	maxGatherRows, maxGatherGroups = 2 * maxDigestItems, 500
	// linesPerTurn is few, so that urgent deliveries are soon looked for again.
	linesPerTurn = 8
)

// gather makes messages of some deliveries that have fallen due, and reports whether there were any.
func (w *worker) gather(ctx context.Context) (found bool, err error) {
	each := func(lines []queue.Line, _ int) (gathered int, err error) {
		for i := 0; i < len(lines) && err == nil; i++ {
			err = queue.Tx(ctx, w.Pool, func(ctx context.Context, q *db.Queries) error {
				due, now, err := w.lockDue(ctx, q, lines[i])
				if err != nil || len(due) == 0 {
					return err
				}
				gathered++
				return w.plan(ctx, q, lines[i].TenantID, due, now)
			})
		}
		if gathered > 0 {
			w.messagesDue.Ring()
		}
		return gathered, err
	}
	if found, err := w.urgentDeliveries.Take(ctx, w.Pool, linesPerTurn, each); found || err != nil {
		return found, err
	}
	return w.deliveries.Take(ctx, w.Pool, linesPerTurn, each)
}

type dueDelivery = db.LockDueDeliveriesRow

func (w *worker) lockDue(ctx context.Context, q *db.Queries, line queue.Line) ([]dueDelivery, time.Time, error) {
	lock, err := q.TryLockGathering(ctx, db.TryLockGatheringParams{Channel: w.name, TenantID: line.TenantID})
	if err != nil || !lock.Locked {
		return nil, lock.Now, err
	}
	due, err := q.LockDueDeliveries(ctx, db.LockDueDeliveriesParams{
		Channel: w.name, Lane: line.Lane, TenantID: line.TenantID, Categories: w.categories, Now: lock.Now,
		MaxGroups: maxGatherGroups, MaxGroupRows: maxDigestItems, MaxRows: maxGatherRows,
	})
	if len(due) == maxGatherRows { // the last group may have been cut; it comes whole next time
		cut := due[len(due)-1]
		due = slices.DeleteFunc(due, func(d dueDelivery) bool { return d.UserID == cut.UserID && d.GroupKey == cut.GroupKey })
	}
	return due, lock.Now, err
}

// plan asks policy which of a tenant's deliveries leave now, and stores the answer.
func (w *worker) plan(ctx context.Context, q *db.Queries, tenant string, due []dueDelivery, now time.Time) error {
	var users []string
	byUser := make(map[string][]dueDelivery)
	for _, d := range due {
		if byUser[d.UserID] == nil {
			users = append(users, d.UserID)
		}
		byUser[d.UserID] = append(byUser[d.UserID], d)
	}
	var settings load.Settings
	settings.Add(tenant, users...)
	recent, err := w.recentMessages(ctx, q, tenant, users, now)
	if err := cmp.Or(err, settings.Load(ctx, q)); err != nil {
		return err
	}

	gathered := db.GatherDeliveriesParams{TenantID: tenant, Channel: w.name, DueSince: now, Throttled: w.Limits.Throttle.Messages > 0}
	postponed := db.PostponeDeliveriesParams{TenantID: tenant, Channel: w.name}
	for _, user := range users {
		rows := byUser[user]
		plan := w.planFor(rows, settings.Of(tenant, user), recent[user], now)
		for _, message := range plan.Messages {
			id, lane := queue.NewMessageID(now), queue.LaneTimed
			if first := rows[message[0]]; w.isUrgent(first) {
				lane = queue.LaneUrgent
			} else if first.GroupKey == "" && now.Sub(first.QueuedAt) < pollEvery {
				lane = queue.LaneNew // it came this way only to be counted against a throttle
			}
			for _, i := range message {
				p := &gathered
				p.EventIDs, p.UserIDs, p.Addresses = append(p.EventIDs, rows[i].EventID), append(p.UserIDs, user), append(p.Addresses, rows[i].Address)
				p.MessageIDs, p.Lanes = append(p.MessageIDs, id), append(p.Lanes, lane)
			}
		}
		for i, slot := range plan.Postponed {
			p := &postponed
			p.EventIDs, p.UserIDs, p.Addresses = append(p.EventIDs, rows[i].EventID), append(p.UserIDs, user), append(p.Addresses, rows[i].Address)
			p.ReadyAts, p.GroupKeys = append(p.ReadyAts, slot.Due), append(p.GroupKeys, slot.Group)
		}
	}
	if len(postponed.EventIDs) > 0 {
		if err := q.PostponeDeliveries(ctx, postponed); err != nil {
			return err
		}
	}
	return q.GatherDeliveries(ctx, gathered)
}

// planFor plans the deliveries of one user, or those of destinations, which each leave alone.
func (w *worker) planFor(rows []dueDelivery, settings *policy.Settings, recent []time.Time, now time.Time) (plan policy.Plan) {
	if rows[0].UserID == "" {
		for i := range rows {
			plan.Messages = append(plan.Messages, []int{i})
		}
		return plan
	}
	mailbox := policy.Mailbox{Channel: w.name, Settings: settings, Throttle: w.Limits.Throttle, Recent: recent}
	for _, d := range rows {
		category := w.Catalog.Category(d.Category)
		if d.Urgent && !category.Required {
			category = new(*category)
			category.Required = true
		}
		mailbox.Waiting = append(mailbox.Waiting, policy.Waiting{Category: category, QueuedAt: d.QueuedAt, Group: d.GroupKey})
	}
	return mailbox.Plan(now)
}

// isUrgent goes by what dispatch stored, and also by a category that has since become required.
func (w *worker) isUrgent(d dueDelivery) bool {
	return d.Urgent || d.Category != "" && w.Catalog.Category(d.Category).Required
}

func (w *worker) recentMessages(ctx context.Context, q *db.Queries, tenant string, users []string, now time.Time) (map[string][]time.Time, error) {
	throttle := w.Limits.Throttle
	if throttle.Messages == 0 {
		return nil, nil
	}
	rows, err := q.ListRecentMessages(ctx, db.ListRecentMessagesParams{
		TenantID: tenant, Channel: w.name, UserIDs: users, Since: now.Add(-throttle.Per), MaxMessages: int32(throttle.Messages),
	})
	recent := make(map[string][]time.Time, len(rows))
	for _, row := range rows {
		recent[row.UserID] = row.CreatedAts
	}
	return recent, err
}
