package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (*Handlers) addNotificationSubscriptions(ctx context.Context, c caller, in contract.AddSubscriptionsInput) (out contract.AddSubscriptionsResult, err error) {
	if err := input.Count("subscriptions", len(in.Subscriptions), contract.MaxBatchRows); err != nil || len(in.Subscriptions) == 0 {
		return out, err
	}
	insert := db.InsertSubscriptionsParams{TenantID: c.tenant}
	for i, s := range in.Subscriptions {
		if err := cmp.Or(input.Required("userId", s.UserID), input.Source(s.SourceType, s.SourceID)); err != nil {
			return out, input.Item("subscriptions", i, err)
		}
		insert.UserIDs = append(insert.UserIDs, s.UserID)
		insert.SourceTypes = append(insert.SourceTypes, s.SourceType)
		insert.SourceIDs = append(insert.SourceIDs, s.SourceID)
	}
	created, err := c.InsertSubscriptions(ctx, insert)
	return contract.AddSubscriptionsResult{Created: int(created), Existing: len(in.Subscriptions) - int(created)}, err
}
