package upkeep

import (
	"context"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

const (
	// stalledAfter is past the time at which a live process gives a transaction up.
	stalledAfter = queue.Timeout + 5*time.Second
	stalledEvery = 10 * time.Second
)

// endStalled frees the locks of executors that froze or were cut off, until ctx ends.
func (u *Upkeep) endStalled(ctx context.Context) {
	for queue.Sleep(ctx, stalledEvery) {
		query, cancel := queue.Detach(ctx)
		ended, err := db.New(u.Pool).EndStalledTransactions(query, stalledAfter.Seconds())
		cancel()
		if err != nil {
			u.Telemetry.Log.ErrorContext(ctx, "cannot look for stalled transactions; will try again", "error", err)
		} else if ended > 0 {
			u.Telemetry.Log.WarnContext(ctx, "ended the transactions of a stalled process", "count", ended)
		}
	}
}
