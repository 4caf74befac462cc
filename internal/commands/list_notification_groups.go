package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/policy"
)

const namedActors = 3

func (h *Handlers) listNotificationGroups(ctx context.Context, c caller, in contract.ListNotificationsInput) (out contract.NotificationGroupList, err error) {
	page, err := h.openInboxPage(ctx, c, "groups", in)
	if err != nil {
		return out, err
	}
	asOf := page.after.AsOf
	after, until := page.span(asOf.Now)
	groups, err := c.ListNotificationGroups(ctx, db.ListNotificationGroupsParams{
		TenantID: c.tenant, UserID: c.user, States: page.states, ReadStates: policy.ReadStates(), Category: page.category, SourceKey: page.sourceKey,
		AfterAt: after, UntilAt: until, AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running,
		BeforeAt: page.after.At, BeforeID: page.after.EventID, MaxRows: page.maxRows(),
	})
	if err != nil {
		return out, err
	}
	groups, out.NextCursor = cutPage(page.pager, groups, func(g db.ListNotificationGroupsRow) inboxPosition {
		return page.positionOf(g.ArrivedAt, g.EventIDs[0])
	})

	var heads []db.ListNotificationsRow
	var eventIDs []int64
	for _, g := range groups {
		heads = append(heads, db.ListNotificationsRow{EventID: g.EventIDs[0], ArrivedAt: g.ArrivedAt, State: g.State, Category: g.Category, Reason: g.Reason})
		eventIDs = append(eventIDs, g.EventIDs...)
	}
	latest, err := page.describe(ctx, c, heads)
	if err != nil {
		return out, err
	}
	rows, err := c.GetActors(ctx, db.GetActorsParams{TenantID: c.tenant, EventIDs: eventIDs})
	actorOf := make(map[int64]contract.Actor, len(rows))
	for _, row := range rows {
		actorOf[row.EventID] = contract.Actor{ID: row.ActorID, Name: cmp.Or(row.ActorName, row.ActorID)}
		if row.Erased {
			actorOf[row.EventID] = contract.Actor{ID: erasure.Erased, Name: erasure.Erased}
		}
	}

	for i, g := range groups {
		var actors []contract.Actor
		for _, id := range g.EventIDs {
			if actor, ok := actorOf[id]; ok && !slices.ContainsFunc(actors, func(a contract.Actor) bool { return a.ID == actor.ID }) {
				actors = append(actors, actor)
			}
		}
		out.Items = append(out.Items, contract.NotificationGroup{
			Latest: latest[i], Count: int(g.Total), Unread: int(g.Unread),
			Actors: actors[:min(len(actors), namedActors)], ActorCount: len(actors),
		})
	}
	out.AsOf = page.asOf(c)
	return out, err
}
