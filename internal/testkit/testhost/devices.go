package testhost

import (
	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// WithPush is a change that sends "task.changed" to the inbox, and with this timing to devices on the channel "push".
func WithPush(send channel.Adapter, timing catalog.Timing) func(*belfry.Config) {
	return func(c *belfry.Config) {
		c.Channels["push"] = belfrytest.Devices(send)
		c.Catalog[0].Channels = []string{catalog.Inbox, "push"}
		c.Catalog[0].Timing = map[string]catalog.Timing{"push": timing}
	}
}

// Register gives a user a device on the channel "push", and returns its id.
func (h *Host) Register(userID, address, name string) string {
	h.T.Helper()
	return Call(h, h.As(userID), h.RegisterNotificationDevice, contract.RegisterDeviceInput{Channel: "push", Address: address, Name: name}).ID
}

// DeviceNames returns the names of a user's devices, oldest first.
func (h *Host) DeviceNames(userID string) (names []string) {
	h.T.Helper()
	for _, device := range Call(h, h.As(userID), h.ListNotificationDevices, contract.ListDevicesInput{}).Items {
		names = append(names, device.Name)
	}
	return names
}
