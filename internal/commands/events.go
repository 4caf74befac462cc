package commands

import (
	"context"
	"encoding/hex"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
)

// showEvents is [loadEvents] for a caller who did not log them. A hash is withheld too, since a short code can be guessed from it.
func (h *Handlers) showEvents(ctx context.Context, c caller, ids []int64, withPayload bool) (map[int64]contract.Event, error) {
	stored, err := loadEvents(ctx, c, ids, withPayload)
	events := make(map[int64]contract.Event, len(stored))
	for id, e := range stored {
		if e.sensitive || h.isSensitive(e.EventType) || h.Catalog.Type(e.EventType) == nil && e.undecided {
			e.Payload, e.PayloadHash, e.Withheld = nil, "", true
		}
		events[id] = e.Event
	}
	return events, err
}

// isSensitive also covers the events that were dispatched before their type became so.
func (h *Handlers) isSensitive(eventType string) bool {
	kind := h.Catalog.Type(eventType)
	return kind != nil && kind.Sensitive
}

// storedEvent is an event with what dispatch has recorded of it.
type storedEvent struct {
	contract.Event
	sensitive bool
	// undecided says that it may yet prove to be sensitive. None of release 1's events can.
	undecided bool
}

// loadEvents returns those of ids that exist in the caller's tenant.
func loadEvents(ctx context.Context, c caller, ids []int64, withPayload bool) (map[int64]storedEvent, error) {
	rows, err := c.GetEvents(ctx, db.GetEventsParams{TenantID: c.tenant, IDs: ids, WithPayload: withPayload})
	if err != nil {
		return nil, err
	}
	events := make(map[int64]storedEvent, len(rows))
	for _, row := range rows {
		event := contract.Event{
			ID: formatEventID(row.ID), EventType: row.EventType, SourceType: row.SourceType, SourceID: row.SourceID,
			PayloadHash: hex.EncodeToString(row.PayloadHash), NotBefore: utc(row.NotBefore), ExpiresAt: utc(row.ExpiresAt),
			CreatedAt: row.CreatedAt.UTC(),
			Status:    contract.EventStatus(row.Status), ErrorCode: contract.Code(row.ErrorCode), ErrorMessage: row.ErrorMessage,
			Attempts: int(row.Attempts),
		}
		if withPayload {
			event.Payload = []byte(row.Payload)
		}
		if event.Destinations, err = input.DecodeList[contract.Destination](row.Destinations); err != nil {
			return nil, err
		}
		events[row.ID] = storedEvent{event, row.Sensitive, !row.HasContent && row.Version > 1}
	}
	if len(rows) == 0 || !rows[0].HasErasures {
		return events, nil
	}
	erased, err := load.EventsOf(c.tenant, ids...).AfterErasures(ctx, c.Queries)
	for id, event := range events {
		if after, ok := erased[id]; ok {
			if event.SourceID, event.Destinations = after.Source.ID, after.Destinations; event.ErrorMessage != "" {
				event.ErrorMessage = after.Error
			}
			if withPayload {
				event.Payload = after.Payload
			}
			events[id] = event
		}
	}
	return events, err
}
