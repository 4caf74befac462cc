package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/belfry/belfry/cmd/belfry/internal/eventfile"
	"github.com/belfry/belfry/contract"
)

// A batch is well within the contract's limits, which keeps memory low and progress steady.
const (
	batchRows  = contract.MaxBatchRows / 10
	batchBytes = contract.MaxBatchBytes / 16
)

type emitCommand struct {
	File string `arg:"" optional:"" default:"-" help:"The events. They are read from standard input unless set."`
	tenantFlag
}

func (emitCommand) Help() string {
	return `It stops at the first bad event and names its line. All before that line is logged, and nothing after it. Run it again at any time: what is there already counts as a duplicate.

  {"eventType": "task.assigned", "sourceType": "task", "sourceId": "42", "payload": {"occurrence": "1"}}`
}

func (c emitCommand) Run(ctx context.Context, s *session) error {
	o, err := s.operate(ctx, c.tenantFlag, needs{})
	if err != nil {
		return err
	}
	defer o.pool.Close()
	return s.readInput(c.File, func(text io.Reader) error {
		e := &emission{session: s, operator: o, types: make(map[string]bool)}
		err := e.logAll(o.as(ctx, contract.ScopeIngest, ""), text)
		e.warnOfUnknownTypes()
		return cmp.Or(err, s.print(e.tally, e.tally.String())) // the tally also says how far a failed run came
	})
}

type tally struct {
	Logged     int `json:"logged"`
	Duplicates int `json:"duplicates"`
}

func (t tally) String() string {
	return fmt.Sprintf("Logged %s, and skipped %s.", count(t.Logged, "event"), count(t.Duplicates, "duplicate"))
}

// emission is one run of emit.
type emission struct {
	session  *session
	operator *operator
	tally    tally
	types    map[string]bool // of the events so far
}

func (e *emission) logAll(ctx context.Context, text io.Reader) error {
	progress := rate.Sometimes{Interval: time.Second}
	var batch []eventfile.Event
	size := 0
	for event, err := range eventfile.Read(text) {
		if err != nil {
			return cmp.Or(e.log(ctx, batch), err) // an earlier line may be bad too
		}
		batch, size = append(batch, event), size+len(event.Payload)
		if len(batch) < batchRows && size < batchBytes {
			continue
		}
		if err := e.log(ctx, batch); err != nil {
			return err
		}
		batch, size = batch[:0], 0
		progress.Do(func() { e.session.note("Line %d: %s", event.Line, e.tally) })
	}
	return e.log(ctx, batch)
}

// log stores a batch, up to its first bad event.
func (e *emission) log(ctx context.Context, batch []eventfile.Event) error {
	var in contract.LogEventsInput
	for _, event := range batch {
		in.Events = append(in.Events, event.Envelope)
	}
	out, err := e.operator.LogNotificationEvents(ctx, e.operator.pool, in)
	if bad, refusal := refusedEvent(err); refusal != nil {
		return cmp.Or[error](e.log(ctx, batch[:bad]), &eventfile.LineError{Line: batch[bad].Line, Err: refusal})
	}
	for _, result := range out.Results {
		if result.Duplicate {
			e.tally.Duplicates++
		} else {
			e.tally.Logged++
		}
		e.types[result.Event.EventType] = true
	}
	return err
}

// refusedEvent splits a refusal of "events[7].sourceId" into 7 and a refusal of "sourceId".
func refusedEvent(err error) (index int, _ *contract.Error) {
	refusal, ok := errors.AsType[*contract.Error](err)
	if !ok {
		return 0, nil
	}
	item, field, _ := strings.Cut(refusal.Field, ".")
	if n, _ := fmt.Sscanf(item, "events[%d]", &index); n == 0 {
		return 0, nil
	}
	return index, &contract.Error{Code: refusal.Code, Field: field, Message: refusal.Message}
}

// warnOfUnknownTypes is no error, since a type can be added and its events replayed.
func (e *emission) warnOfUnknownTypes() {
	if e.operator.file == nil {
		return
	}
	for _, category := range e.operator.file.Catalog() {
		for _, event := range category.Events {
			delete(e.types, event.Key)
		}
	}
	if len(e.types) > 0 {
		e.session.note("These types are not in the catalog, so their events will fail until they are added: %s",
			strings.Join(slices.Sorted(maps.Keys(e.types)), ", "))
	}
}
