package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) retractNotifications(ctx context.Context, c caller, in contract.RetractInput) (out contract.RetractResult, err error) {
	if err := cmp.Or(
		input.Source(in.SourceType, in.SourceID), input.Optional("userId", in.UserID), input.Optional("eventType", in.EventType), input.Optional("tag", in.Tag),
	); err != nil {
		return out, err
	}
	retract := db.InsertDecisionParams{Kind: queue.Retract, SourceType: in.SourceType, SourceID: in.SourceID, UserID: in.UserID, EventType: in.EventType, Tag: in.Tag}
	out.Partial, err = h.decide(ctx, c, &retract, func() (bool, error) {
		first, last := queue.Range(in.UserID)
		var follows db.CountFollowersRow
		if in.EventType == "" && in.Tag == "" {
			if follows, err = c.CountFollowers(ctx, db.CountFollowersParams{
				TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID, FirstUser: first, LastUser: last, MaxRows: maxCounted,
			}); err != nil {
				return false, err
			}
			out.Subscriptions = int(follows.Followers)
		}
		ids, more, err := someEventsOf(ctx, c, retract)
		if err != nil || len(ids) == 0 {
			return more || follows.Total >= maxCounted, err
		}
		items, err := c.CountItemsToRetract(ctx, db.CountItemsToRetractParams{TenantID: c.tenant, EventIDs: ids, FirstUser: first, LastUser: last, MaxRows: maxCounted})
		if err != nil {
			return false, err
		}
		deliveries, err := countDeliveries(ctx, c, ids, in.UserID)
		out.Notifications, out.Deliveries = int(items.Items), int(deliveries.Stopped)
		return more || max(follows.Total, items.Total, deliveries.Total) >= maxCounted || deliveries.WithSender > 0, err
	})
	return out, err
}
