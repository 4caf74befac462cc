package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

const (
	stuckAfter = 5 * time.Minute
	// maxCounted keeps a look at a large backlog from adding much to it.
	maxCounted = 100_000
)

// ErrStuck is work that is due and that no process takes.
var ErrStuck = errors.New("work is stuck")

// Health returns nil if the schema is in order and nothing is stuck.
func (u *Upkeep) Health(ctx context.Context) error {
	backlogs, err := u.backlogs(ctx)
	if err != nil {
		return err
	}
	var stuck []error
	for _, b := range backlogs {
		if age := time.Duration(b.OldestSeconds) * time.Second; age >= stuckAfter {
			stuck = append(stuck, fmt.Errorf("%w: %s has %d due, the oldest for %v", ErrStuck, queueName(b), b.Due, age))
		}
	}
	return errors.Join(stuck...)
}

func queueName(b db.GetBacklogsRow) string {
	if b.Channel == "" {
		return "dispatch"
	}
	return "deliver:" + b.Channel
}

// backlogs lets callers who come together share one query, since anybody may ask for /healthz.
func (u *Upkeep) backlogs(ctx context.Context) ([]db.GetBacklogsRow, error) {
	look := u.looks.DoChan("", func() (any, error) {
		if err := u.CheckSchema(ctx); err != nil {
			return nil, err
		}
		var rows []db.GetBacklogsRow
		err := queue.Tx(ctx, u.Pool, func(ctx context.Context, q *db.Queries) (err error) {
			unknown, err := u.unknownChannels(ctx, q)
			if err != nil {
				return err
			}
			channels := append(u.Deliverer.Channels.Names(), unknown...)
			rows, err = q.GetBacklogs(ctx, db.GetBacklogsParams{Channels: channels, MaxRows: maxCounted})
			return err
		})
		return rows, err
	})
	select {
	case result := <-look:
		rows, _ := result.Val.([]db.GetBacklogsRow)
		return rows, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// observeBacklog queries only when a reader collects.
func (u *Upkeep) observeBacklog() (metric.Registration, error) {
	meter := u.Telemetry.Meter
	size, sizeErr := meter.Int64ObservableGauge("belfry.backlog.size",
		metric.WithDescription("Work that waits for nothing but a worker. Every process reports the whole database's."))
	age, ageErr := meter.Float64ObservableGauge("belfry.backlog.age", metric.WithUnit("s"),
		metric.WithDescription("How long the oldest of that work has waited."))
	if err := cmp.Or(sizeErr, ageErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		backlogs, err := u.backlogs(ctx)
		for _, b := range backlogs {
			queue := metric.WithAttributes(attribute.String("queue", queueName(b)))
			o.ObserveInt64(size, b.Due, queue)
			o.ObserveFloat64(age, b.OldestSeconds, queue)
		}
		return err
	}, size, age)
}

// ErrChannelFailing is a channel on which nothing gets through.
var ErrChannelFailing = errors.New("a channel is failing")
