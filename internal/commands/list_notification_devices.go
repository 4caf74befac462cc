package commands

import (
	"context"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

func (h *Handlers) listNotificationDevices(ctx context.Context, c caller, _ contract.ListDevicesInput) (out contract.DeviceList, err error) {
	for _, name := range h.Channels.Names() {
		if adapter, ok := h.Channels[name].Adapter.(channel.DeviceAdapter); ok {
			out.Channels = append(out.Channels, contract.DeviceChannel{Channel: name, PublicKey: channel.PublicKey(adapter)})
		}
	}
	rows, err := c.ListDevices(ctx, db.ListDevicesParams{TenantID: c.tenant, UserID: c.user})
	for _, row := range rows {
		out.Items = append(out.Items, contract.Device{ID: row.ID, Channel: row.Channel, Name: row.Name, CreatedAt: row.CreatedAt.UTC()})
	}
	return out, err
}
