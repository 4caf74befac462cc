package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (*Handlers) muteNotificationSource(ctx context.Context, c caller, in contract.MuteInput) (out contract.SubscriptionState, err error) {
	key, err := c.ownSubscription("", in.SourceType, in.SourceID)
	if err == nil && in.Muted {
		err = requireRoom(ctx, c, key)
	}
	if err != nil {
		return out, err
	}
	if err := c.SetMuted(ctx, db.SetMutedParams{
		TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID, UserID: c.user, Muted: in.Muted,
	}); err != nil {
		return out, err
	}
	return deleteIfEmpty(ctx, c, key)
}
