package main

import (
	"cmp"
	"context"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/belfry/belfry/cmd/belfry/internal/config"
	"github.com/belfry/belfry/cmd/belfry/internal/export"
	"github.com/belfry/belfry/cmd/belfry/internal/server"
	"github.com/belfry/belfry/host"
)

type serveCommand struct {
	Listen  string `placeholder:"HOST:PORT" help:"Where to listen, in place of the file's listen or 127.0.0.1:8080."`
	Migrate bool   `help:"Create or update the schema first."`
}

func (serveCommand) Help() string {
	return "It needs DATABASE_URL and the secrets that the file calls for. The standard OTEL_ variables turn on metrics and traces. Any number may run on one database. " +
		"On SIGINT or SIGTERM it finishes the work in hand; a second signal ends it at once."
}

func (c serveCommand) Run(ctx context.Context, s *session) error {
	file, err := config.Load(s.path())
	if err != nil {
		return err
	}
	file.Listen = cmp.Or(c.Listen, file.Listen)
	pool, err := s.pool(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	log := s.logger()
	stopExport, err := export.Start(ctx, s.getenv, version(), log)
	if err != nil {
		return misconfigured("%v", err)
	}
	defer stopExport()
	built, err := file.Build(pool, s.getenv, log)
	if err != nil {
		return err
	}
	defer built.Close()

	ctx, stop := untilInterrupted(ctx)
	defer stop()
	if c.Migrate {
		if err := built.Module.Migrate(ctx); err != nil {
			return err
		}
	}
	if err := s.checkDatabase(ctx, built.Module); err != nil {
		return err
	}
	if err := built.Authority.FetchKeys(ctx, log); err != nil { // messages must still be sent
		log.Warn("every token is refused until the identity provider answers", "error", err)
	}
	listener, err := net.Listen("tcp", file.Listen)
	if err != nil {
		return err
	}
	if file.Access == config.Everyone {
		log.Warn("access is everyone: any user may follow any record and be told of it, unless its type has readers")
	}
	log.Info("listening", "address", listener.Addr().String(), "version", version())

	api := server.New(export.Measure(built.Handler()), file.TrustedOrigins, log)
	err = host.Run(ctx, append(built.Module.Executors(), host.Executor{
		Name: "serve-http",
		Run:  func(ctx context.Context) error { return server.Run(ctx, api, listener) },
	})...)
	log.Info("stopped")
	return err
}

// untilInterrupted ends ctx at the first signal, and leaves a second to kill the process.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
