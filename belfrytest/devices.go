package belfrytest

import "github.com/belfry/belfry/channel"

// Devices returns an adapter that stands in for a push service. It takes any
// address that a user registers, and hands each message to send, such as a [Recorder].
func Devices(send channel.Adapter) channel.DeviceAdapter { return devices{paced{send, true}} }

// standIn hands each message to send, and is treated by Belfry as original would be.
func standIn(original, send channel.Adapter) channel.Adapter {
	adapter := paced{send, channel.IsImmediate(original)}
	if _, hasDevices := original.(channel.DeviceAdapter); hasDevices {
		return devices{adapter}
	}
	return adapter
}

type paced struct {
	channel.Adapter
	immediate bool
}

func (p paced) Immediate() bool { return p.immediate }

type devices struct{ paced }

func (devices) CheckDevice(string) error { return nil }
