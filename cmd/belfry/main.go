// Belfry serves the notification module by itself, for applications that are not
// written in Go, and is the operator's tool for any Belfry database.
// See docs/cli.md, or run it with --help.
package main

import (
	"context"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"github.com/alecthomas/kong"
)

const description = `Notifications on PostgreSQL: an inbox, email, chat and webhooks.

Start with "belfry init". Commands reach the database at DATABASE_URL, not a running server.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 wrong configuration, 4 input refused.`

type cli struct {
	Config  string           `short:"c" placeholder:"FILE" help:"The YAML file. It is ${defaultConfig} unless set."`
	JSON    bool             `help:"Write results, errors and logs as JSON."`
	Version kong.VersionFlag `help:"Show the version."`

	Init    initCommand    `cmd:"" help:"Write a starter file."`
	Check   checkCommand   `cmd:"" help:"Check the file, its examples, the secrets and the database."`
	Migrate migrateCommand `cmd:"" help:"Create or update the schema, or print its SQL."`
	Serve   serveCommand   `cmd:"" help:"Serve the API, and dispatch and deliver, until interrupted."`
	Token   tokenCommand   `cmd:"" help:"Sign a bearer token."`
	Vapid   vapidCommand   `cmd:"" help:"Make a key for Web Push."`
	Emit    emitCommand    `cmd:"" help:"Log events from JSON, a JSON array or JSON Lines."`
	Events  eventsCommand  `cmd:"" help:"List, explain and replay events."`
	Call    callCommand    `cmd:"" help:"Run any command of the API."`
}

// process is all that a command takes from the operating system, so that tests can run it in theirs.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

// session is one run of a command.
type session struct {
	process
	configPath string // empty unless the user gave one
	json       bool
}

func main() {
	os.Exit(run(context.Background(), os.Args[1:], process{os.Stdin, os.Stdout, os.Stderr, os.Getenv}))
}

func run(ctx context.Context, args []string, p process) int {
	var flags cli
	answered := false // by --help or --version
	parser := kong.Must(&flags,
		kong.Name("belfry"), kong.Description(description), kong.Writers(p.stdout, p.stderr),
		kong.Vars{"version": version(), "defaultConfig": defaultConfig, "scopes": scopes(), "userScopes": userScopes()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}), kong.Help(helpWithCommands),
		kong.Exit(func(int) { answered = true }), kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	s := &session{process: p, configPath: flags.Config, json: flags.JSON}
	switch {
	case answered:
		return exitDone
	case err != nil:
		s.json = slices.Contains(args, "--json") // no flag has been applied
		return s.exit(usageError{err})
	}
	return s.exit(command.Run(s))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
