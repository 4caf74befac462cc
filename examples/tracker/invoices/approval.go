package invoices

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/examples/tracker/check"
)

// approvalTag is on the request and on its reminders, so that one call takes back all.
const approvalTag = "approval"

const maxEuros = 1_000_000

// Submit asks the approvers to decide on an invoice, and later the controllers if nobody has.
// After as long again it is overdue, and the approvers are chased.
func (m *Module) Submit(ctx context.Context, supplier string, euros int) (Invoice, error) {
	if err := check.Text("supplier", supplier, 200); err != nil {
		return Invoice{}, err
	}
	if euros < 1 || euros > maxEuros {
		return Invoice{}, fmt.Errorf("%w: the amount must be 1 to %d whole euros", check.ErrInvalid, maxEuros)
	}
	me, err := m.actor(ctx)
	if err != nil {
		return Invoice{}, err
	}
	invoice := Invoice{Supplier: supplier, Euros: euros, SubmitterID: me.ID, Status: Waiting}
	err = pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `INSERT INTO invoices.invoices (supplier, euros, submitter_id) VALUES ($1, $2, $3) RETURNING id`,
			supplier, euros, me.ID).Scan(&invoice.ID)
		if err != nil {
			return err
		}
		ask := func(eventType, role string) emitter.Event {
			event := newEvent(eventType, me, invoice)
			// Belfry asks who has the role when the event falls due.
			event.Payload.Groups = []contract.RecipientGroup{{SourceType: "role", SourceID: role, Reason: role}}
			event.Payload.Tag = approvalTag
			return event
		}
		request, escalation, overdue := ask(InvoiceSubmitted, "approver"), ask(InvoiceEscalated, "controller"), ask(InvoiceOverdue, "approver")
		escalation.NotBefore, overdue.NotBefore = time.Now().Add(m.escalateAfter), time.Now().Add(2*m.escalateAfter)
		_, err = m.notify.EmitNotificationEvents(ctx, tx, []emitter.Event{request, escalation, overdue})
		return err
	})
	return invoice, err
}

// Approve accepts an invoice, unless somebody else has decided first.
func (m *Module) Approve(ctx context.Context, id int64) error {
	return m.decide(ctx, id, Approved, InvoiceApproved)
}

// Reject turns an invoice down, unless somebody else has decided first.
func (m *Module) Reject(ctx context.Context, id int64) error {
	return m.decide(ctx, id, Rejected, InvoiceRejected)
}

func (m *Module) decide(ctx context.Context, id int64, status Status, eventType string) error {
	me, err := m.actor(ctx)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		invoice, err := readInvoice(ctx, tx, me.ID, id)
		if err != nil {
			return err
		}
		if !invoice.MayDecide {
			return fmt.Errorf("%w: somebody else must decide on your own invoice", check.ErrInvalid)
		}
		// Of two who decide at once, the second waits for the row and then finds it decided.
		changed, err := tx.Exec(ctx, `UPDATE invoices.invoices SET status = $2 WHERE id = $1 AND status = 'waiting'`, id, status)
		if err != nil {
			return err
		}
		if changed.RowsAffected() == 0 {
			return fmt.Errorf("%w: the invoice has been decided already", check.ErrInvalid)
		}
		// The request leaves every inbox, and a reminder that still waits never comes.
		source := invoice.Source()
		if _, err := m.notify.Retract(ctx, tx, contract.RetractInput{SourceType: source.Type, SourceID: source.ID, Tag: approvalTag}); err != nil {
			return err
		}
		event := newEvent(eventType, me, invoice)
		event.Payload.Recipients = []contract.Recipient{{UserID: invoice.SubmitterID, Reason: "submitter"}}
		_, err = m.notify.EmitNotificationEvent(ctx, tx, event)
		return err
	})
}

func (m *Module) actor(ctx context.Context) (contract.Actor, error) {
	name, err := m.names.Name(ctx, callerID(ctx))
	return contract.Actor{ID: callerID(ctx), Name: name}, err
}

// newEvent sets no Occurrence, because each type happens once to an invoice.
// If a rejected invoice could be submitted again, it would need one.
func newEvent(eventType string, actor contract.Actor, invoice Invoice) emitter.Event {
	source := invoice.Source()
	return emitter.Event{
		Type: eventType, SourceType: source.Type, SourceID: source.ID,
		Payload: contract.NotificationEventPayload{Actor: &actor, Data: map[string]any{"supplier": invoice.Supplier, "euros": invoice.Euros}},
	}
}
