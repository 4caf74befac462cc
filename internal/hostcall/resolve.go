package hostcall

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"
)

// Patience is how long work that has its answers waits for the rest of its batch.
const Patience = 100 * time.Millisecond

// ErrNotAsked is the answer to a question whose turn never came. It says nothing against its source.
var ErrNotAsked = errors.New("was not asked in time")

// Work is something that waits for the answers to some questions.
type Work interface {
	Answered() bool
	// Size is its tenant, and about how many rows it keeps in memory.
	Size() (tenant string, rows int)
}

// Resolve asks the round's questions, and gives handle the work whose own are answered.
// It does so once all are, or after [Patience], and returns. The rest goes on the slow
// path, where handle is called again as answers come.
func Resolve[T Work](ctx context.Context, r *Round, work []T, slow *SlowPath, handle func([]T)) {
	replies, unanswered := r.ask(ctx), len(r.calls)
	nextAnswered := func() (answered []T) {
		for timeout := time.After(Patience); unanswered > 0 && timeout != nil; {
			select {
			case reply := <-replies:
				reply.apply()
				unanswered--
			case <-timeout:
				timeout = nil
			}
		}
		var waiting []T
		for _, w := range work {
			if w.Answered() {
				answered = append(answered, w)
			} else {
				waiting = append(waiting, w)
			}
		}
		work = waiting
		return answered
	}

	answered := nextAnswered()
	count(slow, work, +1)
	if len(answered) > 0 {
		handle(answered)
	}
	if len(work) == 0 {
		return
	}
	slow.group.Go(func() {
		for len(work) > 0 {
			if answered := nextAnswered(); len(answered) > 0 {
				count(slow, answered, -1)
				handle(answered)
			}
		}
	})
}

type reply struct {
	call *call
	err  error
}

func (r reply) apply() { r.call.answered, r.call.err = true, r.err }

// ask starts the round's calls as the limit allows. Each gets one reply.
func (r *Round) ask(ctx context.Context) <-chan reply {
	replies, started := make(chan reply, len(r.calls)), time.Now()
	byTenant := make(map[string][]*call)
	for _, c := range r.calls {
		byTenant[c.tenant] = append(byTenant[c.tenant], c)
	}
	for tenant, calls := range byTenant {
		go func() { // ends with its last reply, which the caller waits for
			turn, cancel := context.WithTimeout(ctx, cmp.Or(r.Within, math.MaxInt64))
			defer cancel()
			for _, c := range calls {
				if release := r.limit.acquire(turn, tenant, time.Since(started) >= Patience); release == nil {
					replies <- reply{c, ErrNotAsked}
				} else {
					start(ctx, tenant, r.deadline, c.run, func(err error) {
						release()
						replies <- reply{c, err}
					})
				}
			}
		}()
	}
	return replies
}

// A slow host must not draw a whole backlog into memory.
const maxSlowRowsPerTenant, maxSlowRows = 5000, 50_000

// SlowPath holds the work whose answers are late. The zero value is empty.
type SlowPath struct {
	group sync.WaitGroup

	mu    sync.Mutex
	rows  map[string]int // by tenant
	total int
}

// Full reports whether no more of a tenant's work should be claimed for now.
func (s *SlowPath) Full(tenant string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows[tenant] >= maxSlowRowsPerTenant || s.total >= maxSlowRows && s.rows[tenant] > 0
}

// Wait returns when all the work has been handled.
func (s *SlowPath) Wait() { s.group.Wait() }

func count[T Work](s *SlowPath, work []T, sign int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rows == nil {
		s.rows = make(map[string]int)
	}
	for _, w := range work {
		tenant, rows := w.Size()
		s.total += sign * rows
		if s.rows[tenant] += sign * rows; s.rows[tenant] == 0 {
			delete(s.rows, tenant)
		}
	}
}
