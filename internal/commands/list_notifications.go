package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/load"
)

// A page that has lost items to the check is filled up in at most maxChecks checks, of up to refillRows items each.
const maxChecks, refillRows = 4, 500

func (h *Handlers) listNotifications(ctx context.Context, c caller, in contract.ListNotificationsInput) (out contract.NotificationList, err error) {
	page, err := h.openInboxPage(ctx, c, "notifications", in)
	if err != nil {
		return out, err
	}
	walk, wanted := page.walk(), page.limit
	for checks := 0; walk.goesOn() && len(out.Items) < page.limit && checks < maxChecks && !page.incomplete; checks++ {
		rows, err := walk.take(ctx, wanted)
		if err != nil {
			return out, err
		}
		var shown load.Events
		for _, row := range rows {
			shown.Add(c.tenant, row.EventID)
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
		for i, row := range rows {
			if len(out.Items) == page.limit {
				walk.stopAt(rows[i-1])
				break
			}
			if page.allows(events[row.EventID]) {
				out.Items = append(out.Items, page.describe(row, events[row.EventID], reader))
			}
		}
		if _, err := page.hide(ctx, events); err != nil {
			return out, err
		}
		wanted = min(4*wanted, refillRows)
	}
	out.NextCursor, out.AsOf, out.Incomplete = walk.nextCursor(), page.asOf(), page.incomplete
	return out, nil
}
