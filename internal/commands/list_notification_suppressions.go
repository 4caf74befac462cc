package commands

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

type suppressionPosition struct{ Address, Channel, Kind, Category string }

func (h *Handlers) listNotificationSuppressions(ctx context.Context, c caller, in contract.ListSuppressionsInput) (out contract.SuppressionList, err error) {
	page, err := openPage(c, "suppressions\x00"+in.Address, in.Page, suppressionPosition{})
	if err := cmp.Or(input.Optional("address", in.Address), err); err != nil {
		return out, err
	}
	rows, err := suppressionsOf(ctx, c, in.Address, page.after, page.maxRows())
	rows, out.NextCursor = cutPage(page, rows, func(row db.ListSuppressionsRow) suppressionPosition {
		return suppressionPosition{row.Address, row.Channel, row.Kind, row.Category}
	})
	for _, row := range rows {
		out.Items = append(out.Items, suppressionOf(row))
	}
	return out, err
}

func suppressionOf(row db.ListSuppressionsRow) contract.Suppression {
	return contract.Suppression{
		Channel: row.Channel, Address: row.Address, Kind: contract.FeedbackKind(row.Kind), Category: row.Category, CreatedAt: row.CreatedAt.UTC(),
	}
}

// suppressionsOfUser asks the directory only in a tenant that has a suppression. That the directory is down is no error, so that settings still show.
func (h *Handlers) suppressionsOfUser(ctx context.Context, user caller) (found []contract.Suppression, answered bool, err error) {
	if some, err := suppressionsOf(ctx, user, "", suppressionPosition{}, 1); len(some) == 0 {
		return nil, true, err
	}
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	contact, failure := h.Host.Contact(brief, user.tenant, user.user)
	for _, name := range h.Catalog.Channels() {
		address := content.Clip(strings.TrimSpace(contact.Addresses[name]), contract.MaxIDBytes)
		if address == "" {
			continue
		}
		rows, err := suppressionsOf(ctx, user, address, suppressionPosition{}, maxSuppressionsOfAddress)
		if err != nil {
			return nil, false, err
		}
		for _, row := range rows {
			if row.Channel == name && row.Category == "" {
				found = append(found, suppressionOf(row))
			}
		}
	}
	return found, failure == nil, nil
}

// suppressionsOf reads those of one address, or of all if it is empty.
func suppressionsOf(ctx context.Context, c caller, address string, after suppressionPosition, maxRows int32) ([]db.ListSuppressionsRow, error) {
	first, last := queue.Range(policy.ComparableAddress(address))
	return c.ListSuppressions(ctx, db.ListSuppressionsParams{
		TenantID: c.tenant, FirstAddress: first, LastAddress: last, MaxRows: maxRows,
		AfterAddress: after.Address, AfterChannel: after.Channel, AfterKind: after.Kind, AfterCategory: after.Category,
	})
}
