package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
)

const namedActors = 3

// group is a source's newest item in a view, and the sum of its items.
type group struct {
	head inboxRow
	db.SumUpGroupsRow
}

func (h *Handlers) listNotificationGroups(ctx context.Context, c caller, in contract.ListNotificationsInput) (out contract.NotificationGroupList, err error) {
	page, err := h.openInboxPage(ctx, c, "groups", in)
	if err != nil {
		return out, err
	}
	// Hiding items changes the groups, so they are then read again.
	var groups []group
	var events map[int64]*content.Event
	for reads, changed := 0, true; changed && reads < maxChecks; reads++ {
		if groups, out.NextCursor, err = page.readGroups(ctx, in.Cursor == ""); err != nil {
			return out, err
		}
		var newest load.Events
		for _, g := range groups {
			newest.Add(c.tenant, g.EventIDs...)
		}
		if events, err = newest.WithoutTexts().Contents(ctx, c.Queries); err != nil {
			return out, err
		}
		page.check(ctx, events)
		if changed, err = page.hide(ctx, events); err != nil {
			return out, err
		}
	}

	// Where items could not be hidden, a group would count them, so it is left out whole.
	var heads load.Events
	groups = slices.DeleteFunc(groups, func(g group) bool {
		allowed := 0
		for _, id := range g.EventIDs {
			if page.allows(events[id]) {
				allowed++
			}
		}
		if allowed == len(g.EventIDs) {
			heads.Add(c.tenant, g.head.EventID)
		} else if allowed > 0 {
			page.incomplete = true
		}
		return allowed < len(g.EventIDs)
	})
	latest, err := heads.Contents(ctx, c.Queries)
	if err != nil {
		return out, err
	}
	reader, err := page.readerOf(ctx, c, latest)
	for _, g := range groups {
		if event := latest[g.head.EventID]; event != nil {
			actors := actorsOf(g.EventIDs, events)
			if len(actors) < namedActors { // an erasure may have taken some that are still stored
				g.Actors = int32(len(actors))
			}
			out.Items = append(out.Items, contract.NotificationGroup{
				Latest: page.describe(g.head, event, reader), Actors: actors[:min(len(actors), namedActors)], ActorCount: int(g.Actors),
				Count: min(int(g.Total), contract.MaxGroupCount), Unread: min(int(g.Unread), contract.MaxGroupCount), Capped: g.Total > contract.MaxGroupCount,
			})
		}
	}
	out.AsOf, out.Incomplete = page.asOf(), page.incomplete
	return out, err
}

// readGroups walks the view until it has met a page of sources that no earlier page has shown.
func (p inboxPage) readGroups(ctx context.Context, firstPage bool) (groups []group, nextCursor string, _ error) {
	asOf := p.after.AsOf
	after, until := p.span(asOf.Now)
	sum := db.SumUpGroupsParams{
		TenantID: p.tenant, UserID: p.user, States: p.states, Category: p.category, AfterAt: after, UntilAt: until,
		AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running, FirstPage: firstPage, ShownAt: p.after.At, ShownID: p.after.EventID,
		ReadStates: policy.ReadStates(), ParentReaders: int16(catalog.ParentReaders), MaxCount: contract.MaxGroupCount + 1, MaxActors: namedActors + 1,
	}
	walk, heads := p.walk(), make(map[int64]inboxRow)
	walk.step *= 4
	for walk.goesOn() && len(groups) <= p.limit {
		rows, err := walk.next(ctx)
		if err != nil {
			return nil, "", err
		}
		sum.SourceKeys, sum.MaxGroups = nil, p.maxRows()-int32(len(groups))
		for _, row := range rows {
			if _, met := heads[row.SourceKey]; !met {
				heads[row.SourceKey], sum.SourceKeys = row, append(sum.SourceKeys, row.SourceKey)
			}
		}
		if p.sourceKey != 0 && len(heads) > 0 { // there is no other
			walk.ended = true
		}
		if len(sum.SourceKeys) == 0 {
			continue
		}
		sums, err := p.SumUpGroups(ctx, sum)
		if err != nil {
			return nil, "", err
		}
		for _, s := range sums {
			groups = append(groups, group{heads[s.SourceKey], s})
		}
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(b.head.ArrivedAt.Compare(a.head.ArrivedAt), cmp.Compare(b.head.EventID, a.head.EventID))
	})
	if len(groups) > p.limit {
		groups = groups[:p.limit]
		walk.stopAt(groups[p.limit-1].head)
	}
	for i, g := range groups { // the two were read a moment apart
		if !slices.Contains(g.EventIDs, g.head.EventID) {
			groups[i].EventIDs = append(groups[i].EventIDs, g.head.EventID)
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return g.Total == 0 }), walk.nextCursor(), nil
}

// actorsOf returns each actor once, in the order of the events.
func actorsOf(ids []int64, events map[int64]*content.Event) (actors []contract.Actor) {
	for _, id := range ids {
		if actor := events[id].Actor; actor.ID != "" && !slices.ContainsFunc(actors, func(a contract.Actor) bool { return a.ID == actor.ID }) {
			actors = append(actors, contract.Actor{ID: actor.ID, Name: cmp.Or(actor.Name, actor.ID)})
		}
	}
	return actors
}
