package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (*Handlers) deleteNotificationDevice(ctx context.Context, c caller, in contract.DeleteDeviceInput) (out contract.Empty, err error) {
	if err := input.Required("id", in.ID); err != nil {
		return out, err
	}
	return out, c.DeleteDevice(ctx, db.DeleteDeviceParams{TenantID: c.tenant, UserID: c.user, ID: in.ID})
}
