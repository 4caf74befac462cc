package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/cmd/belfry/internal/config"
	"github.com/belfry/belfry/cmd/belfry/internal/eventfile"
	"github.com/belfry/belfry/contract"
)

const (
	exitDone    = 0
	exitFailed  = 1 // the database, the network or a file; it may work if tried again
	exitUsage   = 2
	exitConfig  = 3
	exitRefused = 4
)

// usageError is a wrong command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// misconfigured is a mistake in the file or the environment.
func misconfigured(format string, args ...any) error {
	return &config.Error{Mistakes: []string{fmt.Sprintf(format, args...)}}
}

// failure is an error as --json writes it.
type failure struct {
	Message  string        `json:"error"`
	ExitCode int           `json:"exitCode"`
	Code     contract.Code `json:"code,omitzero"`
	Field    string        `json:"field,omitzero"`
	Line     int           `json:"line,omitzero"`
}

// exit reports err, if there is one, and returns its exit code.
func (s *session) exit(err error) int {
	if err == nil {
		return exitDone
	}
	f := failure{Message: err.Error(), ExitCode: exitFailed}
	if errors.As(err, new(usageError)) {
		f.Message, f.ExitCode = f.Message+" (see --help)", exitUsage
	} else if errors.As(err, new(*config.Error)) {
		f.ExitCode = exitConfig
	} else if refusal, ok := errors.AsType[*contract.Error](err); ok {
		f.ExitCode, f.Code, f.Field = exitRefused, refusal.Code, refusal.Field
	} else if errors.Is(err, belfry.ErrSchema) {
		f.Message = "the database has no Belfry schema, or one that is too old; run `belfry migrate`"
	}
	if at, ok := errors.AsType[*eventfile.LineError](err); ok {
		f.Line = at.Line
	}

	if s.json {
		_ = writeJSON(s.stderr, f) // there is nowhere left to report to
		return f.ExitCode
	}
	for line := range strings.SplitSeq(f.Message, "\n") {
		fmt.Fprintln(s.stderr, "belfry:", printable(strings.TrimPrefix(line, "belfry: ")))
	}
	return f.ExitCode
}
