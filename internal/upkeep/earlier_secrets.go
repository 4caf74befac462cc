package upkeep

import (
	"context"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// MarkEarlierSecrets finds the events that were dispatched before their type became Sensitive, or by a process
// that did not know. It takes them out of inboxes, and marks them for [Upkeep.Scrub].
//
// No index has events by type, so it reads them all, once, and keeps its place in the database.
func (u *Upkeep) MarkEarlierSecrets(ctx context.Context) error {
	q, types := queue.Quick(u.Pool), u.Catalog.SensitiveTypes()
	if len(types) == 0 {
		return nil
	}
	now, err := q.Now(ctx)
	if err != nil {
		return err
	}
	list := db.ListDispatchedEventsParams{MaxRows: chunkRows}
	if list.AfterID, err = q.GetSecretSearch(ctx, types); err != nil {
		return err
	}
	// The place stays before the newest events, since some among them may not be dispatched yet, and before any that must be tried again.
	place, advancing := db.SaveSecretSearchParams{EventTypes: types, AfterID: list.AfterID}, true
	return queue.Drain(ctx, func() (bool, error) {
		rows, err := q.ListDispatchedEvents(ctx, list)
		if err != nil {
			return false, err
		}
		all, err := u.markSecrets(ctx, q, rows)
		if err != nil {
			return false, err
		}
		for _, row := range rows {
			if list.AfterID, advancing = row.EventID, advancing && all && now.Sub(row.CreatedAt) > tidyEvery; advancing {
				place.AfterID = row.EventID
			}
		}
		return len(rows) == chunkRows, q.SaveSecretSearch(ctx, place)
	})
}

// markSecrets marks those of the events that need it, and reports whether it could mark them all.
func (u *Upkeep) markSecrets(ctx context.Context, q *db.Queries, events []db.ListDispatchedEventsRow) (all bool, _ error) {
	ids, expiries := make(map[string][]int64), make(map[string][]time.Time)
	for _, e := range events {
		if kind := u.Catalog.Type(e.EventType); kind != nil && kind.Sensitive && !e.Sensitive {
			ids[e.TenantID] = append(ids[e.TenantID], e.EventID)
			expiries[e.TenantID] = append(expiries[e.TenantID], kind.ExpiresAt(e.HappenedAt, e.ExpiresAt))
		}
	}
	all = true
	for tenant := range ids {
		skipped, err := emptyInboxes(ctx, q, tenant, ids[tenant])
		if err == nil && skipped == 0 {
			err = q.MarkSensitive(ctx, db.MarkSensitiveParams{TenantID: tenant, EventIDs: ids[tenant], Expiries: expiries[tenant]})
		}
		if all = all && skipped == 0; err != nil {
			return false, err
		}
	}
	return all, nil
}

// emptyInboxes retracts the items of some events, which are in order, and counts those that were locked.
func emptyInboxes(ctx context.Context, q *db.Queries, tenant string, eventIDs []int64) (skipped int32, err error) {
	list := db.ListNotificationsOfEventsParams{TenantID: tenant, EventIDs: eventIDs, MaxRows: chunkRows}
	list.FirstUser, list.LastUser = queue.Range("")
	err = queue.Drain(ctx, func() (bool, error) {
		retract, err := nextNotifications(ctx, q, &list)
		if err != nil || len(retract.UserIDs) == 0 {
			return false, err
		}
		locked, err := q.RetractNotifications(ctx, retract)
		if skipped += locked; err != nil {
			return false, err
		}
		return len(retract.UserIDs) == chunkRows, q.AnnounceInboxes(ctx, queue.Announcement(tenant, retract.UserIDs...))
	})
	return skipped, err
}
