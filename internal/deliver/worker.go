package deliver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
)

// worker is one channel in one call of Run or Drain.
type worker struct {
	*Deliverer
	hostcall.Channel
	name string
	// immediate says that the channel is for news, as push and SMS are.
	immediate bool
	// hasDevices says that a user's addresses are those that they have registered, and never the directory's.
	hasDevices bool
	// categories are those that this process knows to use the channel. It leaves the work of any other alone.
	categories []string
	// failed is told of an error that a batch met after its claim.
	failed func(context.Context, error)

	deliveriesDue, messagesDue                                  queue.Signal
	urgentDeliveries, deliveries, urgentMessages, otherMessages queue.Turns

	senders  *senders
	recorder *recorder
	// Urgent messages have a slow path of their own, which a backlog of digests cannot fill.
	slow, slowUrgent hostcall.SlowPath
	// yieldsTurn holds the tenants whose urgent messages have just met a slow host. Other
	// messages go first until yieldUntil, so that they do not wait for that host too.
	yieldsTurn map[string]bool
	yieldUntil time.Time
	// failures counts failed sends. Each may have placed a hold that a message's last look has not seen.
	failures       atomic.Int64
	batches, sends sync.WaitGroup
}

func (d *Deliverer) newWorker(name string, failed func(context.Context, error)) *worker {
	w := &worker{
		Deliverer: d, Channel: d.Channels[name], name: name, categories: d.Catalog.CategoriesOn(name), failed: failed,
		deliveriesDue: queue.NewSignal(), messagesDue: queue.NewSignal(), yieldsTurn: make(map[string]bool),
	}
	w.immediate, w.senders, w.recorder = channel.IsImmediate(w.Adapter), newSenders(w.Limits), newRecorder(w)
	_, w.hasDevices = w.Adapter.(channel.DeviceAdapter)
	lanes := func(of string, names ...string) queue.Lanes {
		return queue.Lanes{Queue: of, Channel: name, Names: names}
	}
	w.urgentDeliveries.Lanes, w.deliveries.Lanes = lanes(queue.OfDeliveries, queue.LaneUrgent), lanes(queue.OfDeliveries, queue.LaneTimed)
	w.urgentMessages.Lanes = lanes(queue.OfMessages, queue.LaneUrgent)
	w.urgentMessages.Skip = func(tenant string) bool {
		return w.senders.isStalled(tenant) || w.slowUrgent.Full(tenant) || w.yieldsTurn[tenant]
	}
	w.otherMessages.Lanes = lanes(queue.OfMessages, queue.LaneNew, queue.LaneTimed, queue.LaneRetry)
	w.otherMessages.Skip = func(tenant string) bool { return w.senders.isStalled(tenant) || w.slow.Full(tenant) }
	return w
}

func (w *worker) lanes() []queue.Lanes {
	return []queue.Lanes{w.urgentDeliveries.Lanes, w.deliveries.Lanes, w.urgentMessages.Lanes, w.otherMessages.Lanes}
}

// run starts no send once ctx has ended. Those under way go on until drainCtx does.
func (w *worker) run(ctx, drainCtx context.Context) {
	defer w.recorder.start(ctx)()
	var gathering sync.WaitGroup
	gathering.Go(func() { queue.Work(ctx, w.deliveriesDue, func() (bool, error) { return w.gather(ctx) }, w.logError) })
	queue.Work(ctx, w.messagesDue, func() (bool, error) { return w.deliverNext(ctx, drainCtx) }, w.logError)
	gathering.Wait()
	w.wait()
}

// drainOnce sends all that is due and records the outcomes, which may make more due.
func (w *worker) drainOnce(ctx context.Context) (found bool, err error) {
	if err := queue.Drain(ctx, func() (bool, error) { return w.gather(ctx) }); err != nil {
		return false, err
	}
	defer w.recorder.start(ctx)()
	defer w.wait()
	err = queue.Drain(ctx, func() (bool, error) {
		claimed, err := w.deliverNext(ctx, ctx)
		found = found || claimed
		return claimed, err
	})
	return found, err
}

// wait returns when every claimed message has an outcome.
func (w *worker) wait() {
	w.batches.Wait()
	w.slow.Wait()
	w.slowUrgent.Wait()
	w.sends.Wait()
}

// deliverNext claims as many messages as can start soon, and reports whether there were any.
func (w *worker) deliverNext(ctx, drainCtx context.Context) (found bool, err error) {
	room := w.senders.waitForRoom(ctx)
	if room == 0 {
		return false, nil
	}
	// Nothing else is claimed until urgent messages have their senders, or have gone on the slow path.
	b, err := w.claim(ctx, &w.urgentMessages, room)
	if b != nil {
		b.slow = &w.slowUrgent
		started := time.Now()
		if w.deliverBatch(ctx, drainCtx, b); time.Since(started) >= hostcall.Patience {
			for _, m := range b.messages {
				w.yieldsTurn[m.TenantID] = true
			}
			w.yieldUntil = time.Now().Add(hostcall.Patience)
		}
	}
	if b != nil || err != nil {
		return b != nil, err
	}
	if b, err = w.claim(ctx, &w.otherMessages, room); b != nil {
		b.slow = &w.slow
		w.batches.Go(func() { w.deliverBatch(ctx, drainCtx, b) })
	}
	yielded := len(w.yieldsTurn) > 0
	if b == nil || time.Now().After(w.yieldUntil) {
		clear(w.yieldsTurn)
	}
	return b != nil || yielded, err
}
