package main

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/belfry/belfry/migrations"
)

type migrateCommand struct {
	SQL   bool `help:"Print the plain SQL, for your own migration tool, and touch no database."`
	After uint `placeholder:"N" help:"With --sql, print only the migrations after number N."`
}

func (migrateCommand) Help() string {
	return `Everything is created in the PostgreSQL schema "belfry". It is safe to run again, and from several machines at once.`
}

func (c migrateCommand) Run(ctx context.Context, s *session) error {
	if c.SQL {
		return c.printSQL(s)
	}
	if c.After > 0 {
		return usagef("--after needs --sql")
	}
	pool, err := s.pool(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	ctx, stop := untilInterrupted(ctx) // to give the migration's lock back
	defer stop()
	if err := migrations.Apply(ctx, pool); err != nil {
		return err
	}
	return s.print(map[string]bool{"upToDate": true}, "The schema is up to date.")
}

type script struct {
	Name string `json:"name"`
	SQL  string `json:"sql"`
}

func (c migrateCommand) printSQL(s *session) error {
	names, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return err
	}
	if c.After > uint(len(names)) {
		return usagef("--after is %d, but the latest migration is number %d", c.After, len(names))
	}
	var scripts []script
	if c.After == 0 {
		scripts = append(scripts, script{"schema.sql", migrations.CreateSchema})
	}
	for _, name := range names[c.After:] {
		sql, err := migrations.Files.ReadFile(name)
		if err != nil {
			return err
		}
		scripts = append(scripts, script{name, string(sql)})
	}
	var text strings.Builder
	for _, script := range scripts {
		fmt.Fprintf(&text, "-- %s\n%s\n", script.Name, script.SQL)
	}
	return s.print(map[string][]script{"migrations": scripts}, strings.TrimSpace(text.String()))
}
