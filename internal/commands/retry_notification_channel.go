package commands

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (h *Handlers) retryNotificationChannel(ctx context.Context, c caller, in contract.RetryChannelInput) (out contract.RetryChannelResult, err error) {
	if err := input.Required("channel", in.Channel); err != nil {
		return out, err
	}
	if _, ok := h.Channels[in.Channel]; !ok {
		return out, contract.Errorf(contract.CodeInvalidField, "channel", "%q has no adapter", in.Channel)
	}
	// Addresses come first, so that the probe has their messages to choose from.
	if err := c.LiftAddressHolds(ctx, db.LiftAddressHoldsParams{TenantID: c.tenant, Channels: []string{in.Channel}, PausesToo: true}); err != nil {
		return out, err
	}
	out.WasFailing, err = c.RetryChannel(ctx, db.RetryChannelParams{TenantID: c.tenant, Channel: in.Channel})
	return out, err
}
