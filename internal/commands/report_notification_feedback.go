package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) reportNotificationFeedback(ctx context.Context, c caller, in contract.FeedbackInput) (out contract.Empty, err error) {
	if err := cmp.Or(input.Required("channel", in.Channel), input.Required("address", in.Address)); err != nil {
		return out, err
	}
	if _, known := h.Channels[in.Channel]; !known {
		return out, contract.Errorf(contract.CodeInvalidField, "channel", "%q has no adapter", in.Channel)
	}
	if _, hasDevices := h.Channels[in.Channel].Adapter.(channel.DeviceAdapter); hasDevices { // their addresses are secrets, and operators read the list
		return out, contract.Errorf(contract.CodeInvalidField, "channel", "%q has devices, which are deleted and not suppressed", in.Channel)
	}
	if in.Kind != contract.FeedbackBounced && in.Kind != contract.FeedbackComplained {
		return out, contract.Errorf(contract.CodeInvalidField, "kind", "must be bounced or complained")
	}
	report := db.ReportFeedbackParams{TenantID: c.tenant, Channel: in.Channel, Address: policy.ComparableAddress(in.Address), Kind: string(in.Kind)}
	if in.MessageID != "" && report.MessageID.Scan(in.MessageID) != nil {
		return out, contract.Errorf(contract.CodeInvalidField, "messageId", "must be the id that the adapter was given")
	}
	report.WrittenAt = new(queue.MessageTime(report.MessageID))
	return out, c.ReportFeedback(ctx, report)
}
