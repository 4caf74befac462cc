package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
)

func (*Handlers) countNotifications(ctx context.Context, c caller, _ contract.Empty) (contract.Counts, error) {
	rows, err := c.CountNotifications(ctx, db.CountNotificationsParams{
		TenantIDs: []string{c.tenant}, UserIDs: []string{c.user}, MaxRows: contract.MaxCount + 1,
	})
	if err != nil {
		return contract.Counts{}, err
	}
	return policy.Counts(rows[0].Unread, rows[0].Unseen), nil
}
