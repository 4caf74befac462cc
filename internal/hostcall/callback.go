// Package hostcall calls the host's code: Access, Directory and adapters. Any
// of them may fail, panic or hang, and none of that may hold up other work.
package hostcall

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// Host is the questions that only the host application can answer.
type Host struct {
	Access    func(ctx context.Context, source contract.Source, userIDs []string) ([]string, error)
	Directory func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error)
	// PoolSize is the size of the host's pool, which its callbacks are likely to use.
	PoolSize int

	makeRoom sync.Once
	room     chan struct{}
}

// leastRoom is enough for a few rounds at once.
const leastRoom = 4 * concurrency

// calls holds a token for each recent call in flight, across all rounds, so that
// slow callbacks do not put a long queue in front of the host's own queries.
func (h *Host) calls() chan struct{} {
	h.makeRoom.Do(func() { h.room = make(chan struct{}, max(h.PoolSize, leastRoom)) })
	return h.room
}

var errExited = errors.New("called runtime.Goexit")

// Go runs call in a goroutine, and reports once: its error, its panic, or that
// it has not returned when its time is up.
//
// Nobody waits for that goroutine: it is the host's code, and nothing can stop
// it if it ignores its context.
func Go(ctx context.Context, timeout time.Duration, call func(context.Context) error, report func(error)) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	inTime := context.AfterFunc(ctx, func() { report(fmt.Errorf("gave no answer in %v", timeout)) })
	go func() {
		err := errExited
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("panic: %v", p)
			}
			if inTime() {
				report(err)
			}
			cancel()
		}()
		err = call(ctx)
	}()
}
