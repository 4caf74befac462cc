package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

func (h *Handlers) registerNotificationDevice(ctx context.Context, c caller, in contract.RegisterDeviceInput) (out contract.RegisterDeviceResult, err error) {
	address := strings.TrimSpace(in.Address)
	if err := cmp.Or(input.Required("channel", in.Channel), input.Optional("name", in.Name)); err != nil {
		return out, err
	}
	if err := h.checkDevice(in.Channel, address); err != nil {
		return out, err
	}
	if err := c.LockDevicesOfUser(ctx, db.LockDevicesOfUserParams{TenantID: c.tenant, UserID: c.user}); err != nil {
		return out, err
	}
	hash := sha256.Sum256([]byte(address))
	out.ID, err = c.RegisterDevice(ctx, db.RegisterDeviceParams{
		TenantID: c.tenant, UserID: c.user, Channel: in.Channel, Address: address, AddressHash: hash[:], Name: in.Name, MaxDevices: contract.MaxDevices,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return out, contract.Errorf(contract.CodeLimitExceeded, "address", "this user has %d devices already; delete one first", contract.MaxDevices)
	}
	return out, err
}

func (h *Handlers) checkDevice(channelName, address string) error {
	adapter, hasDevices := h.Channels[channelName].Adapter.(channel.DeviceAdapter)
	switch {
	case !hasDevices:
		return contract.Errorf(contract.CodeInvalidField, "channel", "%q is not a channel that sends to devices", channelName)
	case address == "":
		return input.Required("address", address)
	case len(address) > contract.MaxDeviceAddressBytes:
		return contract.Errorf(contract.CodeLimitExceeded, "address", "is longer than %d bytes", contract.MaxDeviceAddressBytes)
	case !utf8.ValidString(address) || strings.ContainsFunc(address, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return contract.Errorf(contract.CodeInvalidField, "address", "must be UTF-8 text with no control character")
	}
	if err := adapter.CheckDevice(address); err != nil {
		return contract.Errorf(contract.CodeInvalidField, "address", "%s", strings.ReplaceAll(err.Error(), address, "[address]"))
	}
	return nil
}
