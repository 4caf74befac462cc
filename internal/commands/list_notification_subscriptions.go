package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (*Handlers) listNotificationSubscriptions(ctx context.Context, c caller, in contract.ListSubscriptionsInput) (out contract.SubscriptionList, err error) {
	page, err := openPage(c, "subscriptions", in.Page, contract.Source{})
	if err != nil {
		return out, err
	}
	rows, err := c.ListSubscriptionsOfUser(ctx, db.ListSubscriptionsOfUserParams{
		TenantID: c.tenant, UserID: c.user, AfterType: page.after.Type, AfterID: page.after.ID, MaxRows: page.maxRows(),
	})
	rows, out.NextCursor = cutPage(page, rows, func(row db.ListSubscriptionsOfUserRow) contract.Source {
		return contract.Source{Type: row.SourceType, ID: row.SourceID}
	})
	for _, row := range rows {
		out.Items = append(out.Items, subscriptionOf(db.ListSubscribersRow(row)))
	}
	return out, err
}
