package commands

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/telemetry"
)

func (h *Handlers) logNotificationEvent(ctx context.Context, c caller, in contract.Envelope) (contract.LogResult, error) {
	event, err := input.CheckEnvelope(in)
	if err != nil {
		return contract.LogResult{}, err
	}
	if event.Tag != "" || event.Moved {
		results, err := h.logAll(ctx, c, []input.Envelope{event})
		if err != nil {
			return contract.LogResult{}, err
		}
		return results[0], nil
	}
	insert := db.InsertEventParams{
		TenantID: c.tenant, EventType: event.EventType, SourceType: event.SourceType, SourceID: event.SourceID,
		PayloadHash: event.Hash[:], Payload: string(event.Payload),
		Parents: input.EncodeList(event.Parents), Destinations: input.EncodeList(event.Destinations),
		TraceParent: telemetry.TraceParent(ctx), Urgency: h.wake(),
	}
	if !event.NotBefore.IsZero() {
		insert.NotBefore = new(event.NotBefore)
	}
	if !event.ExpiresAt.IsZero() {
		insert.ExpiresAt = new(event.ExpiresAt)
	}

	row, err := c.InsertEvent(ctx, insert)
	if errors.Is(err, pgx.ErrNoRows) {
		h.Telemetry.Logged(ctx, 0, 1)
		results, err := findDuplicates(ctx, c, []input.Envelope{event})
		if err != nil {
			return contract.LogResult{}, err
		}
		return results[0], nil
	}
	if err != nil {
		return contract.LogResult{}, err
	}
	h.Telemetry.Logged(ctx, 1, 0)
	return created(event, row.ID, row.CreatedAt), nil
}

func created(event input.Envelope, id int64, at time.Time) contract.LogResult {
	return contract.LogResult{Event: contract.Event{
		ID: formatEventID(id), EventType: event.EventType, SourceType: event.SourceType, SourceID: event.SourceID,
		PayloadHash: event.HexHash(), Payload: event.Payload, Destinations: event.Destinations,
		NotBefore: stored(event.NotBefore), ExpiresAt: stored(event.ExpiresAt), CreatedAt: at.UTC(), Status: contract.EventPending,
	}}
}

// stored is a time as PostgreSQL gives it back.
func stored(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

var errNoWinner = errors.New("the insert stored nothing, yet no event has its key")

// findDuplicates returns the stored twin of each event. It is a statement of
// its own, because the insert's snapshot is older than a winner that it waited for.
func findDuplicates(ctx context.Context, c caller, events []input.Envelope) ([]contract.LogResult, error) {
	find := db.FindEventsParams{TenantID: c.tenant}
	for _, e := range events {
		find.EventTypes, find.PayloadHashes = append(find.EventTypes, e.EventType), append(find.PayloadHashes, e.Hash[:])
		find.SourceTypes, find.SourceIDs = append(find.SourceTypes, e.SourceType), append(find.SourceIDs, e.SourceID)
	}
	rows, err := c.FindEvents(ctx, find)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(events))
	for _, row := range rows {
		ids[row.Position-1] = row.ID
	}
	twins, err := loadEvents(ctx, c, ids, false)
	if err != nil {
		return nil, err
	}
	results := make([]contract.LogResult, len(events))
	for i, id := range ids {
		event, ok := twins[id]
		if !ok {
			return nil, errNoWinner
		}
		event.Payload = events[i].Payload // equal hashes, so there is no need to read it
		results[i] = contract.LogResult{Event: event.Event, Duplicate: true}
	}
	return results, nil
}
