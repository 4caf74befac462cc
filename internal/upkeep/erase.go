package upkeep

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/queue"
)

// maxErasures is how many erasures share one pass.
const maxErasures = 2000

// erasing is one erasure's part in a pass.
type erasing struct {
	cleanUp
	person *erasure.Person
	// err is a failure that holds up no other erasure.
	err error
}

// erasures is some erasures of one tenant, under one lease. They share every scan.
type erasures struct {
	*cleanUp
	byID   map[int64]*erasing
	people []*erasure.Person
	index  *erasure.Index
}

func (c *cleanUp) group(members []*erasing, include func(*erasure.Person) bool) erasures {
	g := erasures{cleanUp: c, byID: make(map[int64]*erasing)}
	for _, m := range members {
		if m.err == nil && include(m.person) {
			g.byID[m.ID], g.people = m, append(g.people, m.person)
		}
	}
	g.index = erasure.NewIndex(g.people...)
	return g
}

// erase makes one pass for this erasure and for the tenant's others that are due, and ends each.
// An erasure searches once, and lists its events in event_to_erase. A later pass reads only that list.
func (c *cleanUp) erase(ctx context.Context, retention time.Duration) error {
	others, err := c.q.ClaimErasures(ctx, db.ClaimErasuresParams{TenantID: c.TenantID, Lease: c.lease, LeaseSeconds: queue.Lease.Seconds(), MaxRows: maxErasures - 1})
	if err != nil {
		return c.end(ctx, err)
	}
	var members []*erasing
	for _, row := range append(others, db.ClaimErasuresRow(c.ClaimDecisionsRow)) {
		m := &erasing{cleanUp: *c}
		m.ClaimDecisionsRow = db.ClaimDecisionsRow(row)
		m.person, m.err = erasure.DecodePerson(row.ID, row.UserID, row.Details)
		members = append(members, m)
	}

	if fresh := c.group(members, func(p *erasure.Person) bool { return !p.Searched }); len(fresh.people) > 0 {
		err = fresh.search(ctx, retention)
	}
	all := c.group(members, func(*erasure.Person) bool { return true })
	for _, step := range []func(context.Context) error{all.rewriteEvents, all.eraseOwnRows, all.eraseAddressSources, all.eraseErrors} {
		if err == nil {
			err = step(ctx)
		}
	}
	var faults error
	for _, m := range members {
		faults = cmp.Or(faults, m.end(ctx, errors.Join(err, m.err)))
	}
	return faults
}
