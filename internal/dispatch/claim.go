package dispatch

import (
	"context"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// batch is the events under one lease, and all that was read for them.
type batch struct {
	lease   int64
	claimed time.Time // by this process's clock
	events  []*event

	candidates, payloadBytes int
}

// claim leases a lane's next events, and works out who their next users are.
func (r *run) claim(ctx context.Context, l *lane) (*batch, error) {
	b := &batch{lease: queue.NewLease(), claimed: time.Now()}
	return b, queue.LossyTx(ctx, r.Pool, func(ctx context.Context, q *db.Queries) error {
		locked, full, err := l.lock(ctx, q)
		if err != nil || len(locked) == 0 {
			return err
		}
		lease := db.LeaseEventsParams{Lease: b.lease, LeaseSeconds: queue.Lease.Seconds(), FirstClaim: l.isFresh}
		for _, row := range locked {
			lease.Ctids = append(lease.Ctids, row.Ctid)
			lease.TenantIDs = append(lease.TenantIDs, row.TenantID)
			lease.EventIDs = append(lease.EventIDs, row.EventID)
			b.payloadBytes += int(row.PayloadBytes)
		}
		rows, err := q.LeaseEvents(ctx, lease)
		if err != nil {
			return err
		}
		if full {
			l.ready.Ring() // for another worker
		}
		for _, row := range rows {
			b.events = append(b.events, openEvent(row, r.Catalog))
		}
		return b.readAudiences(ctx, q)
	})
}

// followerList is one read of a source's followers. Events may share it.
type followerList struct {
	tenant string
	source contract.Source
	after  string
}

func (b *batch) readAudiences(ctx context.Context, q *db.Queries) error {
	chunk := chunkFor(max(len(b.events), 1))
	read := db.ListFollowersParams{MaxRows: int32(chunk) + 1}
	positions := make(map[followerList]int)
	for _, e := range b.events {
		for _, source := range e.followed() {
			list := followerList{e.TenantID, source, e.ResumeAfter}
			if _, ok := positions[list]; !ok {
				positions[list] = len(positions)
				read.TenantIDs = append(read.TenantIDs, e.TenantID)
				read.SourceTypes = append(read.SourceTypes, source.Type)
				read.SourceIDs = append(read.SourceIDs, source.ID)
				read.AfterUsers = append(read.AfterUsers, e.ResumeAfter)
			}
		}
	}
	rows, err := q.ListFollowers(ctx, read)
	if err != nil {
		return err
	}
	lists := make([]policy.Followers, len(positions))
	for _, row := range rows {
		lists[row.Position-1] = policy.Followers{UserIDs: row.UserIDs, Muted: row.Muted}
	}

	for _, e := range b.events {
		if !e.going() {
			continue
		}
		var followers []policy.Followers
		for _, source := range e.followed() {
			followers = append(followers, lists[positions[followerList{e.TenantID, source, e.ResumeAfter}]])
		}
		e.chooseCandidates(followers, chunk)
		b.candidates += len(e.candidates)
	}
	return nil
}
