package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
)

// A batch is sized to write about batchRows, whether that is many small events or one chunk of a huge one.
const (
	firstBatchEvents = 200
	maxBatchEvents   = 2000
	batchRows        = 20_000
	batchBytes       = 8 << 20
)

// claimer makes batches of the events in some lanes.
type claimer struct {
	ready queue.Signal
	turns queue.Turns
	slow  hostcall.SlowPath
	size  atomic.Int32
}

func newClaimer(lanes queue.Lanes) *claimer {
	c := &claimer{ready: queue.NewSignal()}
	c.turns.Lanes, c.turns.Skip = lanes, c.slow.Full
	c.size.Store(firstBatchEvents)
	return c
}

// batch is the events under one lease.
type batch struct {
	lease   int64
	claimed time.Time // by this process's clock
	events  []*event
}

// claim returns nil if nothing is due.
func (r *run) claim(ctx context.Context, c *claimer) (*batch, error) {
	b := &batch{lease: queue.NewLease(), claimed: time.Now()}
	found, err := c.turns.Take(ctx, r.Pool, int(c.size.Load()), func(lines []queue.Line, share int) (int, error) {
		claim := db.ClaimEventsParams{Lease: b.lease, LeaseSeconds: queue.Lease.Seconds(), BytesEach: int32(batchBytes / len(lines))}
		claim.TenantIDs, claim.Lanes, claim.Shares = queue.Columns(lines, share)
		rows, err := queue.Quick(r.Pool).ClaimEvents(ctx, claim)
		for _, row := range rows {
			b.events = append(b.events, &event{ClaimEventsRow: row})
		}
		if len(rows) >= share {
			c.ready.Ring() // for another worker
		}
		return len(rows), err
	})
	if !found {
		return nil, err
	}
	return b, err
}

// resize fits the next batch to the audiences of the last.
func (c *claimer) resize(events []*event) {
	counted, candidates := 0, 1
	for _, e := range events {
		if e.members == nil || e.released == nil { // a group that was not read says nothing of its size
			counted, candidates = counted+1, candidates+len(e.candidates)
		}
	}
	c.size.Store(int32(min(max(counted*batchRows/candidates, 1), maxBatchEvents)))
}

// chunk is how many users each event of the batch may reach. It leaves room for audiences a few times the average.
func (b *batch) chunk() int { return min(4*batchRows/len(b.events), batchRows) }
