package modeltest

import (
	"errors"
	"slices"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/contract"
)

const (
	// slack is how far the model's clock may be from the database's.
	slack       = 10 * time.Second
	stuckAfter  = 5 * time.Minute
	giveUpAfter = 72 * time.Hour
)

// clock follows the database's.
type clock struct{ ahead time.Duration }

func (c clock) now() time.Time { return time.Now().Add(c.ahead) }

func (r *run) readClock() {
	stats := ask(r, r.asSystem(tenants[0]), r.current.GetNotificationStats, contract.StatsInput{})
	r.clock.ahead = time.Until(stats.Now)
}

func (r *run) passTime() {
	d := pick(r, 40*time.Second, 40*time.Second, 3*time.Minute, 8*time.Minute, 8*time.Minute, 90*time.Minute)
	if r.chance(2) {
		d = giveUpAfter + time.Hour
	}
	r.advance(d)
}

func (r *run) advance(d time.Duration) {
	r.logf("%v pass", d)
	for _, running := range r.drains {
		running.lostLeases = true
	}
	belfrytest.SetClock(r.t, r.pool, r.clock.now().Add(d))
	r.readClock()
	r.world.change()

	overdue := slices.IndexFunc(r.world.events, func(e *event) bool {
		return e.status == contract.EventPending && e.dispatch == nil && len(e.stops) == 0 && !e.category.isNew && r.clock.now().Sub(e.due) > stuckAfter+slack
	})
	if overdue >= 0 && len(r.drains) == 0 {
		if err := r.current.Health(r.t.Context()); !errors.Is(err, belfry.ErrStuck) {
			r.failf(accounting, "%v is overdue, and Health returns %v", r.world.events[overdue], err)
		}
	}
}
