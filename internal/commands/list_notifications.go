package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (h *Handlers) listNotifications(ctx context.Context, c caller, in contract.ListNotificationsInput) (out contract.NotificationList, err error) {
	page, err := h.openInboxPage(ctx, c, "notifications", in)
	if err != nil {
		return out, err
	}
	asOf := page.after.AsOf
	after, _ := page.span(asOf.Now)
	rows, err := c.ListNotifications(ctx, db.ListNotificationsParams{
		TenantID: c.tenant, UserID: c.user, States: page.states, Category: page.category, SourceKey: page.sourceKey,
		AfterAt: after, AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running,
		BeforeAt: page.after.At, BeforeID: page.after.EventID, MaxRows: page.maxRows(),
	})
	if err != nil {
		return out, err
	}
	rows, out.NextCursor = cutPage(page.pager, rows, func(row db.ListNotificationsRow) inboxPosition {
		return page.positionOf(row.ArrivedAt, row.EventID)
	})
	out.AsOf = page.asOf(c)
	out.Items, err = page.describe(ctx, c, rows)
	return out, err
}
