package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (*Handlers) createNotificationSubscription(ctx context.Context, c caller, in contract.SubscriptionKey) (out contract.SubscriptionResult, err error) {
	key, err := c.ownSubscription(in.UserID, in.SourceType, in.SourceID)
	if err := cmp.Or(input.Required("userId", in.UserID), err); err != nil {
		return out, err
	}
	if err := requireRoom(ctx, c, key); err != nil {
		return out, err
	}
	if _, err := c.InsertSubscriptions(ctx, db.InsertSubscriptionsParams{
		TenantID: c.tenant, SourceTypes: []string{in.SourceType}, SourceIDs: []string{in.SourceID}, UserIDs: []string{c.user},
	}); err != nil {
		return out, err
	}
	out.Subscription, err = readSubscription(ctx, c, key)
	return out, err
}
