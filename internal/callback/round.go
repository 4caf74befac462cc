package callback

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

const (
	// deadline is how long the host has to answer a round. It is well inside a lease.
	deadline = 10 * time.Second
	// patience is how long a call may hold up the others of its round.
	patience = 100 * time.Millisecond
	// longestWave is how long answers wait for a round that is slow all over.
	longestWave = time.Second
	concurrency = 8
)

var errNoAnswer = errors.New("gave no answer in time")

// Round gathers the questions of one batch, so that the host is asked once for
// each source and once for each tenant's contacts.
type Round struct {
	host      *Host
	questions []*Question
	byTopic   map[topic]*Question
}

// topic has no source for a question to the directory.
type topic struct {
	tenant string
	source contract.Source
}

// Question is one call to the host. A nil Question has been answered, and allows everybody.
type Question struct {
	topic
	userIDs []string

	// The call writes these. They are read only after it has reported success.
	allowed  []string
	contacts map[string]channel.Contact

	answered bool
	err      error
}

// NewRound starts an empty round.
func (h *Host) NewRound() *Round {
	return &Round{host: h, byTopic: make(map[topic]*Question)}
}

// Readers asks which of these users may read a source.
func (r *Round) Readers(tenant string, source contract.Source, userIDs ...string) *Question {
	t := topic{tenant, source}
	q := r.byTopic[t]
	if q == nil {
		q = &Question{topic: t}
		r.byTopic[t] = q
		r.questions = append(r.questions, q)
	}
	q.userIDs = append(q.userIDs, userIDs...)
	return q
}

// Contact asks how to reach a user.
func (r *Round) Contact(tenant, userID string) *Question {
	return r.Readers(tenant, contract.Source{}, userID)
}

// Answered reports whether the other methods may be called.
func (q *Question) Answered() bool { return q == nil || q.answered }

// Err is the call's error, panic or time-out.
func (q *Question) Err() error {
	if q == nil {
		return nil
	}
	return q.err
}

// Allows reports whether Access named the user.
func (q *Question) Allows(userID string) bool {
	if q == nil {
		return true
	}
	_, found := slices.BinarySearch(q.allowed, userID)
	return found
}

// Contact returns what the directory knows of the user, which may be nothing.
func (q *Question) Contact(userID string) channel.Contact { return q.contacts[userID] }

func (q *Question) ask(ctx context.Context, h *Host) (err error) {
	ctx = host.WithPrincipal(ctx, host.Principal{TenantID: q.tenant})
	slices.Sort(q.userIDs)
	userIDs := slices.Compact(q.userIDs)
	if q.source == (contract.Source{}) {
		if h.Directory == nil {
			return errors.New("is not configured")
		}
		q.contacts, err = h.Directory(ctx, userIDs)
		return err
	}
	q.allowed, err = h.Access(ctx, q.source, userIDs)
	if !slices.IsSorted(q.allowed) {
		q.allowed = slices.Sorted(slices.Values(q.allowed)) // a copy: the host may share its slice
	}
	return err
}

// Resolve asks the round's questions, and gives handle each item once its own
// are answered. It returns after the first wave. Items whose questions are slow
// wait alone and follow in later waves, on a goroutine that stragglers owns.
func Resolve[T interface{ Answered() bool }](ctx context.Context, r *Round, items []T, stragglers *sync.WaitGroup, handle func([]T)) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	w := &waves{ctx: ctx, round: r, replies: make(chan reply, len(r.questions))}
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
		cancel()
		return
	}
	stragglers.Go(func() {
		defer cancel()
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
		for len(w.holding) < concurrency && w.started < len(questions) {
			q := questions[w.started]
			w.started++
			w.holding = append(w.holding, held{q, time.Now().Add(patience)})
			Go(func() error { return q.ask(w.ctx, w.round.host) }, func(err error) { w.replies <- reply{q, err} })
		}
		select {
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
		case <-w.ctx.Done():
			for len(w.replies) > 0 {
				w.take(<-w.replies)
			}
			for _, q := range questions {
				if !q.answered {
					w.take(reply{q, errNoAnswer})
				}
			}
		}
	}
}

func (w *waves) take(r reply) {
	r.question.answered, r.question.err = true, r.err
	w.answered++
	w.holding = slices.DeleteFunc(w.holding, func(h held) bool { return h.question == r.question })
}
