package commands

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (h *Handlers) exportNotificationUser(ctx context.Context, c caller, in contract.ExportUserInput) (out contract.UserExport, err error) {
	in.Limit = cmp.Or(in.Limit, contract.MaxPageSize)
	page, err := openPage(c, "export\x00"+in.UserID, in.Page, int64(math.MaxInt64))
	if err := cmp.Or(input.Required("userId", in.UserID), err); err != nil {
		return out, err
	}
	if in.Cursor == "" {
		if err := h.exportChoices(ctx, c.as(in.UserID), &out); err != nil {
			return out, err
		}
	}

	considered, err := c.SearchEventsByUser(ctx, db.SearchEventsByUserParams{TenantID: c.tenant, UserID: in.UserID, BeforeID: page.after, MaxRows: page.maxRows()})
	if err != nil {
		return out, err
	}
	caused, err := c.ListEventIDsByActor(ctx, db.ListEventIDsByActorParams{TenantID: c.tenant, ActorID: in.UserID, BeforeID: page.after, MaxRows: page.maxRows()})
	if err != nil {
		return out, err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(slices.Concat(considered, caused))))
	slices.Reverse(ids)
	ids, out.NextCursor = cutPage(page, ids, func(id int64) int64 { return id })
	contents, err := loadContents(ctx, c, ids, nil)
	if err != nil {
		return out, err
	}

	for _, id := range ids {
		event, exists := contents[id]
		if !exists {
			continue // purged meanwhile
		}
		item := contract.ExportedEvent{EventID: formatEventID(id), Caused: event.ActorID == in.UserID}
		if slices.Contains(considered, id) {
			trace, err := h.getNotificationEvent(ctx, c, contract.GetEventInput{ID: item.EventID, UserID: in.UserID})
			if err != nil {
				return out, err
			}
			item.Recipient = &trace.Recipients[0]
		}
		// An export goes to the user, so it must not tell what Belfry would not.
		if item.Caused || slices.Contains([]contract.Code{"", contract.CodeOptedOut, contract.CodeChannelOff}, item.Recipient.Code) {
			item.EventType, item.SourceType, item.SourceID = event.EventType, event.SourceType, event.SourceID
			item.CreatedAt, item.Title, item.Body = event.HappenedAt.UTC(), event.text.Title, event.text.Body
		} else if item.Recipient.Code == contract.CodeNoAccess {
			item.Recipient.Reason, item.Recipient.Category = "", ""
		}
		out.Items = append(out.Items, item)
	}
	return out, nil
}

// exportChoices reads the user's preferences and subscriptions as they would themselves.
func (h *Handlers) exportChoices(ctx context.Context, user caller, out *contract.UserExport) error {
	preferences, err := h.getNotificationPreferences(ctx, user, contract.GetPreferencesInput{})
	out.Preferences = &preferences
	for page := (contract.Page{Limit: contract.MaxPageSize}); err == nil; {
		var list contract.SubscriptionList
		list, err = h.listNotificationSubscriptions(ctx, user, contract.ListSubscriptionsInput{Page: page})
		if out.Subscriptions, page.Cursor = append(out.Subscriptions, list.Items...), list.NextCursor; page.Cursor == "" {
			break
		}
	}
	return err
}
