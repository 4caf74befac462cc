package commands

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/telemetry"
)

func (h *Handlers) logNotificationEvents(ctx context.Context, c caller, in contract.LogEventsInput) (out contract.LogEventsResult, err error) {
	events, err := sealAll(in.Events)
	if err != nil || len(events) == 0 {
		return out, err
	}
	insert := db.InsertEventsParams{TenantID: c.tenant, TraceParent: telemetry.TraceParent(ctx), Urgency: h.wake()}
	for _, e := range events {
		insert.EventTypes = append(insert.EventTypes, e.EventType)
		insert.SourceTypes = append(insert.SourceTypes, e.SourceType)
		insert.SourceIDs = append(insert.SourceIDs, e.SourceID)
		insert.PayloadHashes = append(insert.PayloadHashes, e.Hash[:])
		insert.Payloads = append(insert.Payloads, string(e.Payload))
		insert.Parents = append(insert.Parents, input.EncodeList(e.Parents))
		insert.Destinations = append(insert.Destinations, input.EncodeList(e.Destinations))
		insert.NotBefores = append(insert.NotBefores, e.NotBefore.UTC())
	}
	row, err := c.InsertEvents(ctx, insert)
	if err != nil {
		return out, err
	}

	out.Results = make([]contract.LogResult, len(events))
	slices.Sort(row.Inserted)
	var places []int
	var repeats []input.Envelope
	for i, id := range row.IDs {
		if _, inserted := slices.BinarySearch(row.Inserted, id); inserted {
			out.Results[i] = created(events[i], id, row.CreatedAt)
		} else {
			places, repeats = append(places, i), append(repeats, events[i])
		}
	}
	h.Telemetry.Logged(ctx, len(row.Inserted), len(repeats))
	if len(repeats) == 0 {
		return out, nil
	}
	duplicates, err := findDuplicates(ctx, c, repeats)
	for i, result := range duplicates {
		out.Results[places[i]] = result
	}
	return out, err
}

// sealAll spreads a large batch over the processors, and reports its first bad event.
func sealAll(in []contract.Envelope) ([]input.Envelope, error) {
	if err := input.Count("events", len(in), contract.MaxBatchRows); err != nil {
		return nil, err
	}
	size := 0
	for _, e := range in {
		size += len(e.Payload)
	}
	if size > contract.MaxBatchBytes {
		return nil, contract.Errorf(contract.CodeLimitExceeded, "events", "has %d bytes of payloads; the limit is %d", size, contract.MaxBatchBytes)
	}

	const leastPerWorker = 64
	workers := min(runtime.GOMAXPROCS(0), len(in)/leastPerWorker+1)
	sealed, errs := make([]input.Envelope, len(in)), make([]error, workers)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := w * len(in) / workers; i < (w+1)*len(in)/workers && errs[w] == nil; i++ {
				var err error
				if sealed[i], err = input.CheckEnvelope(in[i]); err != nil {
					errs[w] = input.Item("events", i, err)
				}
			}
		})
	}
	group.Wait()
	return sealed, cmp.Or(errs...)
}
