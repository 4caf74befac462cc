package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
)

func (*Handlers) addNotificationSubscriptions(ctx context.Context, c caller, in contract.AddSubscriptionsInput) (out contract.AddSubscriptionsResult, err error) {
	insert, err := checkSubscriptions(c, in.Subscriptions)
	if err != nil || len(in.Subscriptions) == 0 {
		return out, err
	}
	created, err := c.InsertSubscriptions(ctx, insert)
	return contract.AddSubscriptionsResult{Created: int(created), Existing: len(in.Subscriptions) - int(created)}, err
}
