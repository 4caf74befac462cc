package upkeep

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// stopEvents cleans up after a cancel or a retraction.
func (c *cleanUp) stopEvents(ctx context.Context) error {
	own := db.ListEventsOfSourceParams{TenantID: c.TenantID, SourceType: c.SourceType, SourceID: c.SourceID, AfterHash: []byte{}, MaxRows: chunkEvents}
	own.AfterType, own.LastType = queue.Range(c.EventType)
	err := c.eachChunk(ctx, func() (bool, error) {
		rows, err := c.q.ListEventsOfSource(ctx, own)
		if err != nil {
			return false, err
		}
		var ids []int64
		for _, row := range rows {
			if own.AfterType, own.AfterHash = row.EventType, row.PayloadHash; row.ID < c.ID {
				ids = append(ids, row.ID)
			}
		}
		slices.Sort(ids)
		return len(rows) == chunkEvents, c.stop(ctx, ids)
	})
	if err != nil || c.Kind == queue.Cancel {
		return err
	}

	children := db.ListEventsOfParentParams{TenantID: c.TenantID, SourceType: c.SourceType, SourceID: c.SourceID, BeforeID: c.ID, MaxRows: chunkEvents}
	if err := c.eachChunk(ctx, func() (bool, error) {
		ids, err := c.q.ListEventsOfParent(ctx, children)
		if err != nil || len(ids) == 0 {
			return false, err
		}
		children.AfterID = ids[len(ids)-1]
		return len(ids) == chunkEvents, c.stop(ctx, ids)
	}); err != nil {
		return err
	}
	return c.endSubscriptionsTo(ctx, contract.Source{Type: c.SourceType, ID: c.SourceID}, c.UserID)
}

// stop applies the decision to some events, which are in order.
func (c *cleanUp) stop(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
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
		rows, err := c.q.ListNotificationsOfEvents(ctx, list)
		if err != nil || len(rows) == 0 {
			return false, err
		}
		retract := db.RetractNotificationsParams{TenantID: c.TenantID, Withheld: int16(policy.Withheld), ToldCodes: policy.Describable()}
		for _, row := range rows {
			retract.EventIDs, retract.UserIDs = append(retract.EventIDs, row.EventID), append(retract.UserIDs, row.UserID)
			list.AfterEvent, list.AfterUser = row.EventID, row.UserID
		}
		if err := c.cancelDeliveries(ctx, retract.EventIDs, retract.UserIDs, nil); err != nil || c.Kind == queue.Cancel {
			return len(rows) == chunkRows, err
		}
		if err := c.count(c.q.RetractNotifications(ctx, retract)); err != nil {
			return false, err
		}
		return len(rows) == chunkRows, c.q.AnnounceInboxes(ctx, queue.Announcement(c.TenantID, retract.UserIDs...))
	})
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
