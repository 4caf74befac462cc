package commands

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (*Handlers) deleteNotificationSubscription(ctx context.Context, c caller, in contract.OwnSubscriptionInput) (out contract.SubscriptionState, err error) {
	key, err := c.ownSubscription(in.UserID, in.SourceType, in.SourceID)
	if err != nil {
		return out, err
	}
	muted, err := c.Unsubscribe(ctx, db.UnsubscribeParams(key))
	if errors.Is(err, pgx.ErrNoRows) {
		return out, nil
	}
	if err != nil {
		return out, err
	}
	return settle(ctx, c, key, contract.SubscriptionState{Muted: muted})
}
