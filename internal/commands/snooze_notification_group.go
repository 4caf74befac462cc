package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
)

func (*Handlers) snoozeNotificationGroup(ctx context.Context, c caller, in contract.SnoozeGroupInput) (out contract.MarkResult, err error) {
	asOf, asOfErr := decodeAsOf(c, in.AsOf)
	view, viewErr := openView(in.State, "", in.SourceType, in.SourceID)
	if err := cmp.Or(asOfErr, input.Source(in.SourceType, in.SourceID), viewErr, checkUntil(in.Until)); err != nil {
		return out, err
	}
	eventIDs, err := view.eventIDsAt(ctx, c, asOf)
	if err != nil {
		return out, err
	}
	return snooze(ctx, c, eventIDs, in.Until)
}
