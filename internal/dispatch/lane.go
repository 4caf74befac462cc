package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// A batch is sized to write about batchRows in about batchTime, whether that is
// many small events or one chunk of a huge one.
const (
	firstBatchEvents = 200
	maxBatchEvents   = 2000
	batchRows        = 20_000
	batchBytes       = 8 << 20
	batchTime        = 500 * time.Millisecond
)

// lane is a part of the queue that is batched by itself.
type lane struct {
	isFresh bool
	ready   queue.Signal
	size    atomic.Int32
	claims  atomic.Uint32
	turns   queue.Turns
}

func (l *lane) init(isFresh bool) {
	l.isFresh, l.ready = isFresh, queue.NewSignal()
	l.size.Store(firstBatchEvents)
}

// lock locks the lane's next events, and reports whether more may be waiting.
func (l *lane) lock(ctx context.Context, q *db.Queries) (rows []db.LockDueEventsRow, full bool, err error) {
	size := l.size.Load()
	if !l.isFresh {
		rows, err = q.LockDueEvents(ctx, db.LockDueEventsParams{MaxEvents: size, NewestFirst: l.claims.Add(1)%2 == 0})
	} else {
		err = l.turns.Take(func(from string) (last string, n int, err error) {
			fresh, err := q.LockNewEvents(ctx, db.LockNewEventsParams{MaxEvents: size, FromTenant: from, MaxTenants: queue.MaxTenants})
			for _, row := range fresh {
				rows, last = append(rows, db.LockDueEventsRow(row)), row.TenantID
			}
			return last, len(rows), err
		})
	}
	return withinBytes(rows), len(rows) >= int(size), err
}

// withinBytes keeps each tenant's events until they have used up its share of batchBytes.
func withinBytes(rows []db.LockDueEventsRow) []db.LockDueEventsRow {
	used := make(map[string]int)
	for _, row := range rows {
		used[row.TenantID] = 0
	}
	kept := rows[:0]
	total := 0
	for _, row := range rows {
		if used[row.TenantID] < batchBytes/len(used) && total < 4*batchBytes {
			kept = append(kept, row)
			used[row.TenantID] += int(row.PayloadBytes)
			total += int(row.PayloadBytes)
		}
	}
	return kept
}

// resize fits the next batch to what the last one held and took.
func (l *lane) resize(b *batch) {
	events := len(b.events)
	size := min(events*batchRows/max(b.candidates, 1), events*batchBytes/max(b.payloadBytes, 1), maxBatchEvents)
	if time.Since(b.claimed) > batchTime && events > 1 {
		size = min(size, events/2)
	}
	l.size.Store(int32(max(size, 1)))
}

// chunkFor is how many users each of so many events may reach in one batch.
// It leaves room for audiences a few times the average.
func chunkFor(events int) int {
	return min(4*batchRows/events, batchRows)
}
