package main

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/migrations"
)

func TestTenProcessesMigrateAtOnce(t *testing.T) {
	t.Parallel()
	postgres := newPostgres(t)
	for name, url := range map[string]string{
		"with no schema":              postgres.URL(postgres.Addr),
		"owning only an empty schema": testdb.New(t).URL,
	} {
		t.Run(name, func(t *testing.T) {
			var processes errgroup.Group
			for range 10 {
				processes.Go(func() error {
					if output, err := workerCommand(workerBinary, url, "-migrate").CombinedOutput(); err != nil {
						return fmt.Errorf("%w: %s", err, output)
					}
					return nil
				})
			}
			must(t, processes.Wait())
			h := hostAt(t, url)
			if ran := number(t, h.Pool, "SELECT count(*) FROM belfry.migration WHERE version_id > 0"); ran != migrations.Version {
				t.Errorf("%d migrations ran, want %d", ran, migrations.Version)
			}
			h.Log(testhost.Event("1", "works", "bob"))
			h.Drain()
			requireTitles(t, "the mail", mailed(h), "works")
		})
	}
}

func TestMigrateOnAPoolOfOne(t *testing.T) {
	t.Parallel()
	h := hostAt(t, testdb.New(t).URL, func(c *pgxpool.Config) { c.MaxConns = 1 })
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	h.Check(h.Migrate(ctx))
	h.Check(h.Health(ctx))
}

func TestOldReleaseMeetsNewerSchema(t *testing.T) {
	t.Parallel()
	running := testhost.New(t, withEmail)
	stop := running.Start()
	flows := func(h *testhost.Host, title string) {
		id := h.Log(testhost.Event("1", title, "bob"))
		h.Eventually(title+" is sent", func() bool {
			r := h.Trace(id, "bob").Recipients
			return len(r) == 1 && len(r[0].Deliveries) == 1 && !r[0].Deliveries[0].SentAt.IsZero()
		})
	}
	flows(running, "before")

	next := migrations.Version + 1
	testdb.Exec(t, running.DB.URL,
		"ALTER TABLE belfry.event ADD COLUMN added text NOT NULL DEFAULT ''",
		"ALTER TABLE belfry.notification ADD COLUMN added text",
		"ALTER TABLE belfry.message ADD COLUMN added text",
		fmt.Sprintf("CREATE OR REPLACE FUNCTION belfry.schema_version() RETURNS integer LANGUAGE sql STABLE RETURN %d", next),
		fmt.Sprintf("INSERT INTO belfry.migration (version_id, is_applied) VALUES (%d, true)", next))
	flows(running, "during")
	stop()

	restarted := hostAt(t, running.DB.URL)
	restarted.Check(restarted.Migrate(t.Context()))
	restarted.Start()
	flows(restarted, "after")
	restarted.Check(restarted.Health(t.Context()))
	requireTitles(t, "the inbox", restarted.Titles("bob"), "before", "during", "after")
	if version := number(t, restarted.Pool, "SELECT belfry.schema_version()"); version != next {
		t.Errorf("the old release set the schema back to version %d", version)
	}
}
