package commands

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
)

const (
	statsBuckets   = 60
	defaultMinutes = 24 * 60
	maxMinutes     = 7 * 24 * 60
)

func (h *Handlers) getNotificationStats(ctx context.Context, c caller, in contract.StatsInput) (out contract.Stats, err error) {
	if in.Minutes < 0 || in.Minutes > maxMinutes {
		return out, contract.Errorf(contract.CodeInvalidField, "minutes", "must be between 1 and %d", maxMinutes)
	}
	if out.Now, err = c.Now(ctx); err != nil {
		return out, err
	}
	out.Now = out.Now.UTC()
	if err := h.readBacklogs(ctx, c, &out); err != nil {
		return out, err
	}

	bucket := time.Duration(cmp.Or(in.Minutes, defaultMinutes)) * time.Minute / statsBuckets
	out.BucketSeconds = int(bucket.Seconds())
	out.Buckets, err = countOverTime(ctx, c, out.Now, bucket)
	return out, err
}

func (h *Handlers) readBacklogs(ctx context.Context, c caller, out *contract.Stats) error {
	status, err := load.StatusOf(ctx, c.Queries, c.tenant)
	if err != nil {
		return err
	}
	failedEvents, err := c.CountFailedEvents(ctx, db.CountFailedEventsParams{TenantID: c.tenant, MaxRows: load.MaxCounted})
	if err != nil {
		return err
	}
	backlog := func(name string, failed int64) contract.Backlog {
		b := status.Backlogs[name]
		backlog := contract.Backlog{Due: int(b.Due), OldestSeconds: b.OldestSeconds, Waiting: int(b.Waiting), Failed: int(failed)}
		if code := contract.Code(b.ErrorCode); code != "" {
			since := out.Now.Add(-time.Duration(b.RetryingSeconds * float64(time.Second)))
			backlog.Retrying = &contract.Retrying{Since: since, Code: code, Explanation: explanations[code]}
		}
		return backlog
	}
	out.Events = backlog(load.Dispatch, failedEvents)

	// A channel with no adapter can have a backlog too.
	rows, err := c.CountFailedMessages(ctx, db.CountFailedMessagesParams{TenantID: c.tenant, MaxRows: load.MaxCounted})
	failed := make(map[string]int64)
	for name := range h.Channels {
		failed[name] = 0
	}
	for name := range status.Backlogs {
		if channel, ok := strings.CutPrefix(name, load.Deliver); ok {
			failed[channel] = 0
		}
	}
	for _, row := range rows {
		failed[row.Channel] = row.Failed
	}
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		channel := contract.ChannelBacklog{Channel: name, Backlog: backlog(load.Deliver+name, failed[name])}
		for _, f := range status.Failures {
			if f.Channel == name {
				channel.Failing = &contract.ChannelFailure{Since: f.Since.UTC(), LatestAt: f.LatestAt.UTC(), Error: f.ErrorMessage, NextProbeAt: utc(f.NextProbeAt)}
			}
		}
		out.Channels = append(out.Channels, channel)
	}
	return err
}

func countOverTime(ctx context.Context, c caller, now time.Time, bucket time.Duration) ([]contract.StatsBucket, error) {
	since, seconds := now.Truncate(bucket).Add(-(statsBuckets-1)*bucket), int32(bucket.Seconds())
	buckets := make([]contract.StatsBucket, statsBuckets)
	for i := range buckets {
		buckets[i].Start = since.Add(time.Duration(i) * bucket)
	}
	events, err := c.CountEventsOverTime(ctx, db.CountEventsOverTimeParams{TenantID: c.tenant, Since: since, BucketSeconds: seconds, MaxRows: load.MaxCounted})
	if err != nil {
		return nil, err
	}
	for _, row := range events {
		b := &buckets[min(row.Bucket, statsBuckets-1)] // the clock has run on since now was read
		b.Events, b.EventsFailed = b.Events+int(row.Events), b.EventsFailed+int(row.Failed)
	}
	messages, err := c.CountMessagesOverTime(ctx, db.CountMessagesOverTimeParams{TenantID: c.tenant, Since: since, BucketSeconds: seconds})
	for _, row := range messages {
		b := &buckets[min(row.Bucket, statsBuckets-1)]
		b.MessagesSent, b.MessagesFailed = b.MessagesSent+int(row.Sent), b.MessagesFailed+int(row.Failed)
	}
	return buckets, err
}
