package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

func (*Handlers) retractNotifications(ctx context.Context, c caller, in contract.RetractInput) (out contract.RetractResult, err error) {
	if err := cmp.Or(input.Source(in.SourceType, in.SourceID), input.Optional("userId", in.UserID)); err != nil {
		return out, err
	}
	first, last := userRange(in.UserID)
	subscriptions, err := c.DeleteSubscriptions(ctx, db.DeleteSubscriptionsParams{
		TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID, FirstUser: first, LastUser: last,
	})
	if err != nil {
		return out, err
	}
	out.Subscriptions = int(subscriptions)
	ids, err := c.ListEventIDsAbout(ctx, db.ListEventIDsAboutParams{TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID})
	if err != nil || len(ids) == 0 {
		return out, err
	}

	// The queue first: that waits for a dispatcher, whose rows the next statements then see.
	const code = string(contract.CodeRetracted)
	if in.UserID == "" {
		_, err = c.CancelEvents(ctx, db.CancelEventsParams{TenantID: c.tenant, EventIDs: ids, Code: code})
	} else {
		err = c.RetractEventsFromUser(ctx, db.RetractEventsFromUserParams{TenantID: c.tenant, EventIDs: ids, UserID: in.UserID})
	}
	if err != nil {
		return out, err
	}
	deliveries, err := c.CancelDeliveries(ctx, db.CancelDeliveriesParams{
		TenantID: c.tenant, EventIDs: ids, FirstUser: first, LastUser: last, Code: code, EvenIfHeld: true,
	})
	if err != nil {
		return out, err
	}
	cleared, err := c.RetractNotifications(ctx, db.RetractNotificationsParams{TenantID: c.tenant, EventIDs: ids, FirstUser: first, LastUser: last})
	if err != nil {
		return out, err
	}
	out.Deliveries, out.Notifications = int(deliveries), int(cleared.Total)
	if cleared.Total == 0 {
		return out, nil
	}
	return out, c.AnnounceInboxes(ctx, queue.Announcement(c.tenant, cleared.UserIDs...))
}
