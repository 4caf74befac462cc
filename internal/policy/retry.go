package policy

import "time"

const (
	// DispatchAttempts keeps trying to dispatch an event for about a day.
	DispatchAttempts = 36
	// SendDeadline is how long a message is tried, from when it fell due or was replayed.
	SendDeadline = 72 * time.Hour
)

// BackOff is the wait after a first failure. It doubles with each further one, up to an hour.
type BackOff time.Duration

// The back-offs of an event or a clean-up, and of a message.
const (
	DispatchBackOff = BackOff(time.Second)
	SendBackOff     = BackOff(5 * time.Second)
)

// After returns the wait once this many attempts have failed. jitter, in [0, 1), spreads it by a fifth either way.
func (b BackOff) After(failed int32, jitter float64) time.Duration {
	const doublings = 12
	wait := min(time.Duration(b)<<min(max(failed-1, 0), doublings), time.Hour)
	return time.Duration(float64(wait) * (0.8 + 0.4*jitter))
}
