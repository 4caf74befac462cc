package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
)

const namedActors = 3

func (h *Handlers) listNotificationGroups(ctx context.Context, c caller, in contract.ListNotificationsInput) (out contract.NotificationGroupList, err error) {
	page, err := h.openInboxPage(ctx, c, "groups", in)
	if err != nil {
		return out, err
	}
	// Hiding items changes the groups, so they are then read again.
	var groups []db.ListNotificationGroupsRow
	var events map[int64]*content.Event
	for reads, changed := 0, true; changed && reads < maxReads; reads++ {
		if groups, out.NextCursor, err = page.readGroups(ctx); err != nil {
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
	groups = slices.DeleteFunc(groups, func(g db.ListNotificationGroupsRow) bool {
		allowed := 0
		for _, id := range g.EventIDs {
			if page.allows(events[id]) {
				allowed++
			}
		}
		if allowed == len(g.EventIDs) {
			heads.Add(c.tenant, g.EventIDs[0])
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
		head := db.ListNotificationsRow{EventID: g.EventIDs[0], ArrivedAt: g.ArrivedAt, State: g.State, Category: g.Category, Reason: g.Reason}
		if event := latest[head.EventID]; event != nil {
			actors := actorsOf(g.EventIDs, events)
			out.Items = append(out.Items, contract.NotificationGroup{
				Latest: page.describe(head, event, reader), Count: int(g.Total), Unread: int(g.Unread),
				Actors: actors[:min(len(actors), namedActors)], ActorCount: len(actors),
			})
		}
	}
	out.AsOf, out.Incomplete = page.asOf(), page.incomplete
	return out, err
}

func (p inboxPage) readGroups(ctx context.Context) (groups []db.ListNotificationGroupsRow, nextCursor string, err error) {
	asOf := p.after.AsOf
	after, until := p.span(asOf.Now)
	groups, err = p.ListNotificationGroups(ctx, db.ListNotificationGroupsParams{
		TenantID: p.tenant, UserID: p.user, States: p.states, ReadStates: policy.ReadStates(), Category: p.category, SourceKey: p.sourceKey,
		AfterAt: after, UntilAt: until, AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running,
		BeforeAt: p.after.At, BeforeID: p.after.EventID, MaxRows: p.maxRows(),
	})
	groups, nextCursor = cutPage(p.pager, groups, func(g db.ListNotificationGroupsRow) inboxPosition { return p.positionOf(g.ArrivedAt, g.EventIDs[0]) })
	return groups, nextCursor, err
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
