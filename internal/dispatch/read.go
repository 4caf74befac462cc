package dispatch

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// open decodes the events of a batch that no decision has stopped.
func (r *run) open(ctx context.Context, b *batch) error {
	if b.events[0].HasDecisions {
		if err := b.applyDecisions(ctx, queue.Quick(r.Pool)); err != nil {
			return err
		}
	}
	for _, e := range b.events {
		e.open(r.Catalog)
	}
	return nil
}

// applyDecisions stops the events that are cancelled or retracted, and takes erased users out of the rest.
// A retraction from one user needs nothing here: it hides what is written for them, and its clean-up follows.
func (b *batch) applyDecisions(ctx context.Context, q *db.Queries) error {
	var events load.Events
	read := db.GetDecisionsOnEventsParams{UserIDs: make([]string, len(b.events))}
	for _, e := range b.events {
		read.TenantIDs, read.EventIDs = append(read.TenantIDs, e.TenantID), append(read.EventIDs, e.ID)
		events.Add(e.TenantID, e.ID)
	}
	decisions, err := q.GetDecisionsOnEvents(ctx, read)
	for _, d := range decisions {
		b.events[d.Position-1].cancel(queue.CodeOf(d.Kind))
	}
	if err != nil || !b.events[0].HasErasures {
		return err
	}
	erased, err := events.ToDispatch(ctx, q)
	for _, e := range b.events {
		if after, ok := erased[e.ID]; ok {
			e.SourceID, e.Payload = after.Source.ID, string(after.Payload)
			e.Parents, e.Destinations = input.EncodeList(after.CurrentParents), input.EncodeList(after.Destinations)
		}
	}
	return err
}

// followerList is one read of a source's followers. Events may share it.
type followerList struct {
	tenant string
	source contract.Source
	after  string
}

// readAudiences works out who the next users of some events are.
func (r *run) readAudiences(ctx context.Context, b *batch, events []*event) error {
	q := queue.Quick(r.Pool)
	read := db.ListFollowersParams{MaxRows: int32(b.chunk()) + 1, HasDecisions: events[0].HasDecisions}
	positions := make(map[followerList]int)
	for _, e := range events {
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

	for _, e := range events {
		if e.released != nil {
			continue
		}
		var followers []policy.Followers
		for _, source := range e.followed() {
			followers = append(followers, lists[positions[followerList{e.TenantID, source, e.ResumeAfter}]])
		}
		e.chooseCandidates(followers, b.chunk())
	}
	return readReached(ctx, q, events)
}
