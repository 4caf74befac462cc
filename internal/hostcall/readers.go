package hostcall

import (
	"context"
	"fmt"
	"slices"

	"github.com/belfry/belfry/contract"
)

// CheckReaders says why nobody can be asked who may read a type of source, or returns nil.
func (h *Host) CheckReaders(sourceType string) error {
	if h.Sources[sourceType].Readers == nil && h.Access == nil {
		return fmt.Errorf("no part has Readers for the source type %q, and Config.Access is not set", sourceType)
	}
	return nil
}

// Readers asks which of these users may read a source. All the sources of a type share one call, where the host allows it.
func (r *Round) Readers(tenant string, source contract.Source, userIDs ...string) *Question {
	shared := contract.Source{Type: source.Type}
	if r.host.Sources[source.Type].Readers == nil {
		shared = source
	}
	return r.readersIn(tenantSource{tenant, shared}, source, userIDs)
}

// ReadersAlone is [Round.Readers] with a call for this source alone. It is for a second
// try, so that one source that the host fails on does not fail the others for ever.
func (r *Round) ReadersAlone(tenant string, source contract.Source, userIDs ...string) *Question {
	return r.readersIn(tenantSource{tenant, source}, source, userIDs)
}

func (r *Round) readersIn(callKey tenantSource, source contract.Source, userIDs []string) *Question {
	key := tenantSource{callKey.tenant, source}
	q := r.readers[key]
	if q == nil {
		c := r.readerCalls[callKey]
		if c == nil {
			c = r.newCall(callKey.tenant, nil)
			c.run = func(ctx context.Context) error { return r.host.askReaders(ctx, source.Type, c.questions) }
			r.readerCalls[callKey] = c
		}
		q = &Question{call: c, sourceID: source.ID}
		r.readers[key], c.questions = q, append(c.questions, q)
	}
	q.userIDs = append(q.userIDs, userIDs...)
	return q
}

// Allows reports whether the host named the user as a reader.
func (q *Question) Allows(userID string) bool {
	if q == nil {
		return true
	}
	_, found := slices.BinarySearch(q.allowed, userID)
	return found
}

func (h *Host) askReaders(ctx context.Context, sourceType string, questions []*Question) error {
	if err := h.CheckReaders(sourceType); err != nil {
		return err
	}
	readers := h.Sources[sourceType].Readers
	if q := questions[0]; readers == nil {
		allowed, err := h.Access(ctx, contract.Source{Type: sourceType, ID: q.sourceID}, distinct(q.userIDs))
		q.allowed = slices.Sorted(slices.Values(allowed)) // a copy: the host may share its slice
		return err
	}

	var sourceIDs, userIDs []string
	bySource := make(map[string]*Question, len(questions))
	for _, q := range questions {
		bySource[q.sourceID] = q
		for _, id := range distinct(q.userIDs) {
			sourceIDs, userIDs = append(sourceIDs, q.sourceID), append(userIDs, id)
		}
	}
	allowed, err := readers(ctx, sourceIDs, userIDs)
	for _, reader := range allowed {
		if q := bySource[reader.SourceID]; q != nil {
			q.allowed = append(q.allowed, reader.UserID)
		}
	}
	for _, q := range questions {
		slices.Sort(q.allowed)
	}
	return err
}

// distinct sorts ids in place.
func distinct(ids []string) []string {
	slices.Sort(ids)
	return slices.Compact(ids)
}
