package load

import (
	"context"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// MaxCounted keeps a look at a large backlog from adding much to it. A tenant's
// pending work is counted less far, because the console may ask every second.
const MaxCounted, maxCountedOfTenant = 100_000, 10_000

// The names of backlogs. That of a channel is Deliver and the channel's name.
const (
	Dispatch = "dispatch"
	CleanUp  = "clean-up"
	Deliver  = "deliver:"
)

// Status is the work that is pending, and the channels that are failing, longest first.
type Status struct {
	Backlogs map[string]db.GetBacklogsRow
	Failures []db.ListChannelFailuresRow
}

// StatusOf reads one tenant's.
func StatusOf(ctx context.Context, q *db.Queries, tenant string) (Status, error) {
	return readStatus(ctx, q, db.GetBacklogsParams{TenantID: tenant, MaxRows: maxCountedOfTenant})
}

// StatusOfAll reads that of the whole database. It does not count the work that waits for a time.
func StatusOfAll(ctx context.Context, q *db.Queries) (Status, error) {
	return readStatus(ctx, q, db.GetBacklogsParams{AllTenants: true, MaxRows: MaxCounted})
}

func readStatus(ctx context.Context, q *db.Queries, of db.GetBacklogsParams) (Status, error) {
	rows, err := q.GetBacklogs(ctx, of)
	if err != nil {
		return Status{}, err
	}
	status := Status{Backlogs: make(map[string]db.GetBacklogsRow)}
	for _, row := range rows {
		name := Deliver + row.Channel // deliveries and messages count together
		switch row.Queue {
		case queue.OfEvents:
			name = Dispatch
		case queue.OfDecisions:
			name = CleanUp
		}
		sum, most := status.Backlogs[name], int64(of.MaxRows)
		row.Due, row.Waiting, row.ErrorCode = min(row.Due+sum.Due, most), min(row.Waiting+sum.Waiting, most), max(row.ErrorCode, sum.ErrorCode)
		row.OldestSeconds, row.RetryingSeconds = max(row.OldestSeconds, sum.OldestSeconds), max(row.RetryingSeconds, sum.RetryingSeconds)
		status.Backlogs[name] = row
	}
	status.Failures, err = q.ListChannelFailures(ctx, db.ListChannelFailuresParams{TenantID: of.TenantID, AllTenants: of.AllTenants, Several: queue.SeveralFailures})
	return status, err
}
