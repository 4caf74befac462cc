package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (*Handlers) deleteNotificationSubscription(ctx context.Context, c caller, in contract.OwnSubscriptionInput) (out contract.SubscriptionState, err error) {
	key, err := c.ownSubscription(in.UserID, in.SourceType, in.SourceID)
	if err != nil {
		return out, err
	}
	if err := c.Unsubscribe(ctx, db.UnsubscribeParams(key)); err != nil {
		return out, err
	}
	return deleteIfEmpty(ctx, c, key)
}
