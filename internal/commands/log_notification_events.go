package commands

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
)

func (h *Handlers) logNotificationEvents(ctx context.Context, c caller, in contract.LogEventsInput) (out contract.LogEventsResult, err error) {
	events, err := checkAll(in.Events)
	if err != nil || len(events) == 0 {
		return out, err
	}
	out.Results, err = h.logAll(ctx, c, events)
	return out, err
}

// logAll stores events that have been checked: all or none.
func (h *Handlers) logAll(ctx context.Context, c caller, events []input.Envelope) ([]contract.LogResult, error) {
	row, err := h.insertAll(ctx, c, events)
	if err != nil {
		return nil, err
	}

	results := make([]contract.LogResult, len(events))
	slices.Sort(row.Inserted)
	var places []int
	var repeats []input.Envelope
	for i, id := range row.IDs {
		if _, inserted := slices.BinarySearch(row.Inserted, id); inserted {
			results[i] = created(events[i], id, row.CreatedAt)
		} else {
			places, repeats = append(places, i), append(repeats, events[i])
		}
	}
	h.Telemetry.Logged(ctx, len(row.Inserted), len(repeats))
	if len(repeats) == 0 {
		return results, nil
	}
	duplicates, err := findDuplicates(ctx, c, repeats)
	for i, result := range duplicates {
		results[places[i]] = result
	}
	return results, err
}

// checkAll spreads a large batch over the processors, and reports its first bad event.
func checkAll(in []contract.Envelope) ([]input.Envelope, error) {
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
	checked, errs := make([]input.Envelope, len(in)), make([]error, workers)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := w * len(in) / workers; i < (w+1)*len(in)/workers && errs[w] == nil; i++ {
				var err error
				if checked[i], err = input.CheckEnvelope(in[i]); err != nil {
					errs[w] = input.Item("events", i, err)
				}
			}
		})
	}
	group.Wait()
	return checked, cmp.Or(errs...)
}
