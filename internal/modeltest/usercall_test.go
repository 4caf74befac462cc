package modeltest

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// userCall runs beside the callers' transactions. If it waits for one, the history goes on without it.
type userCall struct {
	person
	// row is nil for a call that writes nothing that a caller could write too.
	row     *row
	effects []effect
	// sets is the fact of a subscription that the call is about, and cell the choice, if there is one.
	sets fact
	cell contract.Cell

	what string
	pid  uint32
	done chan error
	// wronglyWaitedFor names a transaction that held the call up and had not written its row.
	wronglyWaitedFor string
}

// setting returns a call that sets one fact.
func setting(x row, f fact, value bool) *userCall {
	return &userCall{person: x.person, row: &x, sets: f, effects: []effect{set(f, value)}}
}

func command[In, Out any](run func(context.Context, host.DB, In) (Out, error), in In) func(context.Context, host.DB) error {
	return func(ctx context.Context, db host.DB) error {
		_, err := run(ctx, db, in)
		return err
	}
}

func (r *run) isWaiting(p person) bool {
	return slices.ContainsFunc(r.waiting, func(c *userCall) bool { return c.person == p })
}

func (r *run) callAsUser(c *userCall, what string, do func(context.Context, host.DB) error) {
	if r.isWaiting(c.person) { // the order of their two calls would be unknown
		return
	}
	conn, err := r.pool.Acquire(r.t.Context())
	r.must(err)
	c.what, c.pid, c.done = what, conn.Conn().PgConn().PID(), make(chan error, 1)
	r.logf("%v %s", c.person, what)
	r.goroutines.Go(func() {
		defer conn.Release()
		c.done <- do(r.asUser(c.person), conn)
	})
	r.await(c)
}

// await returns when the call has ended, or waits for an open transaction.
func (r *run) await(c *userCall) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		select {
		case err := <-c.done:
			r.finishCall(c, err)
			return
		case <-time.After(20 * time.Millisecond):
		}
		var blockers []uint32
		r.must(r.pool.QueryRow(r.t.Context(), "SELECT pg_blocking_pids($1)", c.pid).Scan(&blockers))
		for _, tx := range r.open {
			if !slices.Contains(blockers, tx.Conn().PgConn().PID()) {
				continue
			}
			// This fails only when the call ends, since it may yet turn into a deadlock.
			if c.row == nil || !matches(tx.wrote, *c.row) {
				c.wronglyWaitedFor = tx.name
			}
			if !slices.Contains(tx.raced, c) {
				r.logf("%v waits for %s", c.person, tx.name)
				tx.raced = append(tx.raced, c)
			}
			r.waiting = append(r.waiting, c)
			return
		}
	}
	r.failf(isolation, "%v %s, and the call does not return", c.person, c.what)
}

func (r *run) finishCall(c *userCall, err error) {
	if err != nil {
		r.failf(callers, "%v %s, and gets: %v", c.person, c.what, err)
	}
	if c.wronglyWaitedFor != "" {
		r.failf(isolation, "%v %s, and had to wait for %s", c.person, c.what, c.wronglyWaitedFor)
	}
	r.world.change(c.effects...)
	for _, tx := range r.open {
		if c.row != nil && matches(tx.wrote, *c.row) {
			tx.raced = append(tx.raced, c)
		}
	}
}

func (r *run) resumeUsers() {
	waiting := r.waiting
	r.waiting = nil
	for _, c := range waiting {
		r.await(c)
	}
}
