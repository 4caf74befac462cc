package upkeep

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// abandonAfter is how long work may be due on a channel that this process does not
// know, before it is taken for removed. Another process may have its adapter.
const abandonAfter = time.Hour

// abandonChannels ends the work of removed channels, which would otherwise wait for ever.
func (u *Upkeep) abandonChannels(ctx context.Context) error {
	var backlogs []db.GetBacklogsRow
	err := queue.Tx(ctx, u.Pool, func(ctx context.Context, q *db.Queries) error {
		unknown, err := u.unknownChannels(ctx, q)
		if err == nil && len(unknown) > 0 {
			backlogs, err = q.GetBacklogs(ctx, db.GetBacklogsParams{Channels: unknown, MaxRows: maxCounted})
		}
		return err
	})
	for _, b := range backlogs {
		if err == nil && b.Channel != "" && b.OldestSeconds > abandonAfter.Seconds() {
			err = u.Deliverer.Abandon(ctx, b.Channel)
		}
	}
	return err
}

// unknownChannels returns those that something waits for, and that have no adapter here.
func (u *Upkeep) unknownChannels(ctx context.Context, q *db.Queries) ([]string, error) {
	waiting, err := q.ListWaitingChannels(ctx)
	return slices.DeleteFunc(waiting, u.Deliverer.Has), err
}
