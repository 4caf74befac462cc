package commands

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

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

// deleteIfEmpty deletes a row that no longer follows or mutes, and returns how the user now stands to the source.
func deleteIfEmpty(ctx context.Context, c caller, key db.GetSubscriptionParams) (contract.SubscriptionState, error) {
	if err := c.DeleteEmptySubscription(ctx, db.DeleteEmptySubscriptionParams(key)); err != nil {
		return contract.SubscriptionState{}, err
	}
	return readState(ctx, c, key)
}

func readState(ctx context.Context, c caller, key db.GetSubscriptionParams) (contract.SubscriptionState, error) {
	s, err := readSubscription(ctx, c, key)
	return contract.SubscriptionState{Subscribed: !s.SubscribedAt.IsZero(), Muted: s.Muted}, err
}

// readSubscription takes a missing row for one that neither follows nor mutes.
func readSubscription(ctx context.Context, c caller, key db.GetSubscriptionParams) (contract.Subscription, error) {
	row, err := c.GetSubscription(ctx, key)
	if errors.Is(err, pgx.ErrNoRows) {
		row, err = db.GetSubscriptionRow{UserID: key.UserID, SourceType: key.SourceType, SourceID: key.SourceID}, nil
	}
	return subscriptionOf(db.ListSubscribersRow(row)), err
}

func subscriptionOf(row db.ListSubscribersRow) contract.Subscription {
	s := contract.Subscription{UserID: row.UserID, SourceType: row.SourceType, SourceID: row.SourceID, Muted: row.Mutes}
	if row.Follows {
		s.SubscribedAt = utc(row.SubscribedAt)
	}
	return s
}

// checkSubscriptions returns a batch as columns.
func checkSubscriptions(c caller, keys []contract.SubscriptionKey) (columns db.InsertSubscriptionsParams, err error) {
	columns.TenantID, err = c.tenant, input.Count("subscriptions", len(keys), contract.MaxBatchRows)
	for i := 0; err == nil && i < len(keys); i++ {
		s := keys[i]
		err = input.Item("subscriptions", i, cmp.Or(input.Required("userId", s.UserID), input.Source(s.SourceType, s.SourceID)))
		columns.UserIDs = append(columns.UserIDs, s.UserID)
		columns.SourceTypes, columns.SourceIDs = append(columns.SourceTypes, s.SourceType), append(columns.SourceIDs, s.SourceID)
	}
	return columns, err
}
