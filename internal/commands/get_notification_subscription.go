package commands

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
)

func (*Handlers) getNotificationSubscription(ctx context.Context, c caller, in contract.OwnSubscriptionInput) (out contract.SubscriptionState, err error) {
	key, err := c.ownSubscription(in.UserID, in.SourceType, in.SourceID)
	if err != nil {
		return out, err
	}
	row, err := c.GetSubscription(ctx, key)
	if errors.Is(err, pgx.ErrNoRows) {
		return out, nil
	}
	return contract.SubscriptionState{Subscribed: row.SubscribedAt != nil, Muted: row.Muted}, err
}
