// Package deliver is the executor that hands messages to channel adapters.
//
// Each channel has workers of its own. One gathers the deliveries that fall due into
// messages. Another claims messages, checks each once more and sends it, outside
// any transaction. A third records the outcomes in bulk.
package deliver

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// pollEvery is just under the second after which a pool pings an idle connection.
const pollEvery = 900 * time.Millisecond

// UnsubscribeLink returns the link that turns some categories off on a channel, or "" if the host can make none.
type UnsubscribeLink func(baseURL, tenant, userID, address, channel string, categories []string) string

// Deliverer holds what delivering needs. Any number may run on one database.
type Deliverer struct {
	Pool            *pgxpool.Pool
	Catalog         *content.Catalog
	Composer        content.Composer
	Host            *hostcall.Host
	Channels        hostcall.Channels
	UnsubscribeLink UnsubscribeLink
	Wakeups         *queue.Wakeups
	Telemetry       *telemetry.Telemetry
}

// Run delivers until ctx ends. It then lets the sends in flight finish, for a
// few seconds, and records them. It outlasts any failure of the database.
func (d *Deliverer) Run(ctx context.Context) error {
	if len(d.Channels) == 0 {
		<-ctx.Done()
		return nil
	}
	drainCtx, cancel := queue.Grace(ctx)
	defer cancel()

	var group sync.WaitGroup
	var lanes []queue.Lanes
	workers := make(map[string]*worker)
	for name := range d.Channels {
		w := d.newWorker(name, d.logError)
		workers[name], lanes = w, append(lanes, w.lanes()...)
		group.Go(func() { w.run(ctx, drainCtx) })
	}
	for ; ctx.Err() == nil; d.Wakeups.Messages.Wait(ctx, pollEvery) {
		lines, err := queue.Due(ctx, d.Pool, lanes...)
		if err != nil {
			d.logError(ctx, err)
		}
		for _, line := range lines {
			if w := workers[line.Channel]; line.Queue == queue.OfDeliveries {
				w.deliveriesDue.Ring()
			} else {
				w.messagesDue.Ring()
			}
		}
	}
	group.Wait()
	return nil
}

// Drain delivers until nothing is due that it can claim. It returns each channel's first error of the database.
func (d *Deliverer) Drain(ctx context.Context) error {
	var errs []error
	for _, name := range d.Channels.Names() {
		var failure queue.FirstError
		w := d.newWorker(name, failure.Set)
		errs = append(errs, queue.Drain(ctx, func() (bool, error) {
			found, err := w.drainOnce(ctx)
			return found, errors.Join(err, failure.Err())
		}))
	}
	return errors.Join(errs...)
}

func (d *Deliverer) logError(ctx context.Context, err error) {
	d.Telemetry.Log.ErrorContext(ctx, "cannot deliver messages; will try again", "error", err)
}
