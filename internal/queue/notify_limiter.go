package queue

import (
	"time"

	"golang.org/x/time/rate"
)

// The urgencies of the SQL function belfry.wake.
const (
	never int32 = iota
	unlessAnotherWill
	always
)

// NotifyLimiter decides which of a process's emits wake the dispatchers. When they are
// few, all do. When they are many, the dispatchers are polling briskly anyway.
type NotifyLimiter struct {
	polite, sure *rate.Limiter
}

// NewNotifyLimiter returns a full ration.
func NewNotifyLimiter() *NotifyLimiter {
	return &NotifyLimiter{
		polite: rate.NewLimiter(rate.Every(5*time.Millisecond), 20),
		// For when the transaction that was going to wake them stays open, or rolls back.
		sure: rate.NewLimiter(rate.Every(50*time.Millisecond), 1),
	}
}

// Urgency is for the next emit.
func (r *NotifyLimiter) Urgency() int32 {
	switch now := time.Now(); {
	case r.sure.AllowN(now, 1):
		return always
	case r.polite.AllowN(now, 1):
		return unlessAnotherWill
	}
	return never
}
