package commands

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

var failureCodes = []contract.Code{
	contract.CodeCategoryNotFound, contract.CodeTemplateFailed, contract.CodeAccessFailed, contract.CodeReadersNotFound, contract.CodeMembersFailed,
	contract.CodeDirectoryFailed, contract.CodeTenantFailed,
	contract.CodeChannelNotFound, contract.CodeSendFailed, contract.CodeSendRejected, contract.CodeAddressGone, contract.CodeMessageTooLarge,
	contract.CodePreferencesUnreadable, contract.CodeTimedOut, contract.CodeInternal,
}

func (h *Handlers) replayNotificationFailures(ctx context.Context, c caller, in contract.ReplayInput) (out contract.ReplayResult, err error) {
	if err := cmp.Or(
		input.Optional("eventType", in.EventType), input.Optional("errorCode", string(in.ErrorCode)), input.Optional("channel", in.Channel),
	); err != nil {
		return out, err
	}
	if in.ErrorCode != "" && !slices.Contains(failureCodes, in.ErrorCode) {
		return out, contract.Errorf(contract.CodeInvalidField, "errorCode", "must be one of %s", failureCodes)
	}
	channels := h.Channels.Names()
	if in.Channel != "" {
		if _, ok := h.Channels[in.Channel]; !ok {
			return out, contract.Errorf(contract.CodeInvalidField, "channel", "%q has no adapter", in.Channel)
		}
		channels = []string{in.Channel}
	}
	var id int64
	if in.EventID != "" {
		if id, err = parseEventID("eventId", in.EventID); err != nil {
			return out, err
		}
		if events, err := loadEvents(ctx, c, []int64{id}, false); len(events) == 0 {
			return out, cmp.Or(err, notFound("eventId"))
		}
	}

	if in.Channel == "" {
		replay := db.ReplayEventsParams{TenantID: c.tenant, EventID: id, ErrorCode: string(in.ErrorCode), WithinSeconds: math.MaxInt32}
		if in.EventType != "" {
			replay.EventTypes = []string{in.EventType}
		}
		events, err := c.ReplayEvents(ctx, replay)
		if err != nil {
			return out, err
		}
		out.Events = int(events)
	}
	messages, err := c.ReplayMessages(ctx, db.ReplayMessagesParams{
		TenantID: c.tenant, Channels: channels, EventID: id, EventType: in.EventType, ErrorCode: string(in.ErrorCode),
	})
	if out.Messages = int(messages); err != nil {
		return out, err
	}
	// A replay says that the cause is mended, so nothing is left to wait for.
	if _, err := c.ClearChannelFailures(ctx, db.ClearChannelFailuresParams{TenantIDs: []string{c.tenant}, Channels: channels, Replayed: true}); err != nil {
		return out, err
	}
	return out, c.LiftAddressHolds(ctx, db.LiftAddressHoldsParams{
		TenantID: c.tenant, Channels: channels, PausesToo: in == contract.ReplayInput{Channel: in.Channel},
	})
}
