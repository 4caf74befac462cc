package invoices

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
)

// The events that the module emits. The data of each has the "supplier" and the "euros".
const (
	InvoiceSubmitted = "invoice.submitted"
	InvoiceEscalated = "invoice.escalated"
	InvoiceOverdue   = "invoice.overdue"
	InvoiceApproved  = "invoice.approved"
	InvoiceRejected  = "invoice.rejected"
)

// Notifications is what the module tells Belfry.
func (m *Module) Notifications() catalog.Part {
	const url, amount = "/invoices/{{.SourceID}}", "€{{.Data.euros}} to {{.Data.supplier}}"
	eventType := func(key, title string, actions ...catalog.Action) catalog.EventType {
		return catalog.EventType{
			Key: key, Title: title, URL: url, SourceName: "Invoice {{.SourceID}}", Actions: actions,
			Audience: catalog.HintedReaders, // following an invoice does not make one an approver
			Example:  map[string]any{"supplier": "Acme Hosting", "euros": 120},
		}
	}
	// In an email these lead to the invoice's page. In the bell, ui/static/approve.js acts on them.
	approve, reject := catalog.Action{Key: "approve", Label: "Approve", URL: url}, catalog.Action{Key: "reject", Label: "Reject", URL: url}
	step := m.escalateAfter / 12 // four hours, if an invoice escalates after two days
	return catalog.Part{
		Catalog: catalog.Catalog{{
			Key: "invoices", Name: "Invoices", Description: "An invoice needs your approval, or yours is decided.",
			Channels: []string{catalog.Inbox, "email"},
			Events: []catalog.EventType{
				eventType(InvoiceSubmitted, "{{.Actor.Name}} asks you to approve "+amount, approve, reject),
				eventType(InvoiceApproved, "{{.Actor.Name}} approved "+amount),
				eventType(InvoiceRejected, "{{.Actor.Name}} rejected "+amount),
			},
		}, {
			// Another module files under this key too, and users get one switch for both.
			Key:    "reminders",
			Events: []catalog.EventType{eventType(InvoiceEscalated, "Nobody has decided on "+amount, approve, reject)},
		}, {
			Key: "overdue", Name: "Overdue invoices", Description: "One channel after another, until you have read it in the inbox.",
			Channels: []string{catalog.Inbox, "push", "email", "sms"},
			Timing: map[string]catalog.Timing{
				"push":  {Delay: step, UnlessRead: true},
				"email": {Delay: 2 * step, UnlessRead: true},
				"sms":   {Delay: 3 * step, UnlessRead: true},
			},
			Events: []catalog.EventType{eventType(InvoiceOverdue, amount+" is overdue", approve, reject)},
		}},
		Sources: map[string]catalog.SourceType{
			"invoice": {Readers: m.readers},
			"role":    {Members: m.members},
		},
	}
}

func (m *Module) readers(ctx context.Context, invoiceIDs, userIDs []string) ([]catalog.Reader, error) {
	// A user can follow any id, so a cast in SQL could fail on one that is no number.
	ids := make([]int64, len(invoiceIDs))
	for i, id := range invoiceIDs {
		ids[i] = ParseID(id)
	}
	rows, _ := m.pool.Query(ctx, `
		SELECT invoice_id::text, user_id FROM unnest($1::bigint[], $2::text[]) q (invoice_id, user_id)
		WHERE (invoice_id, user_id) IN (SELECT invoice_id, user_id FROM invoices.readers)`, ids, userIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[catalog.Reader])
}

// members pages through a role by user id, so the last id of a page is the cursor of the next.
func (m *Module) members(ctx context.Context, role, cursor string) (userIDs []string, next string, err error) {
	const pageSize = 1000
	rows, _ := m.pool.Query(ctx, `SELECT user_id FROM invoices.roles WHERE role = $1 AND user_id > $2 ORDER BY user_id LIMIT $3`,
		role, cursor, pageSize)
	userIDs, err = pgx.CollectRows(rows, pgx.RowTo[string])
	if len(userIDs) == pageSize {
		next = userIDs[pageSize-1]
	}
	return userIDs, next, err
}
