package deliver

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

const (
	renewEvery = queue.Lease / 3
	// gatherFor lets outcomes pile up, so that many share a commit.
	gatherFor = 5 * time.Millisecond
)

// ledger renews the leases of a lane's messages until it has stored their outcomes.
type ledger struct {
	*Deliverer
	pending queue.Signal

	mu       sync.Mutex
	held     map[*message]struct{}
	members  int // of the messages that are held
	outcomes []outcome
}

func newLedger(d *Deliverer) *ledger {
	return &ledger{Deliverer: d, pending: queue.NewSignal(), held: make(map[*message]struct{})}
}

func (l *ledger) hold(messages []*message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range messages {
		l.held[m] = struct{}{}
		l.members += len(m.EventIDs)
	}
}

func (l *ledger) load() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.members
}

func (l *ledger) record(o outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes = append(l.outcomes, o)
	l.pending.Ring()
}

// keep keeps the ledger, past the end of ctx, until stop is called. stop stores
// the last outcomes before it returns.
func (l *ledger) keep(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var group sync.WaitGroup
	group.Go(func() {
		renew := time.NewTicker(renewEvery)
		defer renew.Stop()
		for ctx.Err() == nil {
			var err error
			select {
			case <-renew.C:
				err = l.renew(ctx)
			case <-l.pending:
				queue.Sleep(ctx, gatherFor)
				err = l.store(ctx)
			case <-ctx.Done():
			}
			if err != nil {
				l.logError(ctx, err)
				queue.Sleep(ctx, queue.ErrorPause)
			}
		}
		if err := l.store(ctx); err != nil {
			l.logError(ctx, err) // these messages are sent again, under their ids, when their leases end
		}
	})
	return func() { cancel(); group.Wait() }
}

func (l *ledger) renew(ctx context.Context) error {
	renew := db.RenewMessagesParams{LeaseSeconds: queue.Lease.Seconds()}
	l.mu.Lock()
	for m := range l.held {
		renew.TenantIDs, renew.IDs, renew.Leases = append(renew.TenantIDs, m.TenantID), append(renew.IDs, m.ID), append(renew.Leases, m.lease)
	}
	l.mu.Unlock()
	if len(renew.IDs) == 0 {
		return nil
	}
	return queue.LossyTx(ctx, l.Pool, func(ctx context.Context, q *db.Queries) error {
		return cmp.Or(q.YieldToHosts(ctx), q.RenewMessages(ctx, renew))
	})
}

// store writes the outcomes so far. If it cannot, it keeps them for next time.
func (l *ledger) store(ctx context.Context) error {
	l.mu.Lock()
	outcomes := l.outcomes
	l.mu.Unlock()
	if len(outcomes) == 0 {
		return nil
	}

	var p db.RecordMessagesParams
	dueNow := false
	for _, o := range outcomes {
		p.TenantIDs, p.IDs, p.Leases = append(p.TenantIDs, o.TenantID), append(p.IDs, o.ID), append(p.Leases, o.lease)
		p.Statuses, p.Attempts = append(p.Statuses, string(o.status)), append(p.Attempts, o.attempts)
		p.Quiets, p.WaitSeconds = append(p.Quiets, o.quiet), append(p.WaitSeconds, o.wait.Seconds())
		p.ErrorCodes = append(p.ErrorCodes, string(o.code))
		p.ErrorMessages = append(p.ErrorMessages, content.Clip(o.text, queue.MaxErrorBytes))
		dueNow = dueNow || o == o.waits(0)
	}
	if err := queue.Tx(ctx, l.Pool, func(ctx context.Context, q *db.Queries) error {
		return cmp.Or(q.YieldToHosts(ctx), q.RecordMessages(ctx, p))
	}); err != nil {
		l.pending.Ring()
		return err
	}
	if dueNow {
		l.Wake()
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	for _, o := range outcomes {
		delete(l.held, o.message)
		l.members -= len(o.EventIDs)
	}
	l.outcomes = append([]outcome(nil), l.outcomes[len(outcomes):]...)
	return nil
}
