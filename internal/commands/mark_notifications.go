package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

func (*Handlers) markNotifications(ctx context.Context, c caller, in contract.MarkInput) (contract.MarkResult, error) {
	_, err := transitions(in.As)
	if err := cmp.Or(input.Count("ids", len(in.IDs), contract.MaxBatchRows), err); err != nil {
		return contract.MarkResult{}, err
	}
	if in.IDs == nil {
		return contract.MarkResult{}, contract.Errorf(contract.CodeMissingRequiredField, "ids", "is required")
	}
	tag := c.inboxTag()
	eventIDs := make([]int64, len(in.IDs))
	for i, id := range in.IDs {
		if eventIDs[i], err = parseNotificationID("", id, tag); err != nil {
			return contract.MarkResult{}, input.Item("ids", i, err)
		}
	}
	return mark(ctx, c, eventIDs, in.As)
}

func transitions(as contract.Mark) ([]int16, error) {
	next := policy.Transitions(as)
	if next == nil {
		return nil, cmp.Or(
			input.Required("as", string(as)),
			contract.Errorf(contract.CodeInvalidField, "as", "must be seen, read, unread, archived or unarchived"),
		)
	}
	return next, nil
}

func mark(ctx context.Context, c caller, eventIDs []int64, as contract.Mark) (contract.MarkResult, error) {
	if len(eventIDs) == 0 {
		return contract.MarkResult{}, nil
	}
	next, announcement := policy.Transitions(as), queue.Announcement(c.tenant, c.user)
	if as == contract.MarkArchived || as == contract.MarkUnarchived {
		before, err := c.ArchiveNotifications(ctx, db.ArchiveNotificationsParams{
			TenantID: c.tenant, UserID: c.user, EventIDs: eventIDs, NextStates: next, Announcement: announcement,
		})
		return undoable(c, before), err
	}
	changed, err := c.MarkNotifications(ctx, db.MarkNotificationsParams{
		TenantID: c.tenant, UserID: c.user, EventIDs: eventIDs, NextStates: next, Announcement: announcement,
	})
	return contract.MarkResult{Changed: int(changed)}, err
}
