package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
)

func (*Handlers) getNotificationSubscription(ctx context.Context, c caller, in contract.OwnSubscriptionInput) (out contract.SubscriptionState, err error) {
	key, err := c.ownSubscription(in.UserID, in.SourceType, in.SourceID)
	if err != nil {
		return out, err
	}
	return readState(ctx, c, key)
}
