package commands

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) replaceNotificationEvent(ctx context.Context, c caller, in contract.Envelope) (contract.LogResult, error) {
	event, err := input.CheckEnvelope(in)
	if err != nil {
		return contract.LogResult{}, err
	}
	if event.Tag == "" {
		return contract.LogResult{}, contract.Errorf(contract.CodeMissingRequiredField, "payload.tag", "is required; it says which earlier events to replace")
	}
	if _, err := event.WithOccurrence(math.MaxInt64); err != nil { // so that a payload at the limit is refused before any write
		return contract.LogResult{}, err
	}
	tag := db.LockTagParams{TenantID: c.tenant, SourceType: event.SourceType, SourceID: event.SourceID, Tag: event.Tag}
	last, err := c.LockTag(ctx, tag)
	if err != nil {
		return contract.LogResult{}, err
	}
	ids, err := c.ListLiveEventsOfTag(ctx, db.ListLiveEventsOfTagParams(tag))
	if err != nil {
		return contract.LogResult{}, err
	}
	if len(ids) == 1 {
		events, err := loadEvents(ctx, c, ids, false)
		if live := events[ids[0]].Event; err != nil || isSame(live, event, last) {
			live.Payload, live.PayloadHash = event.Payload, event.HexHash() // a caller is shown only what they sent
			return contract.LogResult{Event: live, Duplicate: true}, err
		}
	}

	retract := db.InsertDecisionParams{Kind: queue.Retract, SourceType: event.SourceType, SourceID: event.SourceID, Tag: event.Tag}
	if err := h.record(ctx, c, retract); err != nil {
		return contract.LogResult{}, err
	}
	numbered, err := event.WithOccurrence(last.Number)
	if err != nil {
		return contract.LogResult{}, err
	}
	results, err := h.logAll(ctx, c, []input.Envelope{numbered})
	if err != nil {
		return contract.LogResult{}, err
	}
	id, _ := parseEventID("", results[0].Event.ID)
	return results[0], c.SaveReplacement(ctx, db.SaveReplacementParams{
		TenantID: c.tenant, SourceType: event.SourceType, SourceID: event.SourceID, Tag: event.Tag, EventID: id, PayloadHash: event.Hash[:],
	})
}

// isSame compares the live event by the payload that its caller sent, which is not the stored one if it was a replacement.
// One that expired before dispatch is cancelled by no decision, so it still has its tag.
func isSame(live contract.Event, event input.Envelope, last db.LockTagRow) bool {
	samePayload := live.PayloadHash == event.HexHash() || live.ID == formatEventID(last.EventID) && bytes.Equal(last.PayloadHash, event.Hash[:])
	return samePayload && live.Status != contract.EventCancelled && live.EventType == event.EventType && slices.Equal(live.Destinations, event.Destinations) &&
		live.NotBefore.Equal(stored(event.NotBefore)) && live.ExpiresAt.Equal(stored(event.ExpiresAt))
}
