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

// NotifyLimiter decides which of a process's emits send NOTIFY. When they are
// few, all do. When they are many, the dispatchers are polling fast anyway.
type NotifyLimiter struct {
	unlessAnotherWill, always *rate.Limiter
}

func newNotifyLimiter() *NotifyLimiter {
	return &NotifyLimiter{
		unlessAnotherWill: rate.NewLimiter(rate.Every(5*time.Millisecond), 20),
		// For when the transaction that was going to send it stays open, or rolls back.
		always: rate.NewLimiter(rate.Every(50*time.Millisecond), 1),
	}
}

// Urgency is for the next emit or decision.
func (l *NotifyLimiter) Urgency() int32 {
	switch now := time.Now(); {
	case l.always.AllowN(now, 1):
		return always
	case l.unlessAnotherWill.AllowN(now, 1):
		return unlessAnotherWill
	}
	return never
}
