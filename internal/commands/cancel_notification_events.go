package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (*Handlers) cancelNotificationEvents(ctx context.Context, c caller, in contract.CancelInput) (out contract.CancelResult, err error) {
	if err := cmp.Or(input.Source(in.SourceType, in.SourceID), input.Optional("eventType", in.EventType)); err != nil {
		return out, err
	}
	ids, err := c.ListEventIDsOfSource(ctx, db.ListEventIDsOfSourceParams{
		TenantID: c.tenant, SourceType: in.SourceType, SourceID: in.SourceID, EventType: in.EventType,
	})
	if err != nil || len(ids) == 0 {
		return out, err
	}

	// Events first: that waits for a dispatcher, whose deliveries the next statement then sees.
	const code = string(contract.CodeCancelled)
	events, err := c.CancelEvents(ctx, db.CancelEventsParams{TenantID: c.tenant, EventIDs: ids, Code: code})
	if err != nil {
		return out, err
	}
	deliveries, err := c.CancelDeliveries(ctx, db.CancelDeliveriesParams{TenantID: c.tenant, EventIDs: ids, LastUser: afterAllUsers, Code: code})
	if err != nil {
		return out, err
	}
	tooLate, err := c.RecallDeliveries(ctx, db.RecallDeliveriesParams{TenantID: c.tenant, EventIDs: ids})
	return contract.CancelResult{Events: int(events), Deliveries: int(deliveries), TooLate: int(tooLate)}, err
}
