package commands

import (
	"context"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// maxCounted bounds each count of a cancel, a retraction or an erasure, so that its cost does not grow with the data.
const maxCounted = 1000

// decide records a decision. It holds from the caller's commit, and package upkeep changes the rows that it covers.
//
// count first fills in the command's result, and reports whether it reached a bound. It runs only at READ
// COMMITTED. At a stricter level its locks could abort the caller, and its reads conflict with other callers.
func (h *Handlers) decide(ctx context.Context, c caller, d *db.InsertDecisionParams, count func() (partial bool, err error)) (partial bool, err error) {
	mayCount, err := c.IsReadCommitted(ctx)
	if err == nil && mayCount {
		partial, err = count()
	}
	if err != nil {
		return false, err
	}
	return partial || !mayCount, h.record(ctx, c, *d)
}

func (h *Handlers) record(ctx context.Context, c caller, d db.InsertDecisionParams) error {
	d.TenantID, d.Urgency = c.tenant, h.wake()
	return c.InsertDecision(ctx, d)
}

// wake makes this process's dispatchers poll fast, and returns how urgently to tell other processes.
func (h *Handlers) wake() (urgency int32) {
	if urgency = h.Wakeups.Urgency(); urgency > 0 {
		h.Wakeups.Events.Ring()
	}
	return urgency
}

// someEventsOf returns the first events that a cancel or a retraction covers.
func someEventsOf(ctx context.Context, c caller, d db.InsertDecisionParams) ([]int64, error) {
	first, last := queue.Range(d.EventType)
	return c.ListSomeEventsAbout(ctx, db.ListSomeEventsAboutParams{
		TenantID: c.tenant, SourceType: d.SourceType, SourceID: d.SourceID, FirstType: first, LastType: last,
		WithChildren: d.Kind == queue.Retract, MaxRows: maxCounted,
	})
}

func countDeliveries(ctx context.Context, c caller, eventIDs []int64, userID string) (db.CountDeliveriesToStopRow, error) {
	first, last := queue.Range(userID)
	return c.CountDeliveriesToStop(ctx, db.CountDeliveriesToStopParams{TenantID: c.tenant, EventIDs: eventIDs, FirstUser: first, LastUser: last, MaxRows: maxCounted})
}
