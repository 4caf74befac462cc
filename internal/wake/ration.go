package wake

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

// Ration decides which of a process's emits wake the dispatchers. When they are
// few, all do. When they are many, the dispatchers are polling briskly anyway.
type Ration struct {
	polite, sure *rate.Limiter
}

// NewRation returns a full ration.
func NewRation() *Ration {
	return &Ration{
		polite: rate.NewLimiter(rate.Every(5*time.Millisecond), 20),
		// For when the transaction that was going to wake them stays open, or rolls back.
		sure: rate.NewLimiter(rate.Every(50*time.Millisecond), 1),
	}
}

// Urgency is for the next emit.
func (r *Ration) Urgency() int32 {
	switch now := time.Now(); {
	case r.sure.AllowN(now, 1):
		return always
	case r.polite.AllowN(now, 1):
		return unlessAnotherWill
	}
	return never
}
