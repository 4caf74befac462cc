package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (*Handlers) listNotificationSubscribers(ctx context.Context, c caller, in contract.ListSubscribersInput) (out contract.SubscriptionList, err error) {
	page, err := openPage(c, "subscribers\x00"+in.SourceType+"\x00"+in.SourceID, in.Page, "")
	if err := cmp.Or(input.Source(in.SourceType, in.SourceID), err); err != nil {
		return out, err
	}
	rows, err := c.ListSubscribers(ctx, db.ListSubscribersParams{
		TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID, AfterUser: page.after, MaxRows: page.maxRows(),
	})
	rows, out.NextCursor = cutPage(page, rows, func(row db.ListSubscribersRow) string { return row.UserID })
	for _, row := range rows {
		out.Items = append(out.Items, subscriptionOf(row))
	}
	return out, err
}
