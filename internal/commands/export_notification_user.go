package commands

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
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

	ids, err := c.ListEventsToExport(ctx, db.ListEventsToExportParams{TenantID: c.tenant, UserID: in.UserID, BeforeID: page.after, MaxRows: page.maxRows()})
	if err != nil {
		return out, err
	}
	caused, err := c.ListEventIDsByActor(ctx, db.ListEventIDsByActorParams{TenantID: c.tenant, ActorID: in.UserID, BeforeID: page.after, MaxRows: page.maxRows()})
	if err != nil {
		return out, err
	}
	for _, event := range caused {
		ids = append(ids, event.EventID)
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	slices.Reverse(ids)
	ids, out.NextCursor = cutPage(page, ids, func(id int64) int64 { return id })
	out.Items, err = h.exportEvents(ctx, c.as(in.UserID), ids)
	return out, err
}

func (h *Handlers) exportEvents(ctx context.Context, user caller, ids []int64) (items []contract.ExportedEvent, _ error) {
	events, err := load.EventsOf(user.tenant, ids...).Contents(ctx, user.Queries)
	if err != nil {
		return nil, err
	}
	v := h.visibilityFor(user)
	if v.check(ctx, events); v.incomplete {
		return nil, errors.New("the application could not say what the user may read")
	}
	traceOf, err := h.traceUser(ctx, user, ids)
	for _, id := range ids {
		event := events[id]
		if event == nil || event.Actor.ID != user.user && traceOf[id] == nil {
			continue // purged or erased meanwhile
		}
		item := contract.ExportedEvent{EventID: formatEventID(id), Caused: event.Actor.ID == user.user, Recipient: traceOf[id]}
		// An export goes to the user, so it must not tell what Belfry would not.
		if v.allows(event) && (item.Caused || slices.Contains(policy.Retractable(), string(item.Recipient.Code))) {
			item.EventType, item.SourceType, item.SourceID = event.Type, event.Sources[0].Type, event.Sources[0].ID
			if item.CreatedAt = event.HappenedAt; !h.isSensitive(event.Type) {
				text := event.Texts.For(h.defaultReader(), cmp.Or(item.Recipient, &contract.RecipientTrace{}).Reason)
				item.Title, item.Body = text.Title, text.Body
			}
		} else if item.Recipient != nil && (!v.allows(event) || item.Recipient.Code == contract.CodeNoAccess) {
			item.Recipient.Reason, item.Recipient.Category = "", ""
		}
		items = append(items, item)
	}
	return items, err
}

// exportChoices reads the user's devices, preferences and subscriptions as they would themselves.
func (h *Handlers) exportChoices(ctx context.Context, user caller, out *contract.UserExport) error {
	devices, err := h.listNotificationDevices(ctx, user, contract.ListDevicesInput{})
	if err != nil {
		return err
	}
	preferences, err := h.getNotificationPreferences(ctx, user, contract.GetPreferencesInput{})
	out.Preferences, out.Devices = &preferences, devices.Items
	for page := (contract.Page{Limit: contract.MaxPageSize}); err == nil; {
		var list contract.SubscriptionList
		list, err = h.listNotificationSubscriptions(ctx, user, contract.ListSubscriptionsInput{Page: page})
		if out.Subscriptions, page.Cursor = append(out.Subscriptions, list.Items...), list.NextCursor; page.Cursor == "" {
			break
		}
	}
	return err
}
