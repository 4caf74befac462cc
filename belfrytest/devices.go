package belfrytest

import "github.com/belfry/belfry/channel"

// Devices returns an adapter that stands in for a push service. It takes any
// address that a user registers, and hands each message to send, such as a [Recorder].
func Devices(send channel.Adapter) channel.DeviceAdapter { return devices{send} }

type devices struct{ channel.Adapter }

func (devices) CheckDevice(string) error { return nil }

func (devices) Immediate() bool { return true }
