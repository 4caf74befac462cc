package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/input"
)

var (
	eventStatuses    = []contract.EventStatus{"", contract.EventPending, contract.EventDispatched, contract.EventFailed, contract.EventCancelled}
	deliveryStatuses = []contract.DeliveryStatus{"", contract.DeliveryPending, contract.DeliverySent, contract.DeliveryFailed}
)

func (h *Handlers) listNotificationEvents(ctx context.Context, c caller, in contract.ListEventsInput) (out contract.EventList, err error) {
	page, err := openPage(c, "events\x00"+in.UserID, in.Page, searchStart)
	if in.FailedDeliveries {
		in.DeliveryStatus = cmp.Or(in.DeliveryStatus, contract.DeliveryFailed)
	}
	if err := cmp.Or(checkSearch(in), err); err != nil {
		return out, err
	}
	ids, next, err := search{c, in}.page(ctx, page.after, page.limit)
	if err != nil {
		return out, err
	}
	if next != nil {
		out.NextCursor = cursor.Encode(page.owner, next)
	}
	events, err := h.showEvents(ctx, c, ids, false)
	if err != nil {
		return out, err
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return events[id].ID == "" }) // purged meanwhile
	for _, id := range ids {
		out.Items = append(out.Items, events[id])
	}
	if len(ids) > 0 && (in.Summarize || in.ExplainFor != "") {
		out.Summaries, err = h.summarize(ctx, c.as(in.ExplainFor), ids, events)
	}
	return out, err
}

func checkSearch(in contract.ListEventsInput) error {
	switch {
	case !slices.Contains(eventStatuses, in.Status):
		return contract.Errorf(contract.CodeInvalidField, "status", "must be PENDING, DISPATCHED, FAILED or CANCELLED")
	case !slices.Contains(deliveryStatuses, in.DeliveryStatus):
		return contract.Errorf(contract.CodeInvalidField, "deliveryStatus", "must be PENDING, SENT or FAILED")
	case in.FailedDeliveries && in.DeliveryStatus != contract.DeliveryFailed:
		return contract.Errorf(contract.CodeInvalidField, "deliveryStatus", "contradicts failedDeliveries")
	case in.Channel != "" && in.DeliveryStatus == "":
		return contract.Errorf(contract.CodeMissingRequiredField, "deliveryStatus", "is needed with channel")
	}
	return cmp.Or(
		input.Optional("eventType", in.EventType), input.Optional("userId", in.UserID), input.Optional("explainFor", in.ExplainFor),
		input.Optional("sourceType", in.SourceType), input.Optional("sourceId", in.SourceID), input.Optional("channel", in.Channel),
	)
}
