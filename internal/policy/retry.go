package policy

import "time"

// Retry is a back-off that doubles from First to an hour, and ends after Attempts.
type Retry struct {
	First    time.Duration
	Attempts int32
}

var (
	// DispatchRetry keeps asking a host's Access for about a day.
	DispatchRetry = Retry{First: time.Second, Attempts: 36}
	// SendRetry keeps trying a channel for about three days.
	SendRetry = Retry{First: 5 * time.Second, Attempts: 82}
)

// After returns how long to wait once this many attempts have failed, or false
// if it is time to give up. jitter, in [0, 1), spreads the wait by a fifth either way.
func (r Retry) After(failed int32, jitter float64) (time.Duration, bool) {
	const doublings = 12
	wait := min(r.First<<min(failed-1, doublings), time.Hour)
	return time.Duration(float64(wait) * (0.8 + 0.4*jitter)), failed < r.Attempts
}
