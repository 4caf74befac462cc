package httpapi

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/httpapi/stream"
	"github.com/belfry/belfry/internal/input"
)

const (
	// heartbeat is under the idle time-outs of common proxies.
	heartbeat = 15 * time.Second
	// writeTimeout drops a client that does not read.
	writeTimeout = 10 * time.Second
	// A stream ends after between one and two of these, so that the host
	// authenticates the user again, and not everybody at once.
	shortestStream = 5 * time.Minute
)

// serveStream sends the caller's counts as server-sent events.
func (a *API) serveStream(w http.ResponseWriter, r *http.Request) error {
	principal, err := a.Handlers.Authorize(r.Context(), contract.ScopeInboxSelf)
	if err != nil {
		return err
	}
	watcher, err := a.Hub.Watch(principal.TenantID, principal.ActorID)
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := sendCounts(w, r, watcher, a.shutdowns.of(r)); errors.Is(err, http.ErrNotSupported) {
		a.logError(r, fmt.Errorf("a middleware hides Flush from the stream; give its ResponseWriter an Unwrap method: %w", err))
	}
	return nil // any other error is a client that has gone
}

// sendCounts writes the response, until the stream is to end or a write fails.
func sendCounts(w http.ResponseWriter, r *http.Request, watcher *stream.Watcher, shutdown <-chan struct{}) (err error) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return nil
	}

	control := http.NewResponseController(w)
	// A deadline for each write stands in for the server's WriteTimeout. Behind a
	// middleware that hides this call, that timeout ends the stream, and it reconnects.
	writeBy := func(deadline time.Time) { _ = control.SetWriteDeadline(deadline) }
	defer func() { writeBy(time.Now().Add(writeTimeout)) }() // the server has still to write the response's end
	send := func(text string) error {
		writeBy(time.Now().Add(writeTimeout))
		defer writeBy(time.Time{}) // over HTTP/2, a deadline would also end an idle stream
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
		return control.Flush()
	}

	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	expired := time.After(shortestStream + rand.N(shortestStream))
	for err = send("retry: 2000\n\n"); err == nil; {
		select {
		case counts := <-watcher.Counts:
			data, _ := input.EncodeJSON(counts) // cannot fail: it is numbers
			err = send(fmt.Sprintf("data: %s\n\n", data))
		case <-beat.C:
			err = send(": heartbeat\n\n")
		case <-expired:
			return nil
		case <-watcher.Ended:
			return nil
		case <-shutdown:
			return nil
		case <-r.Context().Done():
			return nil
		}
	}
	return err
}

// shutdowns tells streams when their server shuts down, which would otherwise wait for them.
type shutdowns struct {
	byServer sync.Map // *http.Server → chan struct{}
}

func (s *shutdowns) of(r *http.Request) <-chan struct{} {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return nil
	}
	stored, known := s.byServer.LoadOrStore(server, make(chan struct{}))
	done := stored.(chan struct{})
	if !known {
		server.RegisterOnShutdown(sync.OnceFunc(func() { close(done) }))
	}
	return done
}
