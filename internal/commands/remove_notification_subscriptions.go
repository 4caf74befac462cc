package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (h *Handlers) removeNotificationSubscriptions(ctx context.Context, c caller, in contract.RemoveSubscriptionsInput) (out contract.Empty, err error) {
	keys, err := checkSubscriptions(c, in.Subscriptions)
	if err != nil || len(in.Subscriptions) == 0 {
		return out, err
	}
	return out, c.InsertUnfollows(ctx, db.InsertUnfollowsParams{
		TenantID: c.tenant, SourceTypes: keys.SourceTypes, SourceIDs: keys.SourceIDs, UserIDs: keys.UserIDs, Urgency: h.wake(),
	})
}
