package queue

import (
	"context"
	"time"
)

// Signal wakes one waiter. Rings that nobody has heard yet merge into one.
// It only makes work quick: every waiter also polls, and polling alone is correct.
type Signal chan struct{}

// NewSignal returns a Signal that has not rung.
func NewSignal() Signal { return make(Signal, 1) }

// Ring never blocks.
func (s Signal) Ring() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Serve answers each ring by calling work until it finds none. It returns when ctx ends.
func (s Signal) Serve(ctx context.Context, work func() (found bool)) {
	for found := false; ctx.Err() == nil; {
		if found {
			found = work()
			continue
		}
		select {
		case <-s:
			found = true
		case <-ctx.Done():
		}
	}
}

// Sleep reports whether d passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Wait returns at the next ring, after d, or when ctx ends.
func (s Signal) Wait(ctx context.Context, d time.Duration) {
	select {
	case <-s:
	case <-time.After(d):
	case <-ctx.Done():
	}
}
