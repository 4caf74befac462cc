package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

// ownSubscription checks that a subscription is the caller's, and returns its key.
// An empty userID stands for the caller.
func (c caller) ownSubscription(userID, sourceType, sourceID string) (db.GetSubscriptionParams, error) {
	if cmp.Or(userID, c.user) != c.user {
		return db.GetSubscriptionParams{}, contract.Errorf(contract.CodeForbidden, "userId", "must be the caller")
	}
	return db.GetSubscriptionParams{TenantID: c.tenant, SourceType: sourceType, SourceID: sourceID, UserID: c.user}, input.Source(sourceType, sourceID)
}

// requireRoom refuses a user's own new row once they have too many. It takes no
// lock, so calls that race may pass the limit by a few.
func requireRoom(ctx context.Context, c caller, key db.GetSubscriptionParams) error {
	room, err := c.HasRoomForSubscription(ctx, db.HasRoomForSubscriptionParams{
		TenantID: key.TenantID, SourceType: key.SourceType, SourceID: key.SourceID, UserID: key.UserID, MaxRows: contract.MaxSubscriptions,
	})
	if err == nil && !room {
		return contract.Errorf(contract.CodeLimitExceeded, "", "this user follows or has muted %d sources already", contract.MaxSubscriptions)
	}
	return err
}

// settle deletes a row that no longer follows or mutes, and passes its state through.
func settle(ctx context.Context, c caller, key db.GetSubscriptionParams, state contract.SubscriptionState) (_ contract.SubscriptionState, err error) {
	if !state.Subscribed && !state.Muted {
		_, err = c.DeleteSubscriptions(ctx, db.DeleteSubscriptionsParams{
			TenantID: key.TenantID, SourceType: key.SourceType, SourceID: key.SourceID, FirstUser: key.UserID, LastUser: key.UserID,
		})
	}
	return state, err
}

func subscriptionOf(row db.ListSubscribersRow) contract.Subscription {
	return contract.Subscription{
		UserID: row.UserID, SourceType: row.SourceType, SourceID: row.SourceID, SubscribedAt: utc(row.SubscribedAt), Muted: row.Muted,
	}
}
