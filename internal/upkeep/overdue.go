package upkeep

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// FailOverdue ends what has not been sent by its deadline, whatever held it up. It can then be replayed.
func (u *Upkeep) FailOverdue(ctx context.Context) error {
	served := []string{}
	for name := range u.Channels {
		for _, category := range u.Catalog.CategoriesOn(name) {
			served = append(served, name+"/"+category)
		}
	}
	if err := queue.Drain(ctx, func() (bool, error) { return u.gatherUnserved(ctx, served) }); err != nil {
		return err
	}
	q := queue.Quick(u.Pool)
	if err := queue.Drain(ctx, func() (bool, error) {
		failed, err := q.FailOverdueMessages(ctx, db.FailOverdueMessagesParams{AfterSeconds: policy.SendDeadline.Seconds(), Served: served, MaxRows: chunkRows})
		return failed == chunkRows, err
	}); err != nil {
		return err
	}
	return q.PurgeHolds(ctx, policy.SendDeadline.Seconds())
}

// gatherUnserved makes overdue messages of deliveries that no process has known how to gather.
func (u *Upkeep) gatherUnserved(ctx context.Context, served []string) (more bool, err error) {
	type line struct{ tenant, channel string }
	type digest struct {
		line
		user, group string
	}
	err = queue.Tx(ctx, u.Pool, func(ctx context.Context, q *db.Queries) error {
		rows, err := q.LockUnservedDeliveries(ctx, db.LockUnservedDeliveriesParams{AfterSeconds: policy.SendDeadline.Seconds(), Served: served, MaxRows: chunkRows})
		more = len(rows) == chunkRows
		lines, ids := make(map[line]*db.GatherDeliveriesParams), make(map[digest]pgtype.UUID)
		for _, row := range rows {
			key := digest{line{row.TenantID, row.Channel}, row.UserID, row.GroupKey}
			if !ids[key].Valid || row.GroupKey == "" {
				ids[key] = queue.NewMessageID(row.ReadyAt)
			}
			if lines[key.line] == nil {
				lines[key.line] = &db.GatherDeliveriesParams{TenantID: row.TenantID, Channel: row.Channel, DueSince: row.ReadyAt}
			}
			p := lines[key.line]
			p.EventIDs, p.UserIDs, p.Addresses = append(p.EventIDs, row.EventID), append(p.UserIDs, row.UserID), append(p.Addresses, row.Address)
			p.MessageIDs, p.Lanes = append(p.MessageIDs, ids[key]), append(p.Lanes, queue.LaneTimed)
		}
		for _, p := range lines {
			if err == nil {
				err = q.GatherDeliveries(ctx, *p)
			}
		}
		return err
	})
	return more, err
}
