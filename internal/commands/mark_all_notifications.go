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
	if in.As == contract.MarkUnarchived {
		in.State = cmp.Or(in.State, contract.StateArchived)
	}
	asOf, asOfErr := decodeAsOf(c, in.AsOf)
	next, markErr := transitions(in.As)
	view, viewErr := openView(in.State, in.Category, in.SourceType, in.SourceID)
	if err := cmp.Or(asOfErr, markErr, viewErr); err != nil {
		return contract.MarkResult{}, err
	}

	// Reading only the states that change keeps this as cheap as the unread are few.
	view.states = slices.DeleteFunc(view.states, func(state int16) bool { return next[state] == state })
	eventIDs, err := view.eventIDsAt(ctx, c, asOf)
	if err != nil {
		return contract.MarkResult{}, err
	}
	return mark(ctx, c, eventIDs, in.As)
}

func decodeAsOf(c caller, token string) (asOf moment, err error) {
	if token == "" {
		return asOf, contract.Errorf(contract.CodeMissingRequiredField, "asOf", "is required; take it from the list")
	}
	err = cursor.Decode(c.owns("asOf"), "asOf", token, &asOf)
	return asOf, err
}

// eventIDsAt finds the items that a list of the view could have shown.
func (v view) eventIDsAt(ctx context.Context, c caller, asOf moment) ([]int64, error) {
	after, until := v.span(asOf.Now)
	return c.ListNotificationIDs(ctx, db.ListNotificationIDsParams{
		TenantID: c.tenant, UserID: c.user, States: v.states, Category: v.category, SourceKey: v.sourceKey,
		AfterAt: after, UntilAt: until, AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running,
	})
}
