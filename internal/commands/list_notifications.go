package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
)

// A page that has lost items to the check is filled up in at most maxReads reads, of up to refillRows each.
const maxReads, refillRows = 4, 500

func (h *Handlers) listNotifications(ctx context.Context, c caller, in contract.ListNotificationsInput) (out contract.NotificationList, err error) {
	page, err := h.openInboxPage(ctx, c, "notifications", in)
	if err != nil {
		return out, err
	}
	asOf := page.after.AsOf
	after, _ := page.span(asOf.Now)
	list := db.ListNotificationsParams{
		TenantID: c.tenant, UserID: c.user, States: page.states, Category: page.category, SourceKey: page.sourceKey,
		AfterAt: after, AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running,
		BeforeAt: page.after.At, BeforeID: page.after.EventID, MaxRows: page.maxRows(),
	}
	more := true
	for reads := 0; more && len(out.Items) < page.limit && reads < maxReads && !page.incomplete; reads++ {
		rows, err := c.ListNotifications(ctx, list)
		if err != nil {
			return out, err
		}
		if more = len(rows) == int(list.MaxRows); more {
			rows = rows[:len(rows)-1] // the last only shows that there are more
		}
		var shown load.Events
		for _, row := range rows {
			if !row.Removed {
				shown.Add(c.tenant, row.EventID)
			}
		}
		events, err := shown.Contents(ctx, c.Queries)
		if err != nil {
			return out, err
		}
		reader, err := page.readerOf(ctx, c, events)
		if err != nil {
			return out, err
		}
		page.check(ctx, events)
		for _, row := range rows {
			if len(out.Items) == page.limit {
				more = true
				break
			}
			if list.BeforeAt, list.BeforeID = row.ArrivedAt, row.EventID; page.allows(events[row.EventID]) {
				out.Items = append(out.Items, page.describe(row, events[row.EventID], reader))
			}
		}
		if _, err := page.hide(ctx, events); err != nil {
			return out, err
		}
		list.MaxRows = min(4*list.MaxRows, refillRows)
	}
	if more {
		out.NextCursor = cursor.Encode(page.owner, page.positionOf(list.BeforeAt, list.BeforeID))
	}
	out.AsOf, out.Incomplete = page.asOf(), page.incomplete
	return out, nil
}
