package deliver

import (
	"context"
	"time"

	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
)

// batchDeliveries bounds what one claim holds in memory, beyond a message for each line.
const batchDeliveries = 5000

// batch is the messages under one lease.
type batch struct {
	lease    int64
	messages []*message
	events   map[int64]*content.Event
	slow     *hostcall.SlowPath
}

// claim leases up to room messages from the lines whose turn it is. It returns nil if nothing is due.
func (w *worker) claim(ctx context.Context, turns *queue.Turns, room int) (*batch, error) {
	b, q := &batch{lease: queue.NewLease()}, queue.Quick(w.Pool)
	found, err := turns.Take(ctx, w.Pool, room, func(lines []queue.Line, share int) (int, error) {
		claim := db.ClaimMessagesParams{
			Channel: w.name, Categories: w.categories, Lease: b.lease, LeaseSeconds: queue.Lease.Seconds(),
			DeliveriesEach: int32(batchDeliveries / len(lines)),
		}
		open, probes, err := w.takeProbes(ctx, q, lines)
		if err != nil {
			return 0, err
		}
		claim.TenantIDs, claim.Lanes, claim.Shares = queue.Columns(open, share)
		isProbe := make(map[string]bool, len(probes))
		for _, p := range probes {
			claim.ProbeTenants, claim.ProbeIDs = append(claim.ProbeTenants, p.TenantID), append(claim.ProbeIDs, p.ID)
			isProbe[p.TenantID] = true
		}
		rows, err := q.ClaimMessages(ctx, claim)
		claimedAt := time.Now()
		for _, row := range rows {
			b.messages = append(b.messages, &message{ClaimMessagesRow: row, lease: b.lease, claimedAt: claimedAt, probe: isProbe[row.TenantID]})
		}
		return len(rows), err
	})
	if !found {
		return nil, err
	}
	if err := w.splitByDevice(ctx, b); err != nil {
		w.retryAll(ctx, b.messages, err)
		b.messages = nil
	}
	w.recorder.hold(b.messages)
	w.senders.expect(b.messages)
	return b, err
}
