package commands

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/telemetry"
)

// statementBytes bounds the payloads of one statement, of which the driver and the server each hold several copies.
const statementBytes = 4 << 20

// insertAll inserts events in one statement if they fit. Otherwise it uses several, in one transaction,
// and to the same effect: ids follow the input, all events have one time, and rows go in in key order.
func (h *Handlers) insertAll(ctx context.Context, c caller, events []input.Envelope) (all db.InsertEventsRow, err error) {
	if fitting(events) == len(events) {
		return c.InsertEvents(ctx, h.insertOf(ctx, c, events))
	}
	err = allOrNone(ctx, c, func(q *db.Queries) error {
		reserved, err := q.ReserveEvents(ctx, int32(len(events)))
		if err != nil {
			return err
		}
		all.IDs, all.CreatedAt = reserved.IDs, reserved.CreatedAt
		for sorted, ids := inKeyOrder(events, reserved.IDs); len(sorted) > 0; {
			n := fitting(sorted)
			insert := h.insertOf(ctx, c, sorted[:n])
			insert.ReservedIDs, insert.ReservedAt = ids[:n], &reserved.CreatedAt
			row, err := q.InsertEvents(ctx, insert)
			if err != nil {
				return err
			}
			all.Inserted, sorted, ids = append(all.Inserted, row.Inserted...), sorted[n:], ids[n:]
		}
		return nil
	})
	return all, err
}

// fitting returns how many of the first events go into one statement. No payload is too large by itself.
func fitting(events []input.Envelope) int {
	size := 0
	for i, e := range events {
		if size += len(e.Payload); size > statementBytes {
			return i
		}
	}
	return len(events)
}

// inKeyOrder sorts copies of events and their ids as InsertEvents does, so that two batches cannot deadlock.
func inKeyOrder(events []input.Envelope, ids []int64) (sorted []input.Envelope, sortedIDs []int64) {
	order := make([]int, len(events))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := &events[i], &events[j]
		return cmp.Or(strings.Compare(a.SourceID, b.SourceID), strings.Compare(a.SourceType, b.SourceType),
			strings.Compare(a.EventType, b.EventType), bytes.Compare(a.Hash[:], b.Hash[:]))
	})
	for _, i := range order {
		sorted, sortedIDs = append(sorted, events[i]), append(sortedIDs, ids[i])
	}
	return sorted, sortedIDs
}

func (h *Handlers) insertOf(ctx context.Context, c caller, events []input.Envelope) db.InsertEventsParams {
	insert := db.InsertEventsParams{TenantID: c.tenant, TraceParent: telemetry.TraceParent(ctx), Urgency: h.wake()}
	for _, e := range events {
		insert.EventTypes = append(insert.EventTypes, e.EventType)
		insert.SourceTypes = append(insert.SourceTypes, e.SourceType)
		insert.SourceIDs = append(insert.SourceIDs, e.SourceID)
		insert.PayloadHashes = append(insert.PayloadHashes, e.Hash[:])
		insert.Payloads = append(insert.Payloads, string(e.Payload))
		insert.Parents = append(insert.Parents, input.EncodeList(e.Parents))
		insert.Destinations = append(insert.Destinations, input.EncodeList(e.Destinations))
		insert.NotBefores, insert.ExpiresAts = append(insert.NotBefores, e.NotBefore.UTC()), append(insert.ExpiresAts, e.ExpiresAt.UTC())
		insert.Tags, insert.Moved = append(insert.Tags, e.Tag), append(insert.Moved, e.Moved)
	}
	return insert
}
