package queue

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"
)

const (
	// ErrorPause is the wait after the database has failed.
	ErrorPause = time.Second
	// grace is how long claimed work may go on after a stop.
	grace = 5 * time.Second
)

// Wakeups lets the parts of one process wake each other.
type Wakeups struct {
	Events, Messages, Decisions Signal
	*NotifyLimiter
}

// NewWakeups returns signals that have not rung.
func NewWakeups() *Wakeups {
	return &Wakeups{NewSignal(), NewSignal(), NewSignal(), newNotifyLimiter()}
}

// Grace returns a context for work that is already claimed, which ends a little after ctx does.
func Grace(ctx context.Context) (context.Context, context.CancelFunc) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return work, func() { unwatch(); cancel() }
}

// Work answers each ring of ready by doing batches until there is none, and
// pauses after an error. It returns when ctx ends.
func Work(ctx context.Context, ready Signal, batch func() (found bool, err error), logError func(context.Context, error)) {
	ready.Serve(ctx, func() bool {
		found, err := batch()
		if err != nil {
			logError(ctx, err)
			Sleep(ctx, ErrorPause)
		}
		return found
	})
}

// Drain does batches until there is none, or one fails.
func Drain(ctx context.Context, batch func() (found bool, err error)) error {
	for ctx.Err() == nil {
		if found, err := batch(); err != nil || !found {
			return err
		}
	}
	return ctx.Err()
}

// FirstError keeps the first error that any goroutine of a drain meets.
type FirstError struct{ first atomic.Pointer[error] }

// Set has the signature of an executor's way to log an error.
func (f *FirstError) Set(_ context.Context, err error) { f.first.CompareAndSwap(nil, &err) }

// Err returns that error, or nil.
func (f *FirstError) Err() error { return *cmp.Or(f.first.Load(), new(error)) }
