package contract

import "time"

// The limits on devices.
const (
	// MaxDevices is how many devices a user may have, on all channels together.
	MaxDevices = 50
	// MaxDeviceAddressBytes bounds a push token or a browser's subscription.
	MaxDeviceAddressBytes = 2048
)

// RegisterDeviceInput gives one of the caller's devices its address on a channel.
type RegisterDeviceInput struct {
	Channel string `json:"channel" jsonschema:"minLength=1,maxLength=255,example=push"`
	// The push token, or the browser's subscription. It is a secret, which no command returns.
	Address string `json:"address" jsonschema:"minLength=1,maxLength=2048"`
	// What the user's list calls it, such as "Firefox on Linux". Without one, a known device keeps its name.
	Name string `json:"name,omitzero" jsonschema:"maxLength=255"`
}

// RegisterDeviceResult names the device.
type RegisterDeviceResult struct {
	// It stays the same for as long as the same user registers the same address.
	ID string `json:"id"`
}

// Device is a phone or a browser that a user has registered.
type Device struct {
	ID        string    `json:"id"`
	Channel   string    `json:"channel"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"createdAt"`
}

// ListDevicesInput asks for the caller's devices.
type ListDevicesInput struct{}

// DeviceList is all of a user's devices, oldest first.
type DeviceList struct {
	Items []Device `json:"items"`
	// The channels on which a device can be registered.
	Channels []DeviceChannel `json:"channels"`
}

// DeviceChannel is a channel that sends to devices.
type DeviceChannel struct {
	Channel string `json:"channel"`
	// For Web Push, the key that a browser subscribes with, in base64url.
	PublicKey string `json:"publicKey,omitzero"`
}

// DeleteDeviceInput names one of the caller's devices.
type DeleteDeviceInput struct {
	ID string `json:"id" jsonschema:"minLength=1,maxLength=255"`
}
