package commands

import (
	"context"
	"encoding/hex"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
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
			PayloadHash: hex.EncodeToString(row.PayloadHash), NotBefore: utc(row.NotBefore), CreatedAt: row.CreatedAt.UTC(),
			Status: contract.EventStatus(row.Status), ErrorCode: contract.Code(row.ErrorCode), ErrorMessage: row.ErrorMessage,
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
	return events, nil
}

// eventContent is a dispatched event in the reader's language.
type eventContent struct {
	db.GetContentsRow
	text content.Text
}

// loadContents returns those of ids that have been dispatched.
func loadContents(ctx context.Context, c caller, ids []int64, locale content.Locale) (map[int64]eventContent, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := c.GetContents(ctx, db.GetContentsParams{TenantIDs: slices.Repeat([]string{c.tenant}, len(ids)), EventIDs: ids})
	if err != nil {
		return nil, err
	}
	contents := make(map[int64]eventContent, len(rows))
	for _, row := range rows {
		texts, err := content.DecodeTexts(row.Texts)
		if err != nil {
			return nil, err
		}
		contents[row.EventID] = eventContent{row, content.Pick(texts, locale)}
	}
	return contents, nil
}
