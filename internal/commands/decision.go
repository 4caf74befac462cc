package commands

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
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
	d.TenantID, d.SourceKey, d.Urgency = c.tenant, policy.SourceKey(contract.Source{Type: d.SourceType, ID: d.SourceID}), h.wake()
	return c.InsertDecision(ctx, d)
}

// wake makes this process's dispatchers poll fast, and returns how urgently to tell other processes.
func (h *Handlers) wake() (urgency int32) {
	if urgency = h.Wakeups.Urgency(); urgency > 0 {
		h.Wakeups.Events.Ring()
	}
	return urgency
}

// someEventsOf returns some events that a cancel or a retraction covers, and whether there may be others.
func someEventsOf(ctx context.Context, c caller, d db.InsertDecisionParams) (ids []int64, more bool, _ error) {
	first, last := queue.Range(d.EventType)
	rows, err := c.ListSomeEventsAbout(ctx, db.ListSomeEventsAboutParams{
		TenantID: c.tenant, SourceType: d.SourceType, SourceID: d.SourceID, EventType: d.EventType, FirstType: first, LastType: last,
		Tag: d.Tag, WithChildren: d.Kind == queue.Retract && d.Tag == "", MaxRows: maxCounted,
	})
	for _, row := range rows {
		if row.Covered {
			ids = append(ids, row.ID)
		}
	}
	more = len(rows) >= maxCounted || len(ids) < len(rows)
	slices.Sort(ids)
	return slices.Compact(ids), more, err
}

func countDeliveries(ctx context.Context, c caller, eventIDs []int64, userID string) (db.CountDeliveriesToStopRow, error) {
	first, last := queue.Range(userID)
	return c.CountDeliveriesToStop(ctx, db.CountDeliveriesToStopParams{TenantID: c.tenant, EventIDs: eventIDs, FirstUser: first, LastUser: last, MaxRows: maxCounted})
}
