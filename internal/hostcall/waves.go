package hostcall

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// Deadline is how long the host has to answer one question.
	Deadline = 10 * time.Second
	// patience is how long a call may hold up the others of its round.
	patience = 100 * time.Millisecond
	// hungAfter is when a call stops counting against the other rounds too.
	hungAfter = 2 * time.Second
	// longestWave is how long answers wait for a round that is slow all over.
	longestWave = time.Second
	concurrency = 8
)

// ErrNotAsked is the answer to a question whose turn never came. It says nothing against its source.
var ErrNotAsked = errors.New("was not asked in time")

// Resolve asks the round's questions, and gives handle each item once its own
// are answered. It returns after the first wave. Items whose questions are slow
// wait alone and follow in later waves, on a goroutine that stragglers owns.
func Resolve[T interface{ Answered() bool }](ctx context.Context, r *Round, items []T, stragglers *sync.WaitGroup, handle func([]T)) {
	w := &waves{ctx: ctx, round: r, began: time.Now(), replies: make(chan reply, len(r.questions))}
	wave := func() {
		w.next()
		var ready, waiting []T
		for _, item := range items {
			if item.Answered() {
				ready = append(ready, item)
			} else {
				waiting = append(waiting, item)
			}
		}
		if items = waiting; len(ready) > 0 {
			handle(ready)
		}
	}
	if wave(); len(items) == 0 {
		return
	}
	stragglers.Go(func() {
		for len(items) > 0 {
			wave()
		}
	})
}

type reply struct {
	question *Question
	err      error
}

// waves starts a round's calls a few at a time, and collects the replies.
type waves struct {
	ctx     context.Context
	round   *Round
	began   time.Time
	replies chan reply

	started, answered int
	// holding is the calls that count against concurrency. One that outlasts patience leaves it.
	holding []held
}

type held struct {
	question *Question
	until    time.Time
}

// next returns when every call is answered, or only slow ones are left.
func (w *waves) next() {
	questions := w.round.questions
	end := time.Now().Add(longestWave)
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for w.answered < len(questions) {
		var room chan<- struct{}
		if w.started < len(questions) {
			if w.ctx.Err() != nil || w.round.Within > 0 && time.Since(w.began) > w.round.Within {
				w.started++
				w.take(reply{questions[w.started-1], ErrNotAsked})
				continue
			} else if len(w.holding) < concurrency {
				room = w.round.host.calls()
			}
		}
		select {
		case room <- struct{}{}:
			w.start()
		case r := <-w.replies:
			w.take(r)
		case <-timer.C:
			now := time.Now()
			w.holding = slices.DeleteFunc(w.holding, func(h held) bool { return !h.until.After(now) })
			if len(w.holding) == 0 && w.started == len(questions) || now.After(end) {
				return
			}
			wait := patience
			if len(w.holding) > 0 {
				wait = w.holding[0].until.Sub(now)
			}
			timer.Reset(wait)
		}
	}
}

// start makes the next call, for which a token has been taken.
func (w *waves) start() {
	q, host := w.round.questions[w.started], w.round.host
	w.started++
	w.holding = append(w.holding, held{q, time.Now().Add(patience)})
	hung := time.AfterFunc(hungAfter, func() { <-host.calls() })
	Go(w.ctx, Deadline, func(ctx context.Context) error { return q.ask(ctx, host) }, func(err error) {
		if hung.Stop() {
			<-host.calls()
		}
		w.replies <- reply{q, err}
	})
}

func (w *waves) take(r reply) {
	r.question.answered, r.question.err = true, r.err
	w.answered++
	w.holding = slices.DeleteFunc(w.holding, func(h held) bool { return h.question == r.question })
}
