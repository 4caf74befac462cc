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

var eventStatuses = []contract.EventStatus{"", contract.EventPending, contract.EventDispatched, contract.EventFailed, contract.EventCancelled}

func (h *Handlers) listNotificationEvents(ctx context.Context, c caller, in contract.ListEventsInput) (out contract.EventList, err error) {
	page, err := openPage(c, "events", in.Page, int64(math.MaxInt64))
	if err := cmp.Or(
		input.Optional("eventType", in.EventType), input.Optional("userId", in.UserID),
		input.Optional("sourceType", in.SourceType), input.Optional("sourceId", in.SourceID), err,
	); err != nil {
		return out, err
	}
	if !slices.Contains(eventStatuses, in.Status) {
		return out, contract.Errorf(contract.CodeInvalidField, "status", "must be PENDING, DISPATCHED, FAILED or CANCELLED")
	}
	ids, err := searchEvents(ctx, c, in, page.after, page.maxRows())
	if err != nil {
		return out, err
	}
	ids, out.NextCursor = cutPage(page, ids, func(id int64) int64 { return id })
	events, err := h.showEvents(ctx, c, ids, false)
	for _, id := range ids {
		if event, ok := events[id]; ok {
			out.Items = append(out.Items, event)
		}
	}
	return out, err
}

// searchEvents returns the newest ids before an id. It starts from the filter that is likely to match least.
func searchEvents(ctx context.Context, c caller, in contract.ListEventsInput, beforeID int64, maxRows int32) ([]int64, error) {
	start := "all"
	switch {
	case in.SourceType != "" && in.SourceID != "":
		start = "source"
	case in.FailedDeliveries:
		start = "failed"
	case in.Status != "" && in.Status != contract.EventDispatched:
		start = "status"
	case in.UserID != "":
		start = "user"
	}
	return c.SearchEvents(ctx, db.SearchEventsParams{
		TenantID: c.tenant, Start: start, BeforeID: beforeID, MaxRows: maxRows, Status: string(in.Status), EventType: in.EventType,
		SourceType: in.SourceType, SourceID: in.SourceID, UserID: in.UserID, FailedDeliveries: in.FailedDeliveries,
	})
}
