// Package queue holds what dispatching and delivering have in common:
// transactions, leases, taking turns among tenants, and stopping gently.
package queue

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// Lease is how long claimed work stays claimed if its holder goes silent.
	Lease = 30 * time.Second
	// Timeout bounds any use of the database, so that a silent connection is given up.
	Timeout = 15 * time.Second
	// ErrorPause is the wait after the database has failed.
	ErrorPause = time.Second
	// MaxErrorBytes bounds the text of an error that is stored.
	MaxErrorBytes = 1000

	// grace is how long work in hand may go on after a stop.
	grace = 5 * time.Second
)

// NewLease returns a fencing token. It is random, so that no crash or restore repeats one.
func NewLease() int64 { return rand.Int64() }

// Grace returns a context for work in hand, which ends a little after ctx does.
func Grace(ctx context.Context) (context.Context, context.CancelFunc) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return work, func() { unwatch(); cancel() }
}

// Work answers each ring of ready by doing batches until there is none, and
// pauses after an error. It returns when ctx ends.
func Work(ctx context.Context, ready Signal, batch func() (claimed bool, err error), logError func(context.Context, error)) {
	ready.Serve(ctx, func() bool {
		claimed, err := batch()
		if err != nil {
			logError(ctx, err)
			Sleep(ctx, ErrorPause)
		}
		return claimed
	})
}

// MaxTenants is how many tenants share one claim.
const MaxTenants = 100

// Turns remembers which tenant the next claim starts from, so that all are
// served when more have work than fit in one claim.
type Turns struct {
	mu   sync.Mutex
	from string
}

// Take calls claim from the tenant whose turn it is. claim returns the last
// tenant that it served and how many rows it took. After the last tenant with
// work comes the first.
func (t *Turns) Take(claim func(from string) (last string, rows int, err error)) error {
	t.mu.Lock()
	from := t.from
	t.mu.Unlock()

	last, rows, err := claim(from)
	if err == nil && rows == 0 && from != "" {
		last, _, err = claim("")
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.from = ""; last != "" {
		t.from = last + "\x01" // the first id after last, since none holds a NUL
	}
	return err
}
