package invoices

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/host"
)

// Status is how far an invoice has come.
type Status string

// An invoice waits until it is decided, which happens once.
const (
	Waiting  Status = "waiting"
	Approved Status = "approved"
	Rejected Status = "rejected"
)

// Invoice is a supplier's bill, as the caller sees it.
type Invoice struct {
	ID          int64
	Supplier    string
	Euros       int
	SubmitterID string
	Status      Status
	// MayDecide says that the caller has a role, and did not submit it.
	MayDecide bool
}

// Source is what Belfry calls the invoice.
func (i Invoice) Source() contract.Source {
	return contract.Source{Type: "invoice", ID: strconv.FormatInt(i.ID, 10)}
}

// ParseID returns the id that text spells, or else one that no invoice has.
func ParseID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

// selectInvoices reads the invoices that the user $1 may see.
const selectInvoices = `
	SELECT id, supplier, euros, submitter_id, status,
		submitter_id <> $1 AND EXISTS (SELECT FROM invoices.roles WHERE user_id = $1)
	FROM invoices.invoices WHERE id IN (SELECT invoice_id FROM invoices.readers WHERE user_id = $1)`

// Invoices returns those that the caller may see, newest first.
func (m *Module) Invoices(ctx context.Context) ([]Invoice, error) {
	rows, _ := m.pool.Query(ctx, selectInvoices+` ORDER BY id DESC`, callerID(ctx))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Invoice])
}

// Invoice returns one of them.
func (m *Module) Invoice(ctx context.Context, id int64) (Invoice, error) {
	return readInvoice(ctx, m.pool, callerID(ctx), id)
}

func readInvoice(ctx context.Context, db host.DB, userID string, id int64) (Invoice, error) {
	rows, _ := db.Query(ctx, selectInvoices+` AND id = $2`, userID, id)
	invoice, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Invoice])
	if errors.Is(err, pgx.ErrNoRows) {
		err = check.ErrNotFound
	}
	return invoice, err
}
