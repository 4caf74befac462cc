// Command worker is one process of the application that faults are done to. It
// works on the database that WORKER_DATABASE_URL names, and prints what it sends.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/chaos/internal/app"
	"github.com/belfry/belfry/chaos/internal/rig"
)

func main() {
	migrateOnly := flag.Bool("migrate", false, "try once to migrate, and exit")
	public := flag.Bool("public", false, "let everyone read everything")
	older := flag.Bool("older", false, "use the configuration of the release before")
	flag.Parse()
	if err := run(*migrateOnly, *public, *older); err != nil {
		log.Fatal(err)
	}
}

func run(migrateOnly, public, older bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	url, ok := os.LookupEnv("WORKER_DATABASE_URL")
	if !ok {
		return errors.New("WORKER_DATABASE_URL is not set")
	}
	a, err := app.Open(ctx, url, app.Journal{Writer: os.Stdout}, func(c *belfry.Config) {
		if older {
			app.Older(c)
		}
		if public {
			c.Access = belfry.EveryoneMayRead
		}
	})
	if err != nil {
		return err
	}
	defer a.Pool.Close()
	if migrateOnly {
		return a.Migrate(ctx)
	}
	// The database may be down when a process starts.
	if err := rig.Retry(ctx, 2*time.Minute, a.Migrate); err != nil {
		return err
	}
	err = a.Run(ctx)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	log.Printf("peak memory: %d MB", memory.Sys/1e6) // Sys counts what was given back too
	return err
}
