package deliver

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

const (
	// probeEvery is how often a held channel is tried. The hold is a circuit breaker that all processes share.
	probeEvery = time.Minute
	// longestPause bounds what a service can ask for with RetryAfter.
	longestPause = 24 * time.Hour
	// oneAtATimeFor is how long after its pause an address gets one message at a time, so that few are refused.
	oneAtATimeFor = time.Hour
	// goneFor is how long new messages to an address that is gone fail too. After that it may have been mended.
	goneFor = time.Minute
)

func addressKey(address string) int64 {
	sum := sha256.Sum256([]byte(address))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// takeProbes returns the lines that are not held, and one message for each held channel whose probe this process has won.
func (w *worker) takeProbes(ctx context.Context, q *db.Queries, lines []queue.Line) (open []queue.Line, probes []db.TakeProbesRow, err error) {
	take := db.TakeProbesParams{Channel: w.name, Categories: w.categories, ProbeSeconds: probeEvery.Seconds()}
	for _, line := range lines {
		if line.Probe {
			take.TenantIDs = append(take.TenantIDs, line.TenantID)
		} else {
			open = append(open, line)
		}
	}
	if len(take.TenantIDs) > 0 {
		probes, err = q.TakeProbes(ctx, take)
	}
	return open, probes, err
}

func (w *worker) repeatProbe(ctx context.Context, tenant string) {
	if err := queue.Quick(w.Pool).RepeatProbe(ctx, db.RepeatProbeParams{TenantID: tenant, Channel: w.name}); err != nil {
		w.failed(ctx, err)
	}
}

// takeLastLook stops the messages that a hold or a caller's decision has come in the way of.
func (w *worker) takeLastLook(ctx context.Context, lease int64, messages []*message) error {
	q, read := queue.Quick(w.Pool), db.GetHoldsParams{Channel: w.name, Lease: lease, LeaseUntil: messages[0].Now.Add(queue.Lease)}
	for _, m := range messages {
		read.TenantIDs, read.IDs, read.AddressKeys = append(read.TenantIDs, m.TenantID), append(read.IDs, m.ID), append(read.AddressKeys, m.addressKey)
	}
	read.DistinctTenants = queue.Distinct(read.TenantIDs)
	holds, err := q.GetHolds(ctx, read)
	if err == nil && len(holds) > 0 && holds[0].HasDecisions {
		err = withholdDecided(ctx, q, messages)
	}
	for _, hold := range holds {
		m := messages[hold.Position-1]
		m.stopped = m.heldBy(hold)
	}
	if err != nil {
		return err
	}
	return readDevices(ctx, q, messages)
}

// withholdDecided cannot miss a decision that has been cleaned up, since a clean-up waits for a message's lease to end.
func withholdDecided(ctx context.Context, q *db.Queries, messages []*message) error {
	var items []*item
	var read db.GetDecisionsOnEventsParams
	for _, m := range messages {
		for _, i := range m.items {
			items = append(items, i)
			read.TenantIDs, read.EventIDs, read.UserIDs = append(read.TenantIDs, m.TenantID), append(read.EventIDs, i.ID), append(read.UserIDs, m.UserID)
		}
	}
	decisions, err := q.GetDecisionsOnEvents(ctx, read)
	for _, d := range decisions {
		items[d.Position-1].withheld = queue.CodeOf(d.Kind)
	}
	return err
}

// heldBy returns the outcome of a message that must not be sent now, or nil.
func (m *message) heldBy(hold db.GetHoldsRow) *outcome {
	switch {
	case hold.LeaseLost:
		return m.putBack() // which the fence will ignore
	case m.isEmpty():
		return m.emptied()
	case m.isFirstUrgentAttempt():
		return nil
	case hold.Gone && m.DueSince.Before(hold.HeldUntil):
		o := m.gone(errors.New(hold.ErrorMessage))
		o.attempts--
		return o
	case !hold.Gone && hold.HeldUntil.After(hold.Now):
		return m.waits(queue.WaitsForAddress, hold.HeldUntil.Sub(hold.Now))
	case hold.ChannelHeld && !m.probe:
		o := m.putBack()
		if m.Lane == queue.LaneUrgent { // which is never held
			o.lane = queue.LaneRetry
		}
		return o
	}
	// Users choose their devices. A slow one's backlog, waiting its turn, would keep everybody's messages behind it.
	m.oneAtATime = !m.Urgent && !m.toDevice() && hold.Now.Sub(hold.HeldUntil) < oneAtATimeFor
	return nil
}

// placeHolds records what a failed send says of its address and its channel. It does so before
// the sender is free again, so that the next send, in any process, already meets the hold.
func (w *worker) placeHolds(ctx context.Context, o *outcome, sendErr error) error {
	defer w.failures.Add(1)
	q, text := queue.Quick(w.Pool), content.Clip(o.text, queue.MaxErrorBytes)
	gone, pause := channel.IsGone(sendErr), min(channel.RetryWait(sendErr), longestPause)
	if gone {
		pause = goneFor
	} else if pause > 0 {
		o.waitsFor, o.wait = queue.WaitsForAddress, max(o.wait, pause)
	}
	if pause > 0 {
		if err := q.HoldAddress(ctx, db.HoldAddressParams{
			TenantID: o.TenantID, Channel: w.name, UserID: o.UserID, Address: o.Address, AddressKey: o.addressKey,
			Seconds: pause.Seconds(), Gone: gone, ErrorMessage: text,
		}); err != nil || gone {
			return err
		}
	}
	// An earlier success that is not recorded yet must not end the failure that this one starts.
	if err := w.recorder.recordSuccesses(ctx); err != nil {
		return err
	}
	held, err := q.RecordChannelFailure(ctx, db.RecordChannelFailureParams{
		TenantID: o.TenantID, Channel: w.name, UserID: o.UserID, Address: o.Address, ErrorMessage: text,
		Retryable: !channel.IsPermanent(sendErr), HoldAfter: queue.SeveralFailures, ProbeSeconds: probeEvery.Seconds(),
	})
	if err != nil || !held {
		return err
	}
	if o.status == contract.DeliveryPending {
		o.lane, o.wait = queue.LaneRetry, pause
	}
	return q.EndBackOffs(ctx, db.EndBackOffsParams{TenantID: o.TenantID, Channel: w.name})
}

// withoutStopped finishes the messages that have been stopped, and returns the rest.
func (w *worker) withoutStopped(ctx context.Context, messages []*message) []*message {
	return slices.DeleteFunc(messages, func(m *message) bool {
		if m.stopped != nil {
			w.finish(ctx, m.stopped)
		}
		return m.stopped != nil
	})
}
