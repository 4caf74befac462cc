package commands

import (
	"cmp"
	"context"
	"math"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

// search gives the newest ids before an id that pass one filter. If among is
// not nil, it looks at those alone.
type search func(before int64, among []int64, limit int32) ([]int64, error)

// candidatesPerRound is how many ids the first search offers the others at a time.
const candidatesPerRound = 5000

func (*Handlers) listNotificationEvents(ctx context.Context, c caller, in contract.ListEventsInput) (out contract.EventList, err error) {
	page, pageErr := openPage(c, "events", in.Page, int64(math.MaxInt64))
	searches, err := searchesFor(ctx, c, in)
	if err := cmp.Or(err, pageErr); err != nil {
		return out, err
	}

	limit := page.maxRows()
	if len(searches) > 1 {
		limit = candidatesPerRound
	}
	var found []int64
	for before := page.after; len(found) <= page.limit; {
		candidates, err := searches[0](before, nil, limit)
		ids := candidates
		for _, narrow := range searches[1:] {
			if err == nil && len(ids) > 0 {
				ids, err = narrow(before, ids, limit)
			}
		}
		if err != nil {
			return out, err
		}
		if found = append(found, ids...); len(candidates) < int(limit) {
			break
		}
		before = candidates[len(candidates)-1]
	}

	found, out.NextCursor = cutPage(page, found, func(id int64) int64 { return id })
	events, err := loadEvents(ctx, c, found, false)
	for _, id := range found {
		if event, ok := events[id]; ok {
			out.Items = append(out.Items, event)
		}
	}
	return out, err
}

// searchesFor returns at least one search, with the one likely to find least first.
func searchesFor(ctx context.Context, c caller, in contract.ListEventsInput) (searches []search, _ error) {
	if err := cmp.Or(
		input.Optional("eventType", in.EventType), input.Optional("userId", in.UserID),
		input.Optional("sourceType", in.SourceType), input.Optional("sourceId", in.SourceID),
	); err != nil {
		return nil, err
	}
	if in.FailedDeliveries {
		searches = append(searches, func(before int64, among []int64, limit int32) ([]int64, error) {
			return c.SearchEventsByFailedDelivery(ctx, db.SearchEventsByFailedDeliveryParams{TenantID: c.tenant, BeforeID: before, Among: among, MaxRows: limit})
		})
	}
	switch in.Status {
	case "", contract.EventDispatched:
	case contract.EventPending, contract.EventFailed, contract.EventCancelled:
		searches = append(searches, func(before int64, among []int64, limit int32) ([]int64, error) {
			return c.SearchEventsByStatus(ctx, db.SearchEventsByStatusParams{TenantID: c.tenant, Status: string(in.Status), BeforeID: before, Among: among, MaxRows: limit})
		})
	default:
		return nil, contract.Errorf(contract.CodeInvalidField, "status", "must be PENDING, DISPATCHED, FAILED or CANCELLED")
	}
	if in.UserID != "" {
		searches = append(searches, func(before int64, among []int64, limit int32) ([]int64, error) {
			return c.SearchEventsByUser(ctx, db.SearchEventsByUserParams{TenantID: c.tenant, UserID: in.UserID, BeforeID: before, Among: among, MaxRows: limit})
		})
	}
	dispatched := in.Status == contract.EventDispatched
	if len(searches) == 0 || dispatched || cmp.Or(in.EventType, in.SourceType, in.SourceID) != "" {
		searches = append(searches, func(before int64, among []int64, limit int32) ([]int64, error) {
			return c.SearchEvents(ctx, db.SearchEventsParams{
				TenantID: c.tenant, EventType: in.EventType, SourceType: in.SourceType, SourceID: in.SourceID, Dispatched: dispatched,
				BeforeID: before, Among: among, MaxRows: limit,
			})
		})
	}
	if last := len(searches) - 1; in.SourceType != "" && in.SourceID != "" {
		searches[0], searches[last] = searches[last], searches[0]
	}
	return searches, nil
}
