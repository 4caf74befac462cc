package channel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/belfry/belfry/contract"
)

// primaryTimeout bounds the first provider when the caller sets no deadline.
const primaryTimeout = time.Minute

// Fallback returns an adapter that hands a message to secondary, under the same
// id, whenever primary fails. That includes a [Permanent] failure, which may be
// one provider's alone, such as a closed account. The exception is a recipient's complaint,
// such as a STOP (see [Suppress]): from either provider, it is the result.
//
// Primary gets half of the time that is left, so one that hangs does not starve
// secondary. If primary had sent the message by then, it arrives twice.
//
// When both fail, the error is permanent only if both are, and [Gone] only if both
// are. A next attempt calls both again, so it waits for the longer [RetryAfter].
//
// The result is a [Previewer], a [DeviceAdapter] or immediate if primary is. It closes neither adapter.
func Fallback(primary, secondary Adapter) Adapter {
	both := fallback{primary, secondary}
	preview, previews := primary.(Previewer)
	devices, hasDevices := primary.(deviceChecker)
	switch {
	case previews && hasDevices:
		return struct {
			fallback
			Previewer
			deviceChecker
		}{both, preview, devices}
	case previews:
		return struct {
			fallback
			Previewer
		}{both, preview}
	case hasDevices:
		return struct {
			fallback
			deviceChecker
		}{both, devices}
	}
	return both
}

type deviceChecker interface{ CheckDevice(address string) error }

type fallback struct{ primary, secondary Adapter }

func (f fallback) Immediate() bool { return IsImmediate(f.primary) }

func (f fallback) PublicKey() string { return PublicKey(f.primary) }

func (f fallback) Send(ctx context.Context, m Message) error {
	first := f.tryPrimary(ctx, m)
	if settles(first) {
		return first
	}
	second := ctx.Err()
	if second == nil {
		second = f.secondary.Send(ctx, m)
	}
	if settles(second) {
		return second
	}
	switch {
	case IsPermanent(first) != IsPermanent(second):
		first, second = unmark(first), unmark(second)
	case IsGone(first) != IsGone(second):
		first, second = Permanent(unmark(first)), Permanent(unmark(second))
	}
	err := fmt.Errorf("primary: %w; secondary: %w", first, second)
	return RetryAfter(err, max(RetryWait(first), RetryWait(second)))
}

// settles reports whether one provider's result leaves the other nothing to do.
func settles(err error) bool { return err == nil || SuppressKind(err) == contract.FeedbackComplained }

// tryPrimary returns on time even if primary ignores its context. Such a call
// is left to end by itself: nothing can stop it.
func (f fallback) tryPrimary(ctx context.Context, m Message) error {
	timeout := primaryTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = time.Until(deadline) / 2
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	done := make(chan error, 1)
	go func() {
		// The caller cannot recover on this goroutine. The value may hold a secret.
		defer func() {
			if value := recover(); value != nil {
				done <- fmt.Errorf("panicked with a %T", value)
			}
		}()
		done <- f.primary.Send(ctx, m)
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// unmark keeps only the text of a permanent error.
func unmark(err error) error {
	if IsPermanent(err) {
		return errors.New(err.Error())
	}
	return err
}
