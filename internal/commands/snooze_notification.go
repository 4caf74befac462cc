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

func (*Handlers) snoozeNotification(ctx context.Context, c caller, in contract.SnoozeInput) (out contract.Empty, err error) {
	eventID, err := parseNotificationID("id", in.ID, c.inboxTag())
	if err := cmp.Or(err, input.Time("until", in.Until)); err != nil {
		return out, err
	}
	if in.Until.IsZero() {
		return out, contract.Errorf(contract.CodeMissingRequiredField, "until", "is required")
	}
	found, err := c.SnoozeNotification(ctx, db.SnoozeNotificationParams{
		TenantID: c.tenant, UserID: c.user, EventID: eventID, Until: in.Until,
		Unseen: int16(policy.Unseen), Announcement: queue.Announcement(c.tenant, c.user),
	})
	if err == nil && found == 0 {
		return out, notFound("id")
	}
	return out, err
}
