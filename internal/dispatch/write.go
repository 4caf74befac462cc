package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// writeBatch stores what became of events whose questions have been answered.
func (r *run) writeBatch(ctx context.Context, b *batch, events []*event) {
	var ready []*event
	for _, e := range events {
		if err := e.access.Err(); errors.Is(err, hostcall.ErrNotAsked) {
			e.postpone(queue.LaneRetry, e.Now)
		} else if err != nil {
			e.retry(contract.CodeAccessFailed, fmt.Errorf("Access: %w", err)) //nolint:staticcheck // the name of the callback
		} else if e.released == nil {
			ready = append(ready, e)
		}
	}
	if len(ready) > 0 {
		slices.SortFunc(ready, func(a, b *event) int { return cmp.Compare(a.ID, b.ID) }) // as the keys are
		r.write(ctx, b, ready)
	}
	r.release(ctx, b, events)
}

// write stores the rows of events, and sets released on those that it cannot store. If the
// database refuses the data of one, it halves the batch until that one is found, and fails it alone.
func (r *run) write(ctx context.Context, b *batch, events []*event) {
	written, err := r.writeRows(ctx, b, events)
	// These classes are bad data, a broken constraint and an exceeded limit.
	switch refused, half := queue.HasSQLState(err, "22", "23", "54"), len(events)/2; {
	case refused && half > 0:
		r.write(ctx, b, events[:half])
		r.write(ctx, b, events[half:])
	case refused:
		events[0].fail(contract.CodeInternal, err)
	case err != nil:
		r.failed(ctx, err)
		for _, e := range events {
			e.retry(contract.CodeInternal, err)
		}
	default:
		slices.Sort(written)
		for _, e := range events {
			if _, ok := slices.BinarySearch(written, e.ID); !ok {
				e.postpone(queue.LaneRetry, e.Now) // a caller is stopping it, and the next claim will know
			} else if e.next.step != finished {
				r.later.ready.Ring()
			} else {
				r.report(ctx, b, e, contract.EventDispatched, "")
			}
		}
	}
}

func (r *run) writeRows(ctx context.Context, b *batch, events []*event) (written []int64, err error) {
	// These are read last, so that a change during Access is not missed.
	var settings load.Settings
	for _, e := range events {
		settings.Add(e.TenantID, e.eligible...)
	}
	q := queue.Durable(r.Pool)
	if err := settings.Load(ctx, q); err != nil {
		return nil, err
	}
	rows := r.rowsFor(b, events, &settings)
	if len(rows.further.UserIDs) > 0 {
		if err := q.ApplyFurtherReasons(ctx, rows.further); err != nil {
			return nil, err
		}
	}
	if written, err = q.WriteEvents(ctx, rows.WriteEventsParams); len(rows.DeliveryEvents) > 0 {
		r.Wakeups.Messages.Ring()
	}
	return written, err
}

// retryAll gives up events that could not be read. Their traces then say why.
func (r *run) retryAll(ctx context.Context, b *batch, events []*event, err error) {
	r.failed(ctx, err)
	for _, e := range events {
		e.retry(contract.CodeInternal, err)
	}
	r.release(ctx, b, events)
}

// release gives up the leases of the events that were not written. If it cannot, they come round when their leases end.
func (r *run) release(ctx context.Context, b *batch, events []*event) {
	p := db.ReleaseEventsParams{Lease: b.lease}
	for _, e := range events {
		to := e.released
		if to == nil {
			continue
		}
		var message string
		if to.err != nil {
			message = content.Clip(to.err.Error(), queue.MaxErrorBytes)
			r.report(ctx, b, e, to.status, to.code)
		}
		p.TenantIDs, p.EventIDs = append(p.TenantIDs, e.TenantID), append(p.EventIDs, e.ID)
		p.Statuses, p.Lanes, p.ReadyAts = append(p.Statuses, string(to.status)), append(p.Lanes, to.lane), append(p.ReadyAts, to.readyAt)
		p.Attempts, p.ErrorCodes, p.ErrorMessages = append(p.Attempts, to.attempts), append(p.ErrorCodes, string(to.code)), append(p.ErrorMessages, message)
	}
	if len(p.EventIDs) == 0 {
		return
	}
	if slices.Contains(p.Lanes, queue.LaneChunk) {
		defer r.later.ready.Ring()
	}
	if err := queue.Quick(r.Pool).ReleaseEvents(ctx, p); err != nil {
		r.failed(ctx, err)
	}
}

// report tells telemetry of an attempt that dispatched an event or failed to.
func (r *run) report(ctx context.Context, b *batch, e *event, status contract.EventStatus, code contract.Code) {
	r.Telemetry.Dispatched(ctx, status, code, e.Now.Sub(e.HappenedAt)+time.Since(b.claimed))
	if e.TraceParent != "" {
		_, span := r.Telemetry.Resume(ctx, e.TraceParent, "belfry dispatch", trace.WithTimestamp(b.claimed), trace.WithSpanKind(trace.SpanKindConsumer))
		telemetry.End(span, code)
	}
	if code != "" {
		r.Telemetry.Log.WarnContext(ctx, "an event was not dispatched", "tenant", e.TenantID, "event", e.ID, "type", e.EventType, "status", status, "code", code)
	}
}
