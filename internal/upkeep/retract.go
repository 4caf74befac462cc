package upkeep

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// stopEvents cleans up after a cancel or a retraction. It walks each index by which an event may be covered.
func (c *cleanUp) stopEvents(ctx context.Context) error {
	source := contract.Source{Type: c.SourceType, ID: c.SourceID}
	if c.Tag != "" {
		return c.stopPages(ctx, func(afterID int64) ([]int64, error) {
			return c.q.ListEventsOfTag(ctx, db.ListEventsOfTagParams{
				TenantID: c.TenantID, SourceType: c.SourceType, SourceID: c.SourceID, Tag: c.Tag, AfterID: afterID, MaxRows: chunkEvents,
			})
		})
	}
	if err := c.stopEventsOf(ctx, source); err != nil || c.Kind == queue.Cancel {
		return err
	}
	if err := c.stopPages(ctx, func(afterID int64) ([]int64, error) {
		return c.q.ListEventsOfParent(ctx, db.ListEventsOfParentParams{
			TenantID: c.TenantID, SourceType: c.SourceType, SourceID: c.SourceID, AfterID: afterID, BeforeID: c.ID, MaxRows: chunkEvents,
		})
	}); err != nil {
		return err
	}
	moved := db.ListSourcesMovedIntoParams{TenantID: c.TenantID, ParentType: c.SourceType, ParentID: c.SourceID, BeforeID: c.ID, MaxRows: chunkEvents}
	if err := c.eachChunk(ctx, func() (bool, error) {
		rows, err := c.q.ListSourcesMovedInto(ctx, moved)
		for i := 0; err == nil && i < len(rows); i++ {
			moved.AfterID, err = rows[i].EventID, c.stopEventsOf(ctx, contract.Source{Type: rows[i].SourceType, ID: rows[i].SourceID})
		}
		return len(rows) == chunkEvents, err
	}); err != nil || c.EventType != "" {
		return err
	}
	return c.endSubscriptionsTo(ctx, source, c.UserID)
}

func (c *cleanUp) stopEventsOf(ctx context.Context, source contract.Source) error {
	list := db.ListEventsOfSourceParams{TenantID: c.TenantID, SourceType: source.Type, SourceID: source.ID, AfterHash: []byte{}, MaxRows: chunkEvents}
	list.AfterType, list.LastType = queue.Range(c.EventType)
	return c.stopPages(ctx, func(int64) (ids []int64, _ error) {
		rows, err := c.q.ListEventsOfSource(ctx, list)
		for _, row := range rows {
			ids, list.AfterType, list.AfterHash = append(ids, row.ID), row.EventType, row.PayloadHash
		}
		return ids, err
	})
}

// stopPages applies the decision to those events of each page that it covers.
func (c *cleanUp) stopPages(ctx context.Context, nextPage func(afterID int64) ([]int64, error)) error {
	var afterID int64
	return c.eachChunk(ctx, func() (bool, error) {
		page, err := nextPage(afterID)
		if err != nil || len(page) == 0 {
			return false, err
		}
		afterID = page[len(page)-1]
		ids, err := c.q.KeepCoveredEvents(ctx, db.KeepCoveredEventsParams{TenantID: c.TenantID, EventIDs: page, UserID: c.UserID, DecisionID: c.ID})
		if err == nil && len(ids) > 0 {
			skipped := c.skipped
			if err = c.stop(ctx, ids); err == nil && c.skipped == skipped && c.UserID == "" {
				err = c.q.EndTags(ctx, db.EndTagsParams{TenantID: c.TenantID, EventIDs: ids, Retracted: c.Kind == queue.Retract})
			}
		}
		return len(page) == chunkEvents, err
	})
}

// stop applies the decision to some events, which are in order.
func (c *cleanUp) stop(ctx context.Context, ids []int64) error {
	// The queue comes first, so that no dispatcher adds rows behind the walk.
	code := string(queue.CodeOf(c.Kind))
	if err := c.count(c.q.StopEvents(ctx, db.StopEventsParams{TenantID: c.TenantID, EventIDs: ids, UserID: c.UserID, Code: code})); err != nil {
		return err
	}
	if c.UserID == "" {
		if err := c.cancelDeliveries(ctx, ids, make([]string, len(ids)), nil); err != nil {
			return err
		}
	}

	// Every delivery to a user has a notification, by which it is found.
	list := db.ListNotificationsOfEventsParams{TenantID: c.TenantID, EventIDs: ids, MaxRows: chunkRows}
	list.FirstUser, list.LastUser = queue.Range(c.UserID)
	return c.eachChunk(ctx, func() (bool, error) {
		retract, err := nextNotifications(ctx, c.q, &list)
		if err != nil || len(retract.UserIDs) == 0 {
			return false, err
		}
		more := len(retract.UserIDs) == chunkRows
		if err := c.cancelDeliveries(ctx, retract.EventIDs, retract.UserIDs, nil); err != nil || c.Kind == queue.Cancel {
			return more, err
		}
		if err := c.count(c.q.RetractNotifications(ctx, retract)); err != nil {
			return false, err
		}
		return more, c.q.AnnounceInboxes(ctx, queue.Announcement(c.TenantID, retract.UserIDs...))
	})
}

// nextNotifications returns a list's next page, ready to be retracted, and moves the list on.
func nextNotifications(ctx context.Context, q *db.Queries, list *db.ListNotificationsOfEventsParams) (db.RetractNotificationsParams, error) {
	rows, err := q.ListNotificationsOfEvents(ctx, *list)
	retract := db.RetractNotificationsParams{TenantID: list.TenantID, Withheld: int16(policy.Withheld), ToldCodes: policy.Retractable()}
	for _, row := range rows {
		retract.EventIDs, retract.UserIDs = append(retract.EventIDs, row.EventID), append(retract.UserIDs, row.UserID)
		list.AfterEvent, list.AfterUser = row.EventID, row.UserID
	}
	return retract, err
}

// cancelDeliveries takes pairs of an event and a user. The user "" is the event's destinations: those given, or all for nil.
func (c *cleanUp) cancelDeliveries(ctx context.Context, eventIDs []int64, userIDs, addresses []string) error {
	return c.count(c.q.CancelDeliveries(ctx, db.CancelDeliveriesParams{
		TenantID: c.TenantID, EventIDs: eventIDs, UserIDs: userIDs, Addresses: addresses, Code: string(queue.CodeOf(c.Kind)),
	}))
}

// endSubscriptionsTo ends those of one user, or of all for "".
func (c *cleanUp) endSubscriptionsTo(ctx context.Context, source contract.Source, userID string) error {
	list := db.ListSubscriptionsOfSourceParams{TenantID: c.TenantID, SourceType: source.Type, SourceID: source.ID, MaxRows: chunkRows}
	list.FirstUser, list.LastUser = queue.Range(userID)
	return c.eachChunk(ctx, func() (bool, error) {
		userIDs, err := c.q.ListSubscriptionsOfSource(ctx, list)
		if err != nil || len(userIDs) == 0 {
			return false, err
		}
		n := len(userIDs)
		list.AfterUser = userIDs[n-1]
		return n == chunkRows, c.endSubscriptions(ctx, slices.Repeat([]string{source.Type}, n), slices.Repeat([]string{source.ID}, n), userIDs)
	})
}

// endSubscriptions keeps mutes, unless it is for an erasure.
func (c *cleanUp) endSubscriptions(ctx context.Context, sourceTypes, sourceIDs, userIDs []string) error {
	return c.count(c.q.EndSubscriptions(ctx, db.EndSubscriptionsParams{
		TenantID: c.TenantID, SourceTypes: sourceTypes, SourceIDs: sourceIDs, UserIDs: userIDs, BeforeNumber: c.ID, WithMutes: c.Kind == queue.Erase,
	}))
}
