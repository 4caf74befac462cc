package deliver

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// pileUpFor lets outcomes pile up, so that many share a commit.
const pileUpFor = 5 * time.Millisecond

// recorder renews the leases of a worker's messages until it has stored their outcomes.
type recorder struct {
	*worker
	added queue.Signal

	mu        sync.Mutex
	claimed   map[*message]struct{}
	outcomes  []*outcome
	succeeded map[string]struct{} // the tenants with a success that is not recorded yet
}

func newRecorder(w *worker) *recorder {
	return &recorder{worker: w, added: queue.NewSignal(), claimed: make(map[*message]struct{}), succeeded: make(map[string]struct{})}
}

func (r *recorder) hold(messages []*message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range messages {
		r.claimed[m] = struct{}{}
	}
}

func (r *recorder) add(o *outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outcomes = append(r.outcomes, o); o.status == contract.DeliverySent {
		r.succeeded[o.TenantID] = struct{}{}
	}
	r.added.Ring()
}

// start records, past the end of ctx, until stop is called. stop stores the last outcomes before it returns.
func (r *recorder) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var group sync.WaitGroup
	group.Go(func() {
		renew := time.NewTicker(queue.RenewEvery)
		defer renew.Stop()
		for ctx.Err() == nil {
			var err error
			select {
			case <-renew.C:
				err = r.renew(ctx)
			case <-r.added:
				queue.Sleep(ctx, pileUpFor)
				err = r.record(ctx)
			case <-ctx.Done():
			}
			if err != nil {
				r.failed(ctx, err)
				r.added.Ring()
				queue.Sleep(ctx, queue.ErrorPause)
			}
		}
		if err := r.record(ctx); err != nil {
			r.failed(ctx, err) // these messages are sent again, under their ids, when their leases end
		}
	})
	return func() { cancel(); group.Wait() }
}

func (r *recorder) renew(ctx context.Context) error {
	p := db.RenewMessagesParams{LeaseSeconds: queue.Lease.Seconds()}
	r.mu.Lock()
	for m := range r.claimed {
		p.TenantIDs, p.IDs, p.Leases = append(p.TenantIDs, m.TenantID), append(p.IDs, m.ID), append(p.Leases, m.lease)
	}
	r.mu.Unlock()
	if len(p.IDs) == 0 {
		return nil
	}
	return queue.Quick(r.Pool).RenewMessages(ctx, p)
}

// record stores the outcomes so far. It keeps for next time those that it cannot store.
func (r *recorder) record(ctx context.Context) error {
	r.mu.Lock()
	outcomes := r.outcomes
	r.mu.Unlock()
	if len(outcomes) == 0 {
		return r.recordSuccesses(ctx)
	}
	locked, err := queue.Durable(r.Pool).RecordOutcomes(ctx, columnsOf(outcomes))
	if err != nil {
		return err
	}

	r.mu.Lock()
	r.outcomes = slices.Clone(r.outcomes[len(outcomes):])
	for i, o := range outcomes {
		if slices.Contains(locked, int32(i+1)) {
			r.outcomes = append(r.outcomes, o)
			continue
		}
		if delete(r.claimed, o.message); o.probe || o.status == contract.DeliveryPending && o.wait == 0 {
			r.messagesDue.Ring()
		}
	}
	r.mu.Unlock()
	if len(locked) > 0 {
		r.added.Ring()
	}
	return r.recordSuccesses(ctx)
}

func columnsOf(outcomes []*outcome) db.RecordOutcomesParams {
	var p db.RecordOutcomesParams
	var events, codes []string
	for _, o := range outcomes {
		events, codes = events[:0], codes[:0]
		for _, i := range o.items {
			if i.withheld != "" || o.status == contract.DeliverySent {
				events, codes = append(events, strconv.FormatInt(i.ID, 10)), append(codes, string(i.withheld))
			}
		}
		var sentTo string
		if o.Address == "" {
			sentTo = content.Clip(o.to, queue.MaxErrorBytes)
		}
		p.TenantIDs, p.IDs, p.Leases, p.SentTo = append(p.TenantIDs, o.TenantID), append(p.IDs, o.ID), append(p.Leases, o.lease), append(p.SentTo, sentTo)
		p.Statuses, p.Attempts, p.Lanes = append(p.Statuses, string(o.status)), append(p.Attempts, o.attempts), append(p.Lanes, o.lane)
		p.WaitsFor, p.WaitSeconds = append(p.WaitsFor, o.waitsFor), append(p.WaitSeconds, o.wait.Seconds())
		p.ErrorCodes, p.ErrorMessages = append(p.ErrorCodes, string(o.code)), append(p.ErrorMessages, content.Clip(o.text, queue.MaxErrorBytes))
		p.DeliveryEvents, p.DeliveryCodes = append(p.DeliveryEvents, queue.ArrayLiteral(events)), append(p.DeliveryCodes, queue.ArrayLiteral(codes))
	}
	return p
}

// recordSuccesses ends the failures of the channel for the tenants that have had a success, and so releases their backlog.
func (r *recorder) recordSuccesses(ctx context.Context) error {
	r.mu.Lock()
	tenants := slices.Collect(maps.Keys(r.succeeded))
	clear(r.succeeded)
	r.mu.Unlock()
	if len(tenants) == 0 {
		return nil
	}
	released, err := queue.Quick(r.Pool).ClearChannelFailures(ctx, db.ClearChannelFailuresParams{TenantIDs: tenants, Channels: []string{r.name}})
	if released > 0 {
		r.messagesDue.Ring()
	}
	return err
}
