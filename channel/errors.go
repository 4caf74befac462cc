package channel

import (
	"errors"
	"time"
)

// Permanent marks err as one that no retry can mend, such as an unknown
// address. The message fails at once, and can be replayed. Permanent(nil) is nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanentError{err}
}

// IsPermanent reports whether err was marked by [Permanent].
func IsPermanent(err error) bool {
	return errors.As(err, new(permanentError))
}

// RetryAfter asks that the next attempt come no sooner than wait.
// RetryAfter(nil, wait) is nil.
func RetryAfter(err error, wait time.Duration) error {
	if err == nil {
		return nil
	}
	return retryError{err, wait}
}

// RetryWait returns the wait that [RetryAfter] put on err, or zero.
func RetryWait(err error) time.Duration {
	retry, _ := errors.AsType[retryError](err)
	return retry.wait
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

type retryError struct {
	error
	wait time.Duration
}

func (e retryError) Unwrap() error { return e.error }
