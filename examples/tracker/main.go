// Tracker is a small task tracker that notifies through Belfry.
//
//	DATABASE_URL=postgres://... [PORT=8080] tracker [-demo]
//
// It has no real authentication, so it listens on 127.0.0.1 alone.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/examples/tracker/invoices"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/examples/tracker/ui"
	"github.com/belfry/belfry/host"
)

// settings is what differs from one run to another.
type settings struct {
	URL           string
	Secret        []byte
	DigestWindow  projects.DigestWindow
	EscalateAfter invoices.EscalateAfter
}

// tracker is the whole application, as Wire builds it.
type tracker struct {
	settings      settings
	pool          *pgxpool.Pool
	app           *host.App
	projects      *projects.Module
	invoices      *invoices.Module
	notifications *belfry.Module
	outbox        *outbox.Outbox
	site          *ui.Site
}

func main() {
	demo := flag.Bool("demo", false, "play a short story first, and shorten the waits for digests and escalations")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Stdout, os.Getenv("DATABASE_URL"), cmp.Or(os.Getenv("PORT"), "8080"), *demo)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "tracker:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, databaseURL, port string, demo bool) error {
	if databaseURL == "" {
		return errors.New("set DATABASE_URL, or run `make demo`, which starts a private PostgreSQL")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		return fmt.Errorf("cannot use port %s; set PORT to another, or to 0 for any that is free: %w", port, err)
	}
	defer listener.Close()
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return fmt.Errorf("DATABASE_URL: %w", err)
	}
	defer pool.Close()

	s := settings{
		URL: "http://" + listener.Addr().String(),
		// Real mail outlives the process. Load a lasting secret, or its unsubscribe links will break.
		Secret:        []byte(rand.Text()),
		DigestWindow:  projects.DigestWindow(5 * time.Minute),
		EscalateAfter: invoices.EscalateAfter(48 * time.Hour),
	}
	if demo {
		s.DigestWindow, s.EscalateAfter = projects.DigestWindow(3*time.Second), invoices.EscalateAfter(time.Minute)
	}
	t, err := newTracker(pool, s)
	if err != nil {
		return err
	}
	if err := t.app.Migrate(ctx); err != nil {
		return err
	}
	if demo {
		if err := t.playStory(ctx, out, time.Sleep); err != nil {
			return fmt.Errorf("play the story: %w", err)
		}
	}
	fmt.Fprintf(out, "The tracker is at %s (Ctrl-C stops it).\n", s.URL)
	return t.serve(ctx, listener)
}

// serve runs the modules' executors and the site until ctx ends, and lets both finish their work.
func (t *tracker) serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: t.site.Handler(), ReadTimeout: 30 * time.Second, WriteTimeout: 30 * time.Second}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.app.Run(ctx) })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		return server.Shutdown(context.WithoutCancel(ctx)) // the server's timeouts bound it
	})
	return group.Wait()
}
