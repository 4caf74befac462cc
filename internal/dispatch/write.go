package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/trace"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// A row may be locked for a moment by a claim that lost the race for it, so an
// event that could not be fenced is tried again, after waits that double.
const firstRefence, lastRefence = 2 * time.Millisecond, 512 * time.Millisecond

// settle writes events whose questions have been answered. Those that it cannot
// write come round again when their lease ends.
func (r *run) settle(ctx context.Context, b *batch, events []*event) {
	for _, e := range events {
		if err := e.access.Err(); errors.Is(err, hostcall.ErrNotAsked) {
			e.setback = &setback{status: contract.EventPending}
		} else if err != nil {
			e.retry(contract.CodeAccessFailed, fmt.Errorf("Access: %w", err)) //nolint:staticcheck // the name of the callback
		}
	}
	try := func() (again bool) {
		if err := r.write(ctx, b, events); err != nil {
			r.logError(ctx, err)
			return false
		}
		events = slices.DeleteFunc(events, func(e *event) bool { return e.written })
		return len(events) > 0
	}
	if try() {
		r.stragglers.Go(func() {
			for wait := firstRefence; wait <= lastRefence && queue.Sleep(ctx, wait) && try(); {
				wait *= 2
			}
		})
	}
}

// write stores what became of events. If the database refuses the data of one,
// it halves the batch until that one is found, and fails it alone.
func (r *run) write(ctx context.Context, b *batch, events []*event) error {
	err := r.commit(ctx, b, events)
	switch half := len(events) / 2; {
	case !refusesData(err):
		return err
	case half > 0:
		return errors.Join(r.write(ctx, b, events[:half]), r.write(ctx, b, events[half:]))
	default:
		events[0].fail(contract.CodeInternal, err)
		return r.commit(ctx, b, events)
	}
}

// refusesData knows the SQLSTATE classes for bad data, a broken constraint and an exceeded limit.
func refusesData(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains([]string{"22", "23", "54"}, pgErr.Code[:2])
}

// commit writes the events that are still under the batch's lease. That fence,
// in the transaction that fills the inboxes, is why nothing arrives twice.
func (r *run) commit(ctx context.Context, b *batch, events []*event) error {
	fence := db.FenceEventsParams{Lease: b.lease}
	byID := make(map[int64]*event, len(events))
	for _, e := range events {
		byID[e.ID] = e
		fence.TenantIDs, fence.EventIDs = append(fence.TenantIDs, e.TenantID), append(fence.EventIDs, e.ID)
		fence.Finished = append(fence.Finished, e.finished())
	}
	var out *rows
	err := queue.Tx(ctx, r.Pool, func(ctx context.Context, q *db.Queries) error {
		held, err := q.FenceEvents(ctx, fence)
		if err != nil {
			return err
		}
		events = make([]*event, len(held))
		for i, row := range held {
			events[i] = byID[row.EventID]
			events[i].row = row.Ctid
		}
		slices.SortFunc(events, func(a, b *event) int { return cmp.Compare(a.ID, b.ID) }) // as the keys are
		// Read last, so that a change of schedule during Access is not missed.
		var settings queue.Settings
		for _, e := range events {
			settings.Want(e.TenantID, e.eligible...)
		}
		if err := settings.Load(ctx, q); err != nil {
			return err
		}
		out = r.rowsFor(events, &settings)
		return out.store(ctx, q)
	})
	if err != nil {
		return err
	}

	if slices.ContainsFunc(events, func(e *event) bool { return e.more }) {
		r.due.ready.Ring()
	}
	if len(out.deliveries) > 0 {
		r.Deliverer.Wake()
	}
	for _, e := range events {
		e.written = true
		r.report(ctx, b, e)
	}
	return nil
}

func (out *rows) store(ctx context.Context, q *db.Queries) (err error) {
	step := func(needed bool, statement func() error) {
		if needed && err == nil {
			err = statement()
		}
	}
	step(len(out.deliveries) > 0, func() error { return drop(q.InsertDeliveries(ctx, out.deliveries)) })
	step(len(out.unroutable) > 0, func() error { return drop(q.InsertMessages(ctx, out.unroutable)) })
	step(len(out.contents.EventIDs) > 0, func() error { return q.InsertContents(ctx, out.contents) })
	step(len(out.notifications.EventIDs) > 0, func() error { return q.InsertNotifications(ctx, out.notifications) })
	step(len(out.released.Ctids) > 0, func() error { return q.ReleaseEvents(ctx, out.released) })
	step(out.inboxes.Any(), func() error { return q.AnnounceInboxes(ctx, out.inboxes.Payload()) })
	return err
}

func drop(_ int64, err error) error { return err }

// report tells telemetry of an attempt. Waiting for notBefore, or for the next chunk, is none.
func (r *run) report(ctx context.Context, b *batch, e *event) {
	outcome := cmp.Or(e.setback, &setback{status: contract.EventDispatched})
	if outcome.code == "" && !e.finished() {
		return
	}
	r.Telemetry.Dispatched(ctx, outcome.status, outcome.code, e.Now.Sub(e.HappenedAt)+time.Since(b.claimed))
	if e.TraceParent != "" {
		_, span := r.Telemetry.Resume(ctx, e.TraceParent, "belfry dispatch", trace.WithTimestamp(b.claimed), trace.WithSpanKind(trace.SpanKindConsumer))
		telemetry.End(span, outcome.code)
	}
	if outcome.code != "" {
		r.Telemetry.Log.WarnContext(ctx, "an event was not dispatched",
			"tenant", e.TenantID, "event", e.ID, "type", e.EventType, "status", outcome.status, "code", outcome.code)
	}
}
