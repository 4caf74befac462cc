package load

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
)

// Erased is an event as it will be once the erasures that wait for their clean-up have had it.
type Erased struct {
	erasure.Event
	// forGuests leaves in the erased people who are its guests, since their messages still go.
	forGuests erasure.Event
	tenant    string
	erasures  []*erasure.Person // those that may have changed it
}

// AfterErasures returns the events by id. That is how an erasure holds from its commit.
// It passes over an event that cannot be decoded, which fails where it is used.
func (e *Events) AfterErasures(ctx context.Context, q *db.Queries) (map[int64]Erased, error) {
	byTenant := make(map[string][]int64)
	for i, id := range e.ids {
		byTenant[e.tenants[i]] = append(byTenant[e.tenants[i]], id)
	}
	events := make(map[int64]Erased, len(e.ids))
	for tenant, ids := range byTenant {
		// The erasures are read first. One that ends before the events are read has rewritten them.
		pending, err := pendingErasures(ctx, q, tenant)
		if err != nil {
			return nil, err
		}
		rows, err := q.GetEventsToErase(ctx, db.GetEventsToEraseParams{TenantID: tenant, IDs: ids})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			event := Erased{tenant: tenant, erasures: pending.InRow(row)}
			if event.read(row) == nil {
				events[row.ID] = event
			}
		}
	}
	return events, nil
}

func pendingErasures(ctx context.Context, q *db.Queries, tenant string) (*erasure.Index, error) {
	rows, err := q.ListErasures(ctx, tenant)
	people := make([]*erasure.Person, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		people[i], err = erasure.DecodePerson(rows[i].ID, rows[i].UserID, rows[i].Details)
	}
	if err != nil {
		return nil, err
	}
	return erasure.NewIndex(people...), nil
}

func (e *Erased) read(row db.GetEventsToEraseRow) error {
	stored, err := erasure.DecodeEvent(row)
	if err != nil {
		return err
	}
	e.Event, _, err = erasure.Erase(stored, e.erasures...)
	if e.forGuests = e.Event; err == nil && len(e.DroppedGuests) > 0 {
		_, rest := erasure.SplitByGuests(e.erasures, e.DroppedGuests)
		e.forGuests, _, err = erasure.Erase(stored, rest...)
	}
	return err
}

func (e Erased) applyTo(event *content.Event) {
	apply := func(from erasure.Event, to *content.Event) {
		to.Sources, to.Texts, to.Actor = append([]contract.Source{from.Source}, from.CurrentParents...), from.Texts, from.StoredActor()
	}
	if len(e.DroppedGuests) > 0 {
		event.ForErasedGuests = new(*event)
		apply(e.forGuests, event.ForErasedGuests)
	}
	apply(e.Event, event)
	event.ErasedAddresses, event.ErasedGuests = e.DroppedAddresses, e.DroppedGuests
}

// ToDispatch is [Events.AfterErasures] for a dispatcher. The rows that it writes will not name the
// erased, so no index would lead their clean-up to these events: this lists them for it.
func (e *Events) ToDispatch(ctx context.Context, q *db.Queries) (map[int64]erasure.Event, error) {
	erased, err := e.AfterErasures(ctx, q)
	if err != nil {
		return nil, err
	}
	events, lists := make(map[int64]erasure.Event, len(erased)), make(map[string]db.AddEventsToEraseParams)
	for id, event := range erased {
		events[id] = event.forGuests
		for _, p := range event.erasures {
			list := lists[event.tenant]
			list.TenantID, list.EventIDs, list.DecisionIDs = event.tenant, append(list.EventIDs, id), append(list.DecisionIDs, p.Number)
			lists[event.tenant] = list
		}
	}
	for _, list := range lists {
		if err := q.AddEventsToErase(ctx, list); err != nil {
			return nil, err
		}
	}
	return events, nil
}
