package upkeep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/queue"
)

const stuckAfter = 5 * time.Minute

var (
	// ErrStuck is work that no process takes, or that keeps failing inside Belfry or in a callback.
	ErrStuck = errors.New("work is stuck")
	// ErrChannelFailing is a channel on which nothing gets through.
	ErrChannelFailing = errors.New("a channel is failing")
)

// Health returns nil if the schema is in order, nothing is stuck, and no channel is failing.
func (u *Upkeep) Health(ctx context.Context) error {
	status, err := u.status(ctx)
	if err != nil {
		return err
	}
	seconds := func(s float64) time.Duration { return time.Duration(s) * time.Second }
	var troubles []error
	for _, name := range slices.Sorted(maps.Keys(status.Backlogs)) {
		b := status.Backlogs[name]
		if age := seconds(b.OldestSeconds); age >= stuckAfter {
			troubles = append(troubles, fmt.Errorf("%w: %s has %d due, the oldest for %v", ErrStuck, name, b.Due, age))
		}
		if age := seconds(b.RetryingSeconds); age >= stuckAfter {
			troubles = append(troubles, fmt.Errorf("%w: %s has met %s for %v", ErrStuck, name, b.ErrorCode, age))
		}
	}
	const maxNamed = 10
	for _, f := range status.Failures[:min(len(status.Failures), maxNamed)] {
		if seconds(f.Seconds) >= stuckAfter {
			troubles = append(troubles, fmt.Errorf("%w: %s, since %s: %s", ErrChannelFailing, channelOf(f), f.Since.UTC().Format(time.RFC3339), f.ErrorMessage))
		}
	}
	return errors.Join(troubles...)
}

func channelOf(f db.ListChannelFailuresRow) string {
	if f.TenantID == "" {
		return f.Channel
	}
	return fmt.Sprintf("%s of the tenant %q", f.Channel, f.TenantID)
}

// status lets callers who come together share one look, since anybody may ask for /healthz.
func (u *Upkeep) status(ctx context.Context) (load.Status, error) {
	look := u.looks.DoChan("", func() (any, error) {
		if err := queue.CheckSchema(ctx, u.Pool); err != nil {
			return nil, err
		}
		return load.StatusOfAll(ctx, queue.Quick(u.Pool))
	})
	select {
	case result := <-look:
		status, _ := result.Val.(load.Status)
		return status, result.Err
	case <-ctx.Done():
		return load.Status{}, ctx.Err()
	}
}

// observe queries only when a reader collects.
func (u *Upkeep) observe() (metric.Registration, error) {
	meter := u.Telemetry.Meter
	size, sizeErr := meter.Int64ObservableGauge("belfry.backlog.size",
		metric.WithDescription("Work that waits for nothing but a worker. Every process reports the whole database's."))
	age, ageErr := meter.Float64ObservableGauge("belfry.backlog.age", metric.WithUnit("s"),
		metric.WithDescription("How long the oldest of that work has waited."))
	failing, failingErr := meter.Float64ObservableGauge("belfry.channel.failing", metric.WithUnit("s"),
		metric.WithDescription("How long a channel's sends have failed with no success, for the tenant where that is longest."))
	if err := errors.Join(sizeErr, ageErr, failingErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		status, err := u.status(ctx)
		if err != nil {
			return err
		}
		queues, longest := append(slices.Collect(maps.Keys(status.Backlogs)), load.Dispatch, load.CleanUp), make(map[string]float64)
		for name := range u.Channels {
			queues, longest[name] = append(queues, load.Deliver+name), 0
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(queues))) {
			of := metric.WithAttributes(attribute.String("queue", name))
			o.ObserveInt64(size, status.Backlogs[name].Due, of)
			o.ObserveFloat64(age, status.Backlogs[name].OldestSeconds, of)
		}
		for _, f := range status.Failures {
			longest[f.Channel] = max(longest[f.Channel], f.Seconds)
		}
		for name, seconds := range longest {
			o.ObserveFloat64(failing, seconds, metric.WithAttributes(attribute.String("channel", name)))
		}
		return nil
	}, size, age, failing)
}
