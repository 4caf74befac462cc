package upkeep

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// Each transaction of a purge looks at this many events, and deletes this many of their rows.
const (
	purgeEvents = 500
	purgeRows   = 5000
)

var errPurgeTaken = errors.New("another process is purging")

// purgeAll deletes what has been finished for longer than the retention.
func (u *Upkeep) purgeAll(ctx context.Context) error {
	if u.Retention == 0 {
		return nil
	}
	for from := ""; ; {
		p := purge{Upkeep: u}
		err := p.step(ctx, func(ctx context.Context, q *db.Queries) error {
			now, err := q.Now(ctx)
			if p.cutoff = now.Add(-time.Duration(u.Retention)); err == nil {
				p.tenant, err = q.NextTenant(ctx, from)
			}
			return err
		})
		for more := true; more && err == nil; {
			more, err = p.nextEvents(ctx)
		}
		if errors.Is(err, pgx.ErrNoRows) || errors.Is(err, errPurgeTaken) {
			return nil
		} else if err != nil {
			return err
		}
		from = p.tenant + "\x01"
	}
}

// purge is one pass over one tenant's events, oldest first.
type purge struct {
	*Upkeep
	tenant  string
	cutoff  time.Time
	afterID int64
}

// step is one short transaction. If a crash undoes it, the next pass does it again.
func (p *purge) step(ctx context.Context, work func(context.Context, *db.Queries) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return queue.LossyTx(ctx, p.Pool, func(ctx context.Context, q *db.Queries) error {
		locked, err := q.TryLockPurge(ctx)
		if err != nil {
			return err
		} else if !locked {
			return errPurgeTaken
		}
		return work(ctx, q)
	})
}

// nextEvents purges some events from the leaves up, and reports whether older ones may follow.
func (p *purge) nextEvents(ctx context.Context) (more bool, err error) {
	var ids []int64
	err = p.step(ctx, func(ctx context.Context, q *db.Queries) error {
		events, err := q.ListOldestEvents(ctx, db.ListOldestEventsParams{TenantID: p.tenant, AfterID: p.afterID, MaxRows: purgeEvents})
		for _, e := range events {
			if e.HappenedAt.Before(p.cutoff) {
				ids = append(ids, e.ID)
			}
			p.afterID, more = e.ID, len(events) == purgeEvents && e.CreatedAt.Before(p.cutoff)
		}
		if err == nil && len(ids) > 0 {
			ids, err = q.PurgeQueue(ctx, db.PurgeQueueParams{TenantID: p.tenant, EventIDs: ids, Cutoff: p.cutoff})
		}
		return err
	})
	if err != nil || len(ids) == 0 {
		return more, err
	}

	for left := true; left && err == nil; {
		err = p.step(ctx, func(ctx context.Context, q *db.Queries) error {
			deliveries, err := q.PurgeDeliveries(ctx, db.PurgeDeliveriesParams{TenantID: p.tenant, EventIDs: ids, Cutoff: p.cutoff, MaxRows: purgeRows})
			if err == nil && len(deliveries.MessageIDs) > 0 {
				err = q.PurgeMessages(ctx, db.PurgeMessagesParams{TenantID: p.tenant, IDs: deliveries.MessageIDs})
			}
			if left = deliveries.Deleted == purgeRows; err != nil || left {
				return err
			}
			notifications, err := q.PurgeNotifications(ctx, db.PurgeNotificationsParams{TenantID: p.tenant, EventIDs: ids, Cutoff: p.cutoff, MaxRows: purgeRows})
			left = notifications == purgeRows
			return err
		})
	}
	if err != nil {
		return false, err
	}
	return more, p.step(ctx, func(ctx context.Context, q *db.Queries) error {
		return q.PurgeEvents(ctx, db.PurgeEventsParams{TenantID: p.tenant, EventIDs: ids})
	})
}
