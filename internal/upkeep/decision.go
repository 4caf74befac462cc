package upkeep

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// maxCleaners is enough that one huge clean-up does not hold up the small ones. One is kept for other tenants.
const maxCleaners = 3

// cleaners is what the goroutines that clean up share.
type cleaners struct {
	queue.Turns
	mu   sync.Mutex
	busy map[string]int // by tenant
}

func newCleaners() *cleaners {
	c := &cleaners{busy: make(map[string]int)}
	c.Lanes = queue.Lanes{Queue: queue.OfDecisions, Names: []string{queue.LaneNew, queue.LaneRetry}}
	c.Skip = func(tenant string) bool { return tenant != "" && c.add(tenant, 0) == maxCleaners-1 }
	return c
}

// add changes, and returns, how many work for a tenant.
func (c *cleaners) add(tenant string, n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy[tenant] += n; c.busy[tenant] == 0 {
		delete(c.busy, tenant)
	}
	return c.busy[tenant]
}

const (
	// Each statement of a clean-up covers up to this many events, or rows.
	chunkEvents, chunkRows = 500, 2000
	// longestSkipWait bounds the wait of a clean-up that has had to skip locked rows.
	longestSkipWait = 30 * time.Second
)

// cleanUp is one pass over the rows that a decision covers. Every step can be repeated,
// so a pass that is cut short, or has skipped a locked row, is simply made again.
type cleanUp struct {
	db.ClaimDecisionsRow
	q         *db.Queries
	lease     int64
	renewedAt *time.Time // shared by the erasures under one lease
	skipped   int32
}

var errLeaseLost = errors.New("another process has taken the clean-up over")

// cleanUpNext makes one pass for one decision, and reports whether there was one.
func (u *Upkeep) cleanUpNext(ctx context.Context, turns *cleaners) (found bool, err error) {
	c := &cleanUp{q: queue.Quick(u.Pool), lease: queue.NewLease(), renewedAt: new(time.Now())}
	found, err = turns.Take(ctx, u.Pool, 1, func(lines []queue.Line, _ int) (int, error) {
		tenants, lanes, _ := queue.Columns(lines, 1)
		rows, err := c.q.ClaimDecisions(ctx, db.ClaimDecisionsParams{Lease: c.lease, LeaseSeconds: queue.Lease.Seconds(), TenantIDs: tenants, Lanes: lanes})
		for _, row := range rows {
			c.ClaimDecisionsRow = row
			turns.add(row.TenantID, +1)
		}
		return len(rows), err
	})
	if !found {
		return false, err
	}
	defer turns.add(c.TenantID, -1)
	u.Wakeups.Decisions.Ring() // for another cleaner

	switch c.Kind {
	case queue.Cancel, queue.Retract:
		err = c.stopEvents(ctx)
	case queue.Unfollow:
		err = c.endSubscriptions(ctx, []string{c.SourceType}, []string{c.SourceID}, []string{c.UserID})
	case queue.Erase:
		return true, c.erase(ctx, time.Duration(u.Retention))
	case queue.Reschedule:
		err = u.reschedule(ctx, c)
	default:
		err = fmt.Errorf("this release does not know the decision %q", c.Kind)
	}
	return true, c.end(ctx, err)
}

// end deletes the decision if the pass was complete.
func (c *cleanUp) end(ctx context.Context, err error) error {
	if err == nil && c.skipped == 0 {
		return c.q.DeleteDecision(ctx, db.DeleteDecisionParams{TenantID: c.TenantID, SourceID: c.SourceID, SourceType: c.SourceType, UserID: c.UserID, ID: c.ID})
	}
	return c.release(ctx, err)
}

// release schedules another pass, and returns an error that is a fault.
func (c *cleanUp) release(ctx context.Context, err error) error {
	wait := policy.DispatchBackOff.After(c.Attempts, rand.Float64())
	release := db.ReleaseDecisionParams{TenantID: c.TenantID, SourceID: c.SourceID, SourceType: c.SourceType, UserID: c.UserID, ID: c.ID, Lease: c.lease}
	if err == nil || queue.HasSQLState(err, "55P03") || errors.Is(err, errLeaseLost) || ctx.Err() != nil { // 55P03 is a lock time-out
		err, wait = nil, min(wait, longestSkipWait)
	} else {
		release.ErrorCode, release.ErrorMessage = string(contract.CodeInternal), content.Clip(err.Error(), queue.MaxErrorBytes)
	}
	release.WaitSeconds = wait.Seconds()
	return errors.Join(err, c.q.ReleaseDecision(ctx, release))
}

// count notes the rows that a statement has skipped.
func (c *cleanUp) count(skipped int32, err error) error {
	c.skipped += skipped
	return err
}

// eachChunk calls step until it reports that there is no more, and keeps the lease meanwhile.
func (c *cleanUp) eachChunk(ctx context.Context, step func() (more bool, err error)) error {
	return queue.Drain(ctx, func() (bool, error) {
		if err := c.keepLease(ctx); err != nil {
			return false, err
		}
		return step()
	})
}

func (c *cleanUp) keepLease(ctx context.Context) error {
	if time.Since(*c.renewedAt) <= queue.RenewEvery {
		return nil
	}
	*c.renewedAt = time.Now()
	renewed, err := c.q.RenewDecisions(ctx, db.RenewDecisionsParams{TenantID: c.TenantID, SourceID: c.SourceID, Lease: c.lease, LeaseSeconds: queue.Lease.Seconds()})
	if err == nil && renewed == 0 {
		return errLeaseLost
	}
	return err
}
