package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
)

func (*Handlers) countNotifications(ctx context.Context, c caller, _ contract.Empty) (contract.Counts, error) {
	rows, err := c.CountNotifications(ctx, load.CountOf([]string{c.tenant}, []string{c.user}))
	if err != nil {
		return contract.Counts{}, err
	}
	return policy.Counts(rows[0].Unread, rows[0].Unseen), nil
}
