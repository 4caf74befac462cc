package commands

import (
	"context"
	"encoding/hex"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
)

// loadEvents returns those of ids that exist in the caller's tenant.
func loadEvents(ctx context.Context, c caller, ids []int64, withPayload bool) (map[int64]contract.Event, error) {
	rows, err := c.GetEvents(ctx, db.GetEventsParams{TenantID: c.tenant, IDs: ids, WithPayload: withPayload})
	if err != nil {
		return nil, err
	}
	events := make(map[int64]contract.Event, len(rows))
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
		events[row.ID] = event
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
