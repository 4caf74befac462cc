package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/db"
)

func (*Handlers) markAllNotifications(ctx context.Context, c caller, in contract.MarkAllInput) (contract.MarkResult, error) {
	if in.AsOf == "" {
		return contract.MarkResult{}, contract.Errorf(contract.CodeMissingRequiredField, "asOf", "is required; take it from the list")
	}
	if in.As == contract.MarkUnarchived {
		in.State = cmp.Or(in.State, contract.StateArchived)
	}
	var asOf moment
	next, markErr := transitions(in.As)
	view, viewErr := openView(in.State, in.Category, in.SourceType, in.SourceID)
	if err := cmp.Or(cursor.Decode(c.owns("asOf"), "asOf", in.AsOf, &asOf), markErr, viewErr); err != nil {
		return contract.MarkResult{}, err
	}

	// Reading only the states that change keeps this as cheap as the unread are few.
	changing := slices.DeleteFunc(view.states, func(state int16) bool { return next[state] == state })
	after, until := view.span(asOf.Now)
	eventIDs, err := c.ListNotificationIDs(ctx, db.ListNotificationIDsParams{
		TenantID: c.tenant, UserID: c.user, States: changing, Category: view.category, SourceKey: view.sourceKey,
		AfterAt: after, UntilAt: until, AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running,
	})
	if err != nil {
		return contract.MarkResult{}, err
	}
	return mark(ctx, c, eventIDs, next)
}
