package testhost

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Equal ends the test unless got is want. An empty list equals a nil one.
func Equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Fatalf("-want +got:\n%s", diff)
	}
}

// Refuses runs a command in a transaction. It ends the test unless the command
// is refused with this code and field, writes nothing, and lets the transaction commit.
//
//nolint:revive // the host comes first, as a receiver would
func Refuses[In, Out any](h *Host, ctx context.Context, command func(context.Context, host.DB, In) (Out, error), in In, code contract.Code, field string) {
	h.T.Helper()
	tx := h.Begin()
	_, err := command(ctx, tx, in)
	RequireRefusal(h.T, err, code, field)
	var wrote bool // a transaction is given an id by its first write
	h.Check(tx.QueryRow(ctx, "SELECT pg_current_xact_id_if_assigned() IS NOT NULL").Scan(&wrote))
	if wrote {
		h.T.Fatalf("the refusal %v came after a write", err)
	}
	h.Check(tx.Commit(ctx))
}

// RequireInbox ends the test unless a user's [Host.Titles] are these.
func (h *Host) RequireInbox(userID string, titles ...string) {
	h.T.Helper()
	if diff := cmp.Diff(titles, h.Titles(userID), cmpopts.EquateEmpty()); diff != "" {
		h.T.Fatalf("the inbox of %s, -want +got:\n%s", userID, diff)
	}
}

// RequireStatus ends the test unless an event has this status and error code, and returns it.
func (h *Host) RequireStatus(eventID string, status contract.EventStatus, code contract.Code) contract.Event {
	h.T.Helper()
	event := h.Trace(eventID, "").Event
	if event.Status != status || event.ErrorCode != code {
		h.T.Fatalf("event %s is %s %q (%s), want %s %q", eventID, event.Status, event.ErrorCode, event.ErrorMessage, status, code)
	}
	return event
}

// Rows returns all that is stored for the tenant, as text, whatever the tables are.
func (h *Host) Rows() (all []string) {
	h.T.Helper()
	for _, table := range h.column(`SELECT table_name::text FROM information_schema.columns
		WHERE table_schema = 'belfry' AND column_name = 'tenant_id'
		  AND table_name NOT IN (SELECT viewname FROM pg_views WHERE schemaname = 'belfry') ORDER BY 1`) {
		name := pgx.Identifier{"belfry", table}.Sanitize()
		all = append(all, h.column("SELECT $1::text || t::text FROM "+name+" t WHERE tenant_id = $2 ORDER BY 1", table, h.TenantID)...)
	}
	return all
}

func (h *Host) column(query string, args ...any) []string {
	h.T.Helper()
	rows, _ := h.Pool.Query(h.T.Context(), query, args...) // CollectRows reports the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	h.Check(err)
	return values
}
