package upkeep

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// keepCounts is the longest span that the stats show, and the least for which a throttle's counts are kept.
const keepCounts = 8 * 24 * time.Hour

// feedbackMayTake is how long after an erasure a provider may still report on earlier mail.
const feedbackMayTake = 90 * 24 * time.Hour

// Purge deletes what has been finished for longer than the retention, and counts that nothing reads any more.
func (u *Upkeep) Purge(ctx context.Context) error {
	q, retention, throttle := queue.Quick(u.Pool), time.Duration(u.Retention), keepCounts
	for _, c := range u.Channels {
		throttle = max(throttle, c.Limits.Throttle.Per)
	}
	if err := errors.Join(q.PurgeErasedAddresses(ctx, feedbackMayTake.Seconds()), q.PurgePaces(ctx)); err != nil {
		return err
	}
	if err := q.PurgeCounts(ctx, db.PurgeCountsParams{
		ThrottleSeconds: throttle.Seconds(), TrafficSeconds: min(cmp.Or(retention, keepCounts), keepCounts).Seconds(),
	}); err != nil || retention == 0 {
		return err
	}

	now, err := q.Now(ctx)
	if err != nil {
		return err
	}
	cutoff := now.Add(-retention)
	if err := queue.Drain(ctx, func() (bool, error) {
		deleted, err := q.PurgeFailedMessages(ctx, db.PurgeFailedMessagesParams{Cutoff: cutoff, MaxRows: chunkEvents})
		return deleted == chunkEvents, err
	}); err != nil {
		return err
	}
	tenants, err := q.ListTenantsToPurge(ctx, cutoff)
	for i := 0; err == nil && i < len(tenants); i++ {
		p := &purge{q: q, tenant: tenants[i], cutoff: cutoff}
		err = queue.Drain(ctx, func() (bool, error) { return p.nextEvents(ctx) })
	}
	if err != nil || len(tenants) == 0 {
		return err
	}
	return errors.Join(q.PurgeMovesAndReplacements(ctx), q.PurgeHiddenSources(ctx), q.PurgeFeedback(ctx, cutoff))
}

// purge is one pass over one tenant's events, oldest first.
type purge struct {
	q       *db.Queries
	tenant  string
	cutoff  time.Time
	afterID int64
}

// nextEvents purges some events from the leaves up, and reports whether more may be old enough.
func (p *purge) nextEvents(ctx context.Context) (more bool, err error) {
	events, err := p.q.ListOldestEvents(ctx, db.ListOldestEventsParams{TenantID: p.tenant, AfterID: p.afterID, MaxRows: chunkEvents})
	var ids []int64
	for _, e := range events {
		if e.HappenedAt.Before(p.cutoff) {
			ids = append(ids, e.ID)
		}
		p.afterID, more = e.ID, len(events) == chunkEvents && e.CreatedAt.Before(p.cutoff)
	}
	if err == nil && len(ids) > 0 {
		ids, err = p.q.ListEndedEvents(ctx, db.ListEndedEventsParams{TenantID: p.tenant, EventIDs: ids, Cutoff: p.cutoff})
	}
	if err != nil || len(ids) == 0 {
		return more, err
	}

	rows := db.PurgeDeliveriesParams{TenantID: p.tenant, EventIDs: ids, Cutoff: p.cutoff, MaxRows: chunkRows}
	if err := queue.Drain(ctx, func() (bool, error) {
		deleted, err := p.q.PurgeDeliveries(ctx, rows)
		if err == nil && deleted < chunkRows {
			deleted, err = p.q.PurgeNotifications(ctx, db.PurgeNotificationsParams(rows))
		}
		return deleted == chunkRows, err
	}); err != nil {
		return false, err
	}
	return more, p.q.PurgeEvents(ctx, db.PurgeEventsParams{TenantID: p.tenant, EventIDs: ids})
}
