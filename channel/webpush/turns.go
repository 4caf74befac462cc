package webpush

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
)

const (
	// turnsPerUser is a quarter of a channel's default concurrency.
	turnsPerUser = 4
	// turnWait is how long a send may hold its sender while it waits for a turn.
	turnWait = time.Second
)

var errNoTurn = channel.RetryAfter(errors.New("the user's other devices are slow to answer"), pause)

// turns limits the requests that are in flight to one user's devices. Users choose their
// endpoints, and fifty that hang would otherwise take every sender. The zero value is ready.
type turns struct {
	mu    sync.Mutex
	users map[user]*userTurns
}

type user struct{ tenantID, id string }

// userTurns lasts while any send has or wants a turn.
type userTurns struct {
	sends    int // guarded by turns.mu
	inFlight chan struct{}
	// slow ends once a send has waited in vain. From then on none waits.
	slow     context.Context
	markSlow context.CancelFunc
}

// take waits for one of the user's turns. The caller must call done.
func (t *turns) take(ctx context.Context, u user) (done func(), err error) {
	own := t.join(u)
	if err := own.wait(ctx); err != nil {
		t.leave(u)
		return nil, err
	}
	return func() {
		<-own.inFlight
		t.leave(u)
	}, nil
}

func (u *userTurns) wait(ctx context.Context) error {
	select {
	case u.inFlight <- struct{}{}:
		return nil
	default:
	}
	defer time.AfterFunc(turnWait, u.markSlow).Stop()
	select {
	case u.inFlight <- struct{}{}:
		return nil
	case <-u.slow.Done():
		return errNoTurn
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turns) join(u user) *userTurns {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.users[u]
	if own == nil {
		own = &userTurns{inFlight: make(chan struct{}, turnsPerUser)}
		own.slow, own.markSlow = context.WithCancel(context.Background())
		if t.users == nil {
			t.users = make(map[user]*userTurns)
		}
		t.users[u] = own
	}
	own.sends++
	return own
}

func (t *turns) leave(u user) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.users[u].sends--; t.users[u].sends == 0 {
		delete(t.users, u)
	}
}
