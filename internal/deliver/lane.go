package deliver

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/belfry/belfry/internal/callback"
	"github.com/belfry/belfry/internal/executor"
	"github.com/belfry/belfry/internal/wake"
)

const (
	defaultConcurrency = 16
	defaultTimeout     = 2 * time.Minute

	// feeders is two, so that one batch is made ready while the other is sent.
	feeders = 2
	// A batch is sized to be handed to senders in about handOverTime, up to maxBatch messages.
	handOverTime = 150 * time.Millisecond
	maxBatch     = 1000
	// checkLasts is how long a message may wait for a sender after its last check.
	checkLasts = time.Second
)

// lane is one channel in one call of Run or Drain.
type lane struct {
	*Deliverer
	Channel
	name string

	ready   wake.Signal
	size    atomic.Int32
	turns   executor.Turns
	slots   *semaphore.Weighted
	limiter *rate.Limiter
	ledger  *ledger

	stragglers, senders sync.WaitGroup
}

func (d *Deliverer) newLane(name string) *lane {
	l := &lane{Deliverer: d, Channel: d.Channels[name], name: name, ready: wake.NewSignal(), ledger: newLedger(d)}
	concurrency := cmp.Or(l.Limits.Concurrency, defaultConcurrency)
	l.slots = semaphore.NewWeighted(int64(concurrency))
	l.limiter = rate.NewLimiter(cmp.Or(rate.Limit(l.Limits.PerSecond), rate.Inf), 1)
	l.size.Store(int32(min(concurrency, maxBatch)))
	return l
}

func (l *lane) run(ctx, inHand context.Context) {
	defer l.ledger.keep(ctx)()
	var group sync.WaitGroup
	for range feeders {
		group.Go(func() {
			l.ready.Serve(ctx, func() bool {
				claimed, err := l.deliverBatch(ctx, inHand)
				if err != nil {
					l.logError(ctx, err)
					wake.Sleep(ctx, executor.ErrorPause)
				}
				return claimed
			})
		})
	}
	group.Wait()
	l.settle()
}

func (l *lane) drain(ctx context.Context) error {
	for ctx.Err() == nil {
		stop := l.ledger.keep(ctx)
		claimed, err := l.deliverBatch(ctx, ctx)
		l.settle()
		stop()
		if err != nil || !claimed {
			return err
		}
	}
	return ctx.Err()
}

// settle waits until every claimed message has an outcome.
func (l *lane) settle() {
	l.stragglers.Wait()
	l.senders.Wait()
}

// deliverBatch starts the sends of one batch, and reports whether there was one.
// No send starts once ctx has ended; those under way go on until inHand does.
func (l *lane) deliverBatch(ctx, inHand context.Context) (claimed bool, err error) {
	b, err := l.claim(ctx)
	if err != nil || len(b.messages) == 0 {
		return err == nil && b.postponed, err
	}
	l.ledger.hold(b.messages)
	if len(b.messages) >= int(l.size.Load()) {
		l.ready.Ring() // for the other feeder
	}
	if err := l.read(ctx, b); err != nil {
		l.putBack(b.messages)
		return false, err
	}
	round := l.Host.NewRound()
	for _, m := range b.messages {
		m.ask(round)
	}
	callback.Resolve(ctx, round, b.messages, &l.stragglers, func(answered []*message) {
		if ctx.Err() != nil {
			l.putBack(answered)
			return
		}
		l.handOver(ctx, inHand, l.check(ctx, b, answered))
	})
	return true, nil
}

// handOver starts a send for each message as the channel's limits allow. Those
// whose check goes stale first are put back, to be claimed and checked again.
func (l *lane) handOver(ctx, inHand context.Context, messages []*message) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, checkLasts)
	defer cancel()
	sent := 0
	for _, m := range messages {
		if l.slots.Acquire(ctx, 1) != nil {
			break
		}
		if l.limiter.Wait(ctx) != nil {
			l.slots.Release(1)
			<-ctx.Done() // the limiter refuses at once; do not claim again at once
			break
		}
		sent++
		l.senders.Go(func() {
			defer l.slots.Release(1)
			l.ledger.record(l.send(inHand, m))
		})
	}
	l.putBack(messages[sent:])

	size := int(l.size.Load())
	if took := time.Since(started); took > handOverTime {
		size = (size + sent*int(handOverTime)/int(took)) / 2
	} else if len(messages) >= size/2 {
		size *= 2
	}
	l.size.Store(int32(min(max(size, 1), maxBatch)))
}

func (l *lane) putBack(messages []*message) {
	for _, m := range messages {
		l.ledger.record(m.waits(0))
	}
}
