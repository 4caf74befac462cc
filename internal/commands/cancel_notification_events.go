package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) cancelNotificationEvents(ctx context.Context, c caller, in contract.CancelInput) (out contract.CancelResult, err error) {
	if err := cmp.Or(input.Source(in.SourceType, in.SourceID), input.Optional("eventType", in.EventType), input.Optional("tag", in.Tag)); err != nil {
		return out, err
	}
	cancel := db.InsertDecisionParams{Kind: queue.Cancel, SourceType: in.SourceType, SourceID: in.SourceID, EventType: in.EventType, Tag: in.Tag}
	out.Partial, err = h.decide(ctx, c, &cancel, func() (bool, error) {
		ids, more, err := someEventsOf(ctx, c, cancel)
		if err != nil || len(ids) == 0 {
			return more, err
		}
		events, err := c.CountUndispatchedEvents(ctx, db.CountUndispatchedEventsParams{TenantID: c.tenant, EventIDs: ids})
		if err != nil {
			return false, err
		}
		deliveries, err := countDeliveries(ctx, c, ids, "")
		out.Events, out.Deliveries, out.TooLate = int(events.Stopped), int(deliveries.Stopped), int(deliveries.Sent+deliveries.WithSender)
		// What a worker holds is not counted as stopped, though it is unless the worker is at its last step.
		return more || deliveries.Total >= maxCounted || events.Stopped < events.Total || deliveries.WithSender > 0, err
	})
	return out, err
}
