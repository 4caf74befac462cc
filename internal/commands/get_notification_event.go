package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) getNotificationEvent(ctx context.Context, c caller, in contract.GetEventInput) (out contract.EventTrace, err error) {
	id, idErr := parseEventID("id", in.ID)
	page, err := openPage(c, "recipients\x00"+in.ID+"\x00"+in.UserID, in.Page, "")
	if err := cmp.Or(idErr, input.Optional("userId", in.UserID), err); err != nil {
		return out, err
	}
	events, err := h.showEvents(ctx, c, []int64{id}, true)
	if err != nil {
		return out, err
	}
	var found bool
	if out.Event, found = events[id]; !found {
		return out, notFound("id")
	}
	contents, err := load.EventsOf(c.tenant, id).Contents(ctx, c.Queries)
	if err != nil {
		return out, err
	}
	var erasedAddresses []string
	if event := contents[id]; event != nil {
		if erasedAddresses = slices.Concat(event.ErasedAddresses, event.ErasedGuests); !out.Event.Withheld {
			out.Title = event.Texts.For(h.defaultReader(), "").Title
		}
	}

	first, last := queue.Range(in.UserID)
	rows, err := c.TraceRecipients(ctx, db.TraceRecipientsParams{
		TenantID: c.tenant, EventIDs: []int64{id}, AfterUser: page.after, FirstUser: first, LastUser: last, MaxRows: page.maxRows(),
	})
	if err != nil {
		return out, err
	}
	rows, out.NextCursor = cutPage(page, rows, func(row db.TraceRecipientsRow) string { return row.UserID })
	traces, err := h.traceRecipients(ctx, c, append(rows, db.TraceRecipientsRow{EventID: id})) // the user "" has the destinations
	if err != nil {
		return out, err
	}
	out.Recipients = traces[:len(rows)]
	out.Destinations = slices.DeleteFunc(traces[len(rows)].Deliveries, func(d contract.DeliveryTrace) bool { return slices.Contains(erasedAddresses, d.Address) })
	out.Warnings = input.NearMisses(out.Event.Payload)
	if out.Event.Status == contract.EventDispatched && in.UserID == "" && in.Cursor == "" && len(rows)+len(out.Destinations) == 0 {
		out.Warnings = slices.Insert(out.Warnings, 0, "It reached nobody: it names no recipient, and nobody follows its source or a parent. Or all whom it reached have been erased.")
	}
	if in.UserID != "" && len(rows) == 0 {
		out.Recipients = []contract.RecipientTrace{h.traceAbsence(out.Event, in.UserID)}
		if out.Event.Status == contract.EventDispatched {
			known, err := c.KnowsUser(ctx, db.KnowsUserParams{TenantID: c.tenant, UserID: in.UserID})
			if !known {
				out.Recipients[0].Explanation += " Belfry has nothing stored about this user id, so check its spelling."
			}
			return out, err
		}
	}
	return out, nil
}
