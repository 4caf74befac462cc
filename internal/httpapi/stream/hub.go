// Package stream keeps the counts of open inboxes up to date. One hub serves
// all streams of a process, with one LISTEN connection and batched queries, and
// runs only while somebody is watching.
package stream

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// Hub is safe for concurrent use.
type Hub struct {
	pool      *pgxpool.Pool
	telemetry *telemetry.Telemetry

	mu      sync.Mutex
	current *session // nil while nobody watches
}

// NewHub starts nothing.
func NewHub(pool *pgxpool.Pool, telemetry *telemetry.Telemetry) *Hub {
	return &Hub{pool: pool, telemetry: telemetry}
}

// Watcher is one open stream.
type Watcher struct {
	// Counts holds the latest counts that have not been taken: first those on
	// connecting, then after each change. A slow reader skips to the newest.
	Counts chan contract.Counts
	// Ended is closed when the hub wants the stream to end.
	Ended <-chan struct{}

	hub     *Hub
	session *session
	inbox   *inbox
}

// Watch opens a stream on a user's inbox. The caller must close it.
func (h *Hub) Watch(tenant, userID string) (*Watcher, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.current == nil {
		h.current = startSession(h.pool, h.telemetry.Log)
	}
	w := &Watcher{Counts: make(chan contract.Counts, 1), Ended: h.current.ended, hub: h, session: h.current}
	return w, h.current.add(w, tenant, userID)
}

// Close stops watching. The last watcher waits for the hub's goroutines.
func (w *Watcher) Close() {
	w.hub.mu.Lock()
	last := w.session.remove(w)
	if last && w.hub.current == w.session {
		w.hub.current = nil
	}
	w.hub.mu.Unlock()
	if last {
		w.session.stop()
	}
}

// Run waits for ctx to end, and then ends every open stream.
func (h *Hub) Run(ctx context.Context) error {
	<-ctx.Done()
	h.mu.Lock()
	s := h.current
	h.current = nil
	h.mu.Unlock()
	if s != nil {
		s.stop()
	}
	return nil
}

// offer replaces what the watcher has not yet taken. Only the session calls it.
func (w *Watcher) offer(counts contract.Counts) {
	select {
	case <-w.Counts:
	default:
	}
	w.Counts <- counts
}

// inbox is one user's inbox, and those who watch it.
type inbox struct {
	key            queue.InboxKey
	tenant, userID string
	// watchers says of each whether it must be told, even if the counts look the same.
	watchers map[*Watcher]bool
	last     fingerprint
}
