package commands

import (
	"cmp"
	"context"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

func (*Handlers) snoozeNotification(ctx context.Context, c caller, in contract.SnoozeInput) (out contract.MarkResult, err error) {
	eventID, err := parseNotificationID("id", in.ID, c.inboxTag())
	if err := cmp.Or(err, checkUntil(in.Until)); err != nil {
		return out, err
	}
	if out, err = snooze(ctx, c, []int64{eventID}, in.Until); err == nil && out.Changed == 0 {
		return out, notFound("id")
	}
	return out, err
}

func checkUntil(until time.Time) error {
	if until.IsZero() {
		return contract.Errorf(contract.CodeMissingRequiredField, "until", "is required")
	}
	return input.Time("until", until)
}

func snooze(ctx context.Context, c caller, eventIDs []int64, until time.Time) (contract.MarkResult, error) {
	before, err := c.SnoozeNotifications(ctx, db.SnoozeNotificationsParams{
		TenantID: c.tenant, UserID: c.user, EventIDs: eventIDs, Until: until, Announcement: queue.Announcement(c.tenant, c.user),
		ReadStates: policy.ReadStates(), Read: int16(policy.Read), Unseen: int16(policy.Unseen),
	})
	return undoable(c, before), err
}
