package channel

import (
	"errors"
	"time"

	"github.com/belfry/belfry/contract"
)

// Permanent marks err as one that no retry can mend, such as a message that is
// too large. The message fails at once, and can be replayed. Permanent(nil) is nil.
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

// Gone marks err as [Permanent], and says that the address itself is dead, such as
// a webhook that was deleted. The other messages that wait for that address fail
// too, with no call. A device is forgotten instead, and its messages are suppressed.
// Gone(nil) is nil.
func Gone(err error) error {
	if err == nil {
		return nil
	}
	return goneError{Permanent(err)}
}

// IsGone reports whether err was marked by [Gone].
func IsGone(err error) bool {
	return errors.As(err, new(goneError))
}

// Suppress marks err as [Gone], and puts the address on the tenant's suppression list,
// as feedback of that kind does. Suppress(nil, kind) is nil.
func Suppress(err error, kind contract.FeedbackKind) error {
	if err == nil {
		return nil
	}
	return suppressError{Gone(err), kind}
}

// SuppressKind returns the kind that [Suppress] put on err, or "".
func SuppressKind(err error) contract.FeedbackKind {
	suppress, _ := errors.AsType[suppressError](err)
	return suppress.kind
}

// TooLarge marks err as [Permanent], and says that the service takes no message of
// this size. The message fails as MESSAGE_TOO_LARGE. TooLarge(nil) is nil.
func TooLarge(err error) error {
	if err == nil {
		return nil
	}
	return tooLargeError{Permanent(err)}
}

// IsTooLarge reports whether err was marked by [TooLarge].
func IsTooLarge(err error) bool {
	return errors.As(err, new(tooLargeError))
}

// RetryAfter asks that nothing be sent to the message's address for wait, by any
// process. RetryAfter(nil, wait) is nil.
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

type goneError struct{ error }

func (e goneError) Unwrap() error { return e.error }

type suppressError struct {
	error
	kind contract.FeedbackKind
}

func (e suppressError) Unwrap() error { return e.error }

type tooLargeError struct{ error }

func (e tooLargeError) Unwrap() error { return e.error }

type retryError struct {
	error
	wait time.Duration
}

func (e retryError) Unwrap() error { return e.error }
