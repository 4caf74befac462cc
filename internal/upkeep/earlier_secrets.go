package upkeep

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// secretsGrace is the time in which a type that was made Sensitive by mistake can be put back, and keep its history.
const secretsGrace = 24 * time.Hour

// MarkEarlierSecrets finds the events that were dispatched before their type became Sensitive, or by a process
// that did not know. It takes them out of inboxes, and marks them for [Upkeep.Scrub]. That cannot be undone, so
// those that have expired, whose secrets open nothing, wait until all processes have agreed for [secretsGrace].
//
// No index has events by type, so it reads them all, at the start and the end of the grace, and keeps its place in the database.
func (u *Upkeep) MarkEarlierSecrets(ctx context.Context) error {
	q, types := queue.Quick(u.Pool), u.Catalog.SensitiveTypes()
	searches, err := q.OpenSecretSearches(ctx, db.OpenSecretSearchesParams{
		EventTypes: types, GraceSeconds: secretsGrace.Seconds(),
		OtherTypes: slices.DeleteFunc(u.Catalog.TypeKeys(), func(key string) bool { return slices.Contains(types, key) }),
	})
	if err != nil || len(searches) == 0 {
		return err
	}
	now, place := searches[0].Now, db.SaveSecretSearchesParams{EventTypes: types, FromID: searches[0].AfterID}
	for _, s := range searches {
		if place.FromID = min(place.FromID, s.AfterID); s.WithExpired {
			place.TypesWithExpired = append(place.TypesWithExpired, s.EventType)
		}
	}
	// The place stays before the newest events, since some among them may not be dispatched yet, and before any that must be tried again.
	list, advancing := db.ListDispatchedEventsParams{AfterID: place.FromID, MaxRows: chunkRows}, true
	return queue.Drain(ctx, func() (bool, error) {
		rows, err := q.ListDispatchedEvents(ctx, list)
		if err != nil {
			return false, err
		}
		all, err := u.markSecrets(ctx, q, rows, now, place.TypesWithExpired)
		if err != nil {
			return false, err
		}
		for _, row := range rows {
			if list.AfterID, advancing = row.EventID, advancing && all && now.Sub(row.CreatedAt) > tidyEvery; advancing {
				place.AfterID = row.EventID
			}
		}
		return len(rows) == chunkRows, q.SaveSecretSearches(ctx, place)
	})
}

// markSecrets marks those of the events that need it, and reports whether it could mark them all.
func (u *Upkeep) markSecrets(ctx context.Context, q *db.Queries, events []db.ListDispatchedEventsRow, now time.Time, typesWithExpired []string) (all bool, _ error) {
	ids, expiries := make(map[string][]int64), make(map[string][]time.Time)
	for _, e := range events {
		kind := u.Catalog.Type(e.EventType)
		if kind == nil || !kind.Sensitive || e.Sensitive {
			continue
		}
		if expiry := kind.ExpiresAt(e.HappenedAt, e.ExpiresAt); now.Before(expiry) || slices.Contains(typesWithExpired, e.EventType) {
			ids[e.TenantID], expiries[e.TenantID] = append(ids[e.TenantID], e.EventID), append(expiries[e.TenantID], expiry)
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
