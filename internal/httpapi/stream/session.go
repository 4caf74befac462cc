package stream

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

const (
	// While no announcement can be heard, as behind a pooler, every inbox is counted
	// once in sweepSteps × sweepStep, a share at a time.
	sweepStep  = 500 * time.Millisecond
	sweepSteps = 10
	// perQuery keeps each query short, so that a named change never waits long.
	perQuery = 250
)

type fingerprint = db.CountNotificationsRow

// session lasts from a hub's first watcher to its last.
type session struct {
	pool  *pgxpool.Pool
	log   *slog.Logger
	ended <-chan struct{}
	stop  func()
	work  queue.Signal
	// listening says that announcements are heard.
	listening atomic.Bool

	mu      sync.Mutex
	inboxes map[queue.InboxKey][]*inbox
	// changed were named in an announcement, and go before those that are only due for a recount.
	changed, toRecount map[*inbox]struct{}
}

func startSession(pool *pgxpool.Pool, log *slog.Logger) *session {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	s := &session{
		pool: pool, log: log, ended: ctx.Done(), stop: func() { cancel(); group.Wait() }, work: queue.NewSignal(),
		inboxes: make(map[queue.InboxKey][]*inbox), changed: make(map[*inbox]struct{}), toRecount: make(map[*inbox]struct{}),
	}
	group.Go(func() { queue.Listen(ctx, pool, log, queue.Inboxes, s.heard, func() { s.listening.Store(false) }) })
	group.Go(func() { s.work.Serve(ctx, func() bool { return s.refresh(ctx) }) })
	group.Go(func() {
		for step := queue.InboxKey(0); queue.Sleep(ctx, sweepStep); step = (step + 1) % sweepSteps {
			s.sweep(ctx, step)
		}
	})
	return s
}

func (s *session) add(w *Watcher, tenant, userID string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := queue.KeyOf(tenant, userID)
	i := slices.IndexFunc(s.inboxes[key], func(in *inbox) bool { return in.tenant == tenant && in.userID == userID })
	if i < 0 {
		i = len(s.inboxes[key])
		s.inboxes[key] = append(s.inboxes[key], &inbox{key: key, tenant: tenant, userID: userID, watchers: make(map[*Watcher]bool)})
	}
	w.inbox = s.inboxes[key][i]
	if len(w.inbox.watchers) >= contract.MaxStreams {
		return contract.Errorf(contract.CodeLimitExceeded, "", "this user has %d streams open already", contract.MaxStreams)
	}
	w.inbox.watchers[w] = true
	s.changed[w.inbox] = struct{}{}
	s.work.Ring()
	return nil
}

// remove reports whether w was the last watcher.
func (s *session) remove(w *Watcher) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := w.inbox
	if delete(in.watchers, w); len(in.watchers) == 0 {
		delete(s.changed, in)
		delete(s.toRecount, in)
		s.inboxes[in.key] = slices.DeleteFunc(s.inboxes[in.key], func(other *inbox) bool { return other == in })
		if len(s.inboxes[in.key]) == 0 {
			delete(s.inboxes, in.key)
		}
	}
	return len(s.inboxes) == 0
}

func (s *session) heard(payload string) {
	s.listening.Store(true)
	keys := queue.KeysIn(payload)
	if len(keys) == 0 {
		s.recount(func(*inbox) bool { return true })
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		for _, in := range s.inboxes[key] {
			for w := range in.watchers {
				in.watchers[w] = true
			}
			s.changed[in] = struct{}{}
			s.work.Ring()
		}
	}
}

// sweep finds what is not announced: a snooze that has ended, or any change while nothing is heard.
func (s *session) sweep(ctx context.Context, step queue.InboxKey) {
	polling, anySnoozed := !s.listening.Load(), false
	s.recount(func(in *inbox) bool {
		anySnoozed = anySnoozed || in.last.NextArrival != 0
		return polling && in.key%sweepSteps == step
	})
	if !anySnoozed {
		return
	}
	if now, err := queue.Quick(s.pool).Now(ctx); err == nil { // the next step asks again
		s.recount(func(in *inbox) bool { return in.last.NextArrival != 0 && in.last.NextArrival <= now.UnixMicro() })
	}
}

func (s *session) recount(match func(*inbox) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, inboxes := range s.inboxes {
		for _, in := range inboxes {
			if match(in) {
				s.toRecount[in] = struct{}{}
				s.work.Ring()
			}
		}
	}
}

// refresh counts some inboxes and tells their watchers. It reports whether there were any.
func (s *session) refresh(ctx context.Context) bool {
	batch := s.take()
	if len(batch) == 0 {
		return false
	}
	count := load.CountOf(nil, nil)
	for _, in := range batch {
		count.TenantIDs, count.UserIDs = append(count.TenantIDs, in.tenant), append(count.UserIDs, in.userID)
	}
	rows, err := queue.Quick(s.pool).CountNotifications(ctx, count)
	if err != nil {
		s.log.ErrorContext(ctx, "cannot count inboxes for streams; will try again", "error", err)
		s.recount(func(in *inbox) bool { return slices.Contains(batch, in) })
		return queue.Sleep(ctx, queue.ErrorPause)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for i, in := range batch {
		for w, mustTell := range in.watchers {
			if mustTell || rows[i] != in.last {
				w.offer(policy.Counts(rows[i].Unread, rows[i].Unseen))
				_, changedSince := s.changed[in]
				in.watchers[w] = mustTell && changedSince
			}
		}
		in.last = rows[i]
	}
	return true
}

func (s *session) take() (batch []*inbox) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, set := range []map[*inbox]struct{}{s.changed, s.toRecount} {
		for in := range set {
			if len(batch) == perQuery {
				return batch
			}
			batch = append(batch, in)
			delete(s.changed, in)
			delete(s.toRecount, in)
		}
	}
	return batch
}
