package invoices

import (
	"context"
	"fmt"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
)

// AttachReceipts is an [email.Config.Compose]: the email that says an invoice was approved
// carries its receipt. The file is made as the email is sent, so Belfry never stores it.
func (m *Module) AttachReceipts(ctx context.Context, message channel.Message, draft *email.Draft) error {
	for _, item := range message.Items { // a user who chose a digest gets several in one email
		if item.EventType != InvoiceApproved {
			continue
		}
		invoice, err := readInvoice(ctx, m.pool, message.UserID, ParseID(item.SourceID))
		if err != nil {
			return err
		}
		draft.Attachments = append(draft.Attachments, email.Attachment{
			Name: fmt.Sprintf("receipt-%d.txt", invoice.ID), ContentType: "text/plain; charset=utf-8",
			Data: fmt.Appendf(nil, "Receipt for invoice %d\n\n€%d to %s\nApproved by %s\n", invoice.ID, invoice.Euros, invoice.Supplier, item.Actor.Name),
		})
	}
	return nil
}
