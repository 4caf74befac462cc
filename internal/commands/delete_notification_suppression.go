package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
)

func (h *Handlers) deleteNotificationSuppression(ctx context.Context, c caller, in contract.DeleteSuppressionInput) (out contract.Empty, err error) {
	if err := cmp.Or(input.Required("channel", in.Channel), input.Required("address", in.Address)); err != nil {
		return out, err
	}
	return out, c.DeleteSuppressions(ctx, db.DeleteSuppressionsParams{TenantID: c.tenant, Channel: in.Channel, Address: policy.ComparableAddress(in.Address)})
}
