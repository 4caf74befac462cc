package deliver

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/queue"
)

const (
	defaultConcurrency = 16
	defaultTimeout     = 2 * time.Minute

	// feeders is two, so that one batch is made ready while the other is sent.
	feeders = 2
	// checkLasts is how long a message may wait for a sender after its last check.
	checkLasts = time.Second
	// maxHeld bounds the deliveries in a lane's hands, beyond one claim.
	maxHeld = 3 * maxClaimRows
)

// lane is one channel in one call of Run or Drain.
type lane struct {
	*Deliverer
	Channel
	name string

	ready   queue.Signal
	size    batchSize
	turns   queue.Turns
	slots   *slots
	limiter *rate.Limiter
	ledger  *ledger

	stragglers, senders sync.WaitGroup
}

func (d *Deliverer) newLane(name string) *lane {
	l := &lane{Deliverer: d, Channel: d.Channels[name], name: name, ready: queue.NewSignal(), ledger: newLedger(d)}
	concurrency := cmp.Or(l.Limits.Concurrency, defaultConcurrency)
	l.slots = newSlots(concurrency)
	l.limiter = rate.NewLimiter(cmp.Or(rate.Limit(l.Limits.PerSecond), rate.Inf), 1)
	l.size.set(concurrency)
	return l
}

func (l *lane) run(ctx, inHand context.Context) {
	defer l.ledger.keep(ctx)()
	var group sync.WaitGroup
	for range feeders {
		group.Go(func() {
			queue.Work(ctx, l.ready, func() (bool, error) { return l.deliverBatch(ctx, inHand) }, l.logError)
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
	if l.ledger.load() > maxHeld { // a slow host must not draw the whole backlog into memory
		return queue.Sleep(ctx, handOverTime), nil
	}
	b, err := l.claim(ctx)
	if err != nil {
		return false, err
	}
	if len(b.messages) == 0 {
		l.size.adjust(b.postponed, 0, 0)
		return b.postponed > 0, nil
	}
	l.ledger.hold(b.messages)
	if len(b.messages) >= int(l.size.get()) {
		l.ready.Ring() // for the other feeder
	}
	if err := l.read(ctx, b); err != nil {
		l.putBack(b.messages)
		return false, err
	}
	read := time.Now()
	// Access is asked last, so that its answers are the freshest.
	l.ask(ctx, b.messages, (*message).askDirectory, func(messages []*message) {
		l.ask(ctx, messages, (*message).askAccess, func(messages []*message) {
			l.sendAnswered(ctx, inHand, b, read, messages)
		})
	})
	return true, nil
}

// sendAnswered checks some messages of a batch that was read at some time, and starts their sends.
func (l *lane) sendAnswered(ctx, inHand context.Context, b *batch, read time.Time, messages []*message) {
	if time.Since(read) > checkLasts {
		var err error
		if b, err = l.reread(ctx, b, messages); err != nil {
			l.logError(ctx, err)
			l.putBack(messages)
			return
		}
	}
	fresh, cancel := context.WithTimeout(ctx, checkLasts)
	defer cancel()
	cleared, decided := l.check(ctx, b, messages)
	started := time.Now()
	sent := l.handOver(fresh, inHand, cleared)
	l.size.adjust(b.postponed+decided, sent, time.Since(started))
}

// ask puts one kind of question to the host, and passes on each wave of messages that has its answers.
func (l *lane) ask(ctx context.Context, messages []*message, question func(*message, *hostcall.Round), next func([]*message)) {
	round := l.Host.NewRound()
	for _, m := range messages {
		question(m, round)
	}
	hostcall.Resolve(ctx, round, messages, &l.stragglers, func(answered []*message) {
		if ctx.Err() != nil {
			l.putBack(answered)
		} else {
			next(answered)
		}
	})
}

// handOver starts a send for each message as the channel's limits allow. Those
// still there when ctx ends, as their check goes stale, are put back to be
// claimed and checked again.
func (l *lane) handOver(ctx, inHand context.Context, messages []*message) (sent int) {
	// Retries go last, so that one dead endpoint cannot take every sender.
	slices.SortStableFunc(messages, func(a, b *message) int { return cmp.Compare(a.rank(), b.rank()) })
	for ; sent < len(messages) && l.slots.take(ctx, messages[sent:]); sent++ {
		m := messages[sent]
		if l.limiter.Wait(ctx) != nil {
			l.slots.release(m.TenantID)
			<-ctx.Done() // the limiter refuses at once; do not claim again at once
			break
		}
		l.senders.Go(func() {
			defer l.slots.release(m.TenantID)
			l.ledger.record(l.send(inHand, m))
		})
	}
	l.putBack(messages[sent:])
	return sent
}

func (l *lane) putBack(messages []*message) {
	for _, m := range messages {
		l.ledger.record(m.waits(0))
	}
}
