package commands

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/deliver"
)

const (
	statsBuckets    = 60
	defaultMinutes  = 24 * 60
	maxMinutes      = 7 * 24 * 60
	maxBacklogCount = 100_000
)

func (h *Handlers) getNotificationStats(ctx context.Context, c caller, in contract.StatsInput) (out contract.Stats, err error) {
	if in.Minutes < 0 || in.Minutes > maxMinutes {
		return out, contract.Errorf(contract.CodeInvalidField, "minutes", "must be between 1 and %d", maxMinutes)
	}
	if out.Now, err = c.Now(ctx); err != nil {
		return out, err
	}
	out.Now = out.Now.UTC()
	events, err := c.GetEventBacklog(ctx, db.GetEventBacklogParams{TenantID: c.tenant, MaxRows: maxBacklogCount})
	if err != nil {
		return out, err
	}
	out.Events = backlogOf(events)

	// A channel with no adapter can have a backlog too.
	channels, err := c.ListFailedChannels(ctx, c.tenant)
	if err != nil {
		return out, err
	}
	waiting, err := c.ListWaitingChannels(ctx)
	if err != nil {
		return out, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(channels, waiting, h.Channels.Names())))) {
		row, err := c.GetChannelBacklog(ctx, db.GetChannelBacklogParams{TenantID: c.tenant, Channel: name, MaxRows: maxBacklogCount})
		if err != nil {
			return out, err
		}
		if _, configured := h.Channels[name]; !configured && row == (db.GetChannelBacklogRow{}) {
			continue // it is another tenant's
		}
		out.Channels = append(out.Channels, contract.ChannelBacklog{Channel: name, Backlog: backlogOf(db.GetEventBacklogRow(row))})
	}

	bucket := time.Duration(cmp.Or(in.Minutes, defaultMinutes)) * time.Minute / statsBuckets
	out.BucketSeconds = int(bucket.Seconds())
	out.Buckets, err = countOverTime(ctx, c, out.Now, bucket)
	return out, err
}

func backlogOf(row db.GetEventBacklogRow) contract.Backlog {
	return contract.Backlog{Due: int(row.Due), OldestSeconds: row.OldestSeconds, Waiting: int(row.Waiting), Failed: int(row.Failed)}
}

func countOverTime(ctx context.Context, c caller, now time.Time, bucket time.Duration) ([]contract.StatsBucket, error) {
	since, seconds := now.Truncate(bucket).Add(-(statsBuckets-1)*bucket), int32(bucket.Seconds())
	buckets := make([]contract.StatsBucket, statsBuckets)
	for i := range buckets {
		buckets[i].Start = since.Add(time.Duration(i) * bucket)
	}
	events, err := c.CountEventsOverTime(ctx, db.CountEventsOverTimeParams{TenantID: c.tenant, Since: since, BucketSeconds: seconds})
	if err != nil {
		return nil, err
	}
	for _, row := range events {
		b := &buckets[min(row.Bucket, statsBuckets-1)] // the clock has run on since now was read
		b.Events, b.EventsFailed = b.Events+int(row.Events), b.EventsFailed+int(row.Failed)
	}
	messages, err := c.CountMessagesOverTime(ctx, db.CountMessagesOverTimeParams{
		TenantID: c.tenant, Since: since, BucketSeconds: seconds, FirstID: deliver.FirstMessageID(since),
	})
	for _, row := range messages {
		b := &buckets[min(row.Bucket, statsBuckets-1)]
		b.MessagesSent, b.MessagesFailed = b.MessagesSent+int(row.Sent), b.MessagesFailed+int(row.Failed)
	}
	return buckets, err
}
