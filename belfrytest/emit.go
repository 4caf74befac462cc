package belfrytest

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

// Emit commits events as [emitter.Emitter.EmitNotificationEvents] does, to test a
// part without the code that emits for it. It drains nothing.
func (h *Harness) Emit(events ...emitter.Event) (results []contract.LogResult) {
	h.t.Helper()
	h.commit(func(ctx context.Context, notify *emitter.Emitter, tx pgx.Tx) (err error) {
		results, err = notify.EmitNotificationEvents(ctx, tx, events)
		return err
	})
	return results
}

// Replace commits an event in place of those with its source and tag, as [emitter.Emitter.Replace] does.
func (h *Harness) Replace(event emitter.Event) (result contract.LogResult) {
	h.t.Helper()
	h.commit(func(ctx context.Context, notify *emitter.Emitter, tx pgx.Tx) (err error) {
		result, err = notify.Replace(ctx, tx, event)
		return err
	})
	return result
}

// Unfollow ends a user's follow of a source, as [emitter.Emitter.Unfollow] does.
func (h *Harness) Unfollow(userID, sourceType, sourceID string) {
	h.t.Helper()
	h.commit(func(ctx context.Context, notify *emitter.Emitter, tx pgx.Tx) error {
		return notify.Unfollow(ctx, tx, contract.Source{Type: sourceType, ID: sourceID}, userID)
	})
}

func (h *Harness) commit(do func(context.Context, *emitter.Emitter, pgx.Tx) error) {
	h.t.Helper()
	ctx, notify := h.As(""), emitter.New(h.Module, emitter.Config{})
	h.must(pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error { return do(ctx, notify, tx) }))
}
