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
	row, err := c.Subscribe(ctx, db.SubscribeParams(key))
	out.Subscription = contract.Subscription{
		UserID: in.UserID, SourceType: in.SourceType, SourceID: in.SourceID, SubscribedAt: utc(row.SubscribedAt), Muted: row.Muted,
	}
	return out, err
}
