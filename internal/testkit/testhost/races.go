package testhost

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

// Begin starts a transaction, which is rolled back if it outlasts the test.
func (h *Host) Begin() pgx.Tx {
	h.T.Helper()
	tx, err := h.Pool.Begin(h.T.Context())
	h.Check(err)
	h.T.Cleanup(func() { _ = tx.Rollback(context.WithoutCancel(h.T.Context())) })
	return tx
}

// CallIn is [Call] in a transaction.
//
//nolint:revive // the host comes first, as a receiver would
func CallIn[In, Out any](h *Host, ctx context.Context, tx pgx.Tx, command func(context.Context, host.DB, In) (Out, error), in In) Out {
	h.T.Helper()
	out, err := command(ctx, tx, in)
	h.Check(err)
	return out
}

// Emit emits an event in a transaction, as a sibling module would for the user ada.
func (h *Host) Emit(tx pgx.Tx, event emitter.Event) contract.LogResult {
	h.T.Helper()
	result, err := emitter.New(h, emitter.Config{}).EmitNotificationEvent(h.As("ada"), tx, event)
	h.Check(err)
	return result
}

// Go starts a [Call] beside the test, and returns a function that waits for its result.
//
//nolint:revive // the host comes first, as a receiver would
func Go[In, Out any](h *Host, ctx context.Context, command func(context.Context, host.DB, In) (Out, error), in In) (wait func() Out) {
	var out Out
	var err error
	var call sync.WaitGroup
	call.Go(func() { out, err = command(ctx, h.Pool, in) })
	h.T.Cleanup(call.Wait)
	return func() Out {
		h.T.Helper()
		call.Wait()
		h.Check(err)
		return out
	}
}

// AwaitBlocked waits until n of the database's connections wait for a lock, which
// is how a test knows that a race is on.
func (h *Host) AwaitBlocked(n int) {
	h.T.Helper()
	h.Eventually("the rivals wait for a lock", func() bool {
		return len(h.column("SELECT pid::text FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")) >= n
	})
}
