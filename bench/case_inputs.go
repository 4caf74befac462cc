package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/belfry/belfry/contract"
)

// input is an awkward thing to ask of a command, at size and at a tenth of it.
type input struct {
	name, command string
	size          int
	// once is for an input that takes too long to repeat.
	once bool
	// calls returns the input of each call, and how many rows they must leave for the query in counts.
	calls  func(size int) (inputs iter.Seq[any], rows int)
	counts string
	types  []string
}

func inputsCase(ctx context.Context, b *bench) error {
	const logOne = "logNotificationEvent"
	inputs := []input{
		{name: "20 events with payloads of 2.7 → 27 KB", command: logOne, size: 27_000, calls: largePayloads(20), counts: countInbox},
		{name: "3 events with payloads of 0.1 → 1 MiB", command: logOne, size: contract.MaxPayloadBytes, calls: largePayloads(3), counts: countInbox},
		{name: "an event with 1,000 → 10,000 hinted recipients", command: logOne, size: contract.MaxRecipients, calls: manyHints, counts: countInbox},
		{name: "a batch of 1,000 → 10,000 events", command: "logNotificationEvents", size: contract.MaxBatchRows, calls: oneBatch, counts: countInbox},
		{
			name:    fmt.Sprintf("an import of %s → %s subscriptions", count(b.size(100_000)), count(b.size(1_000_000))),
			command: "addNotificationSubscriptions", size: b.size(1_000_000), once: true, calls: manySubscriptions, counts: countSubscriptions,
		},
	}
	if b.eventsFile != "" {
		recorded, err := recordedInput(b.eventsFile)
		if err != nil {
			return err
		}
		inputs = append(inputs, recorded)
	}

	db, err := newDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	for _, in := range inputs {
		if err := in.measure(ctx, b, db); err != nil {
			return err
		}
	}
	return nil
}

func (in input) measure(ctx context.Context, b *bench, db *database) error {
	s, err := db.open(ctx, belfryVariant, setup{moreTypes: in.types})
	if err != nil {
		return err
	}
	defer s.close()
	server := serve(s)
	defer server.Close()

	repeated := b
	if in.once {
		repeated = b.withRuns(1)
	}
	var calls, dispatches [2]byVariant
	for i, size := range []int{in.size / growth, in.size} {
		measured, err := repeated.interleave(in.name+", size "+count(size), transports, func(transport string) (figures, error) {
			return in.run(as(ctx, "", ""), caller{s, server, transport}, size)
		})
		if err != nil {
			return err
		}
		calls[i], dispatches[i] = measured.medians("calls"), measured.medians("dispatch")
	}
	var changes []change
	for _, transport := range transports {
		changes = append(changes, change{transport, calls[0][transport], calls[1][transport]})
	}
	if before, dispatched := dispatches[0][throughGo]; dispatched {
		changes = append(changes, change{"dispatch", before, dispatches[1][throughGo]})
	}
	b.reportChange(in.name, changes, inProportion, goal{})
	return nil
}

// run makes the calls on empty tables, and dispatches what they logged.
func (in input) run(ctx context.Context, c caller, size int) (figures, error) {
	db := c.site.db
	if err := cmp.Or(db.reset(ctx), db.exec(ctx, truncateSubscriptions)); err != nil {
		return nil, err
	}
	measured := make(figures)
	inputs, want := in.calls(size)
	for one := range inputs {
		took, err := c.call(ctx, in.command, one)
		if err != nil {
			return nil, err
		}
		measured["calls"] += took
	}
	idle, err := c.site.idle(ctx, db)
	if err == nil && !idle {
		measured["dispatch"], err = c.site.drain(ctx, 0)
	}
	got, countErr := value[int](ctx, db, in.counts)
	return measured, cmp.Or(err, countErr, expect("rows", got, want))
}

// hinted returns an event for so many users.
func hinted(source, users int) event {
	e := newEvent(inboxEvent, source)
	for i := range users {
		e.Payload.Recipients = append(e.Payload.Recipients, contract.Recipient{UserID: userID(i * scatter % users), Reason: "mentioned"})
	}
	return e
}

// largePayloads fills so many events with small objects, which cost more to sort and parse than one long text.
func largePayloads(events int) func(int) (iter.Seq[any], int) {
	return func(size int) (iter.Seq[any], int) {
		const bytesEach = len(`"0123456789abcdef":{"state":"open","id":1000000000},`)
		var inputs []any
		for source := range events {
			e, files := hinted(source, 1), make(map[string]any)
			e.Payload.Data["files"] = files
			for range (size - len(e.payload())) / bytesEach {
				files[fmt.Sprintf("%016x", rand.Uint64())] = json.RawMessage(fmt.Sprintf(`{"state":"open","id":%d}`, 1e9+rand.Int64N(1e9)))
			}
			inputs = append(inputs, e.envelope())
		}
		return slices.Values(inputs), events
	}
}

func manyHints(size int) (iter.Seq[any], int) {
	return slices.Values([]any{hinted(0, size).envelope()}), size
}

func oneBatch(size int) (iter.Seq[any], int) {
	var batch contract.LogEventsInput
	for source := range size {
		batch.Events = append(batch.Events, hinted(source, 1).envelope())
	}
	return slices.Values([]any{batch}), size
}

func manySubscriptions(size int) (iter.Seq[any], int) {
	a := audience{sources: size / 10, each: 10, users: size / 10}
	return func(yield func(any) bool) {
		var batch contract.AddSubscriptionsInput
		for n := range size {
			source := n / a.each
			batch.Subscriptions = append(batch.Subscriptions, contract.SubscriptionKey{
				UserID: userID(a.follower(source, n%a.each)), SourceType: sourceType, SourceID: strconv.Itoa(source),
			})
			if len(batch.Subscriptions) == contract.MaxBatchRows || n == size-1 {
				if !yield(batch) {
					return
				}
				batch.Subscriptions = nil
			}
		}
	}, size
}

// recordedInput logs a file's envelopes once, and ten times over on other sources.
func recordedInput(path string) (input, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return input{}, err
	}
	var recorded []contract.Envelope
	types := make(map[string]bool)
	for lines := json.NewDecoder(bytes.NewReader(text)); ; {
		var e contract.Envelope
		if err := lines.Decode(&e); err == io.EOF {
			break
		} else if err != nil {
			return input{}, fmt.Errorf("%s, envelope %d: %w", path, len(recorded)+1, err)
		}
		e.NotBefore = time.Time{}
		recorded, types[e.EventType] = append(recorded, e), true
	}
	delete(types, inboxEvent)
	return input{
		name:    fmt.Sprintf("%s → %s recorded events", count(len(recorded)), count(growth*len(recorded))),
		command: "logNotificationEvent", size: growth, types: slices.Collect(maps.Keys(types)), counts: countUndispatched,
		calls: func(copies int) (iter.Seq[any], int) {
			var inputs []any
			for i := range copies {
				for _, e := range recorded {
					e.SourceID += "/" + strconv.Itoa(i)
					inputs = append(inputs, e)
				}
			}
			return slices.Values(inputs), 0
		},
	}, nil
}
