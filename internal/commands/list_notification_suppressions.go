package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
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
		out.Items = append(out.Items, contract.Suppression{
			Channel: row.Channel, Address: row.Address, Kind: contract.FeedbackKind(row.Kind), Category: row.Category, CreatedAt: row.CreatedAt.UTC(),
		})
	}
	return out, err
}

// suppressionsOf reads those of one address, or of all if it is empty.
func suppressionsOf(ctx context.Context, c caller, address string, after suppressionPosition, maxRows int32) ([]db.ListSuppressionsRow, error) {
	first, last := queue.Range(policy.ComparableAddress(address))
	return c.ListSuppressions(ctx, db.ListSuppressionsParams{
		TenantID: c.tenant, FirstAddress: first, LastAddress: last, MaxRows: maxRows,
		AfterAddress: after.Address, AfterChannel: after.Channel, AfterKind: after.Kind, AfterCategory: after.Category,
	})
}
