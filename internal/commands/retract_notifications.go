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
	if err := cmp.Or(input.Source(in.SourceType, in.SourceID), input.Optional("userId", in.UserID)); err != nil {
		return out, err
	}
	retract := db.InsertDecisionParams{Kind: queue.Retract, SourceType: in.SourceType, SourceID: in.SourceID, UserID: in.UserID}
	out.Partial, err = h.decide(ctx, c, &retract, func() (bool, error) {
		first, last := queue.Range(in.UserID)
		follows, err := c.CountFollowers(ctx, db.CountFollowersParams{
			TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID, FirstUser: first, LastUser: last, MaxRows: maxCounted,
		})
		if out.Subscriptions = int(follows.Followers); err != nil {
			return false, err
		}
		ids, err := someEventsOf(ctx, c, retract)
		if err != nil || len(ids) == 0 {
			return follows.Total >= maxCounted, err
		}
		items, err := c.CountItemsToRetract(ctx, db.CountItemsToRetractParams{TenantID: c.tenant, EventIDs: ids, FirstUser: first, LastUser: last, MaxRows: maxCounted})
		if err != nil {
			return false, err
		}
		deliveries, err := countDeliveries(ctx, c, ids, in.UserID)
		out.Notifications, out.Deliveries = int(items.Items), int(deliveries.Stopped)
		return max(follows.Total, int64(len(ids)), items.Total, deliveries.Total) >= maxCounted || deliveries.WithSender > 0, err
	})
	return out, err
}
