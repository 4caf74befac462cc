// Package server is the HTTP server around the module's handler.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/rs/cors"
	"golang.org/x/sync/errgroup"
)

// shutdownGrace is under the 30 seconds that Kubernetes allows before it kills.
const shutdownGrace = 20 * time.Second

// New returns a server for handler, which the pages of origins may call from a browser.
func New(handler http.Handler, origins []string, log *slog.Logger) *http.Server {
	// Tokens travel in a header, so no page is allowed to send cookies.
	crossOrigin := cors.New(cors.Options{
		AllowOriginFunc: func(origin string) bool { return slices.Contains(origins, origin) }, // an empty AllowedOrigins would allow all
		AllowedMethods:  []string{http.MethodGet, http.MethodPost},
		AllowedHeaders:  []string{"Accept", "Accept-Language", "Authorization", "Cache-Control", "Content-Type", "Last-Event-ID", "Traceparent", "Tracestate"},
		MaxAge:          int(time.Hour.Seconds()),
	})
	return &http.Server{
		Handler:           crossOrigin.Handler(handler),
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		// These allow for the largest batch of events. A stream outlives both: it has
		// no body to read, and sets its own deadline for each write.
		ReadTimeout:  2 * time.Minute,
		WriteTimeout: 3 * time.Minute,
		IdleTimeout:  2 * time.Minute,
	}
}

// Run serves until ctx ends, and then lets the requests in hand finish.
func Run(ctx context.Context, server *http.Server, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		return errors.Join(server.Shutdown(grace), server.Close())
	})
	return group.Wait()
}
