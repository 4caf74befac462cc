package main

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

// lines is a stream of payloads or of log records.
type lines chan string

func (l lines) add(line string) {
	select {
	case l <- line:
	default:
	}
}

func (l lines) Write(p []byte) (int, error) {
	l.add(string(p))
	return len(p), nil
}

// await skips to the next line that holds part.
func (l lines) await(t *testing.T, part string) {
	t.Helper()
	for timeout := time.After(45 * time.Second); ; {
		select {
		case line := <-l:
			if strings.Contains(line, part) {
				return
			}
		case <-timeout:
			t.Fatalf("gave up waiting for %q", part)
		}
	}
}

// listenOn listens for events until the test ends.
func listenOn(t *testing.T, pool *pgxpool.Pool) (heard, logged lines) {
	t.Helper()
	heard, logged = make(lines, 100), make(lines, 100)
	log := slog.New(slog.NewTextHandler(logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	group.Go(func() { queue.Listen(t.Context(), pool, log, queue.Events, heard.add, func() {}) })
	return heard, logged
}

// requireHeard waits until a listener has connected, and checks that it hears the server at url.
func requireHeard(t *testing.T, heard lines, url string) {
	t.Helper()
	heard.await(t, "")
	testdb.Exec(t, url, "NOTIFY "+queue.Events+", 'news'")
	heard.await(t, "news")
}

func TestListensThroughASessionPooler(t *testing.T) {
	t.Parallel()
	postgres := newPostgres(t)
	heard, _ := listenOn(t, testdb.Pool(t, newPoolerIn(t, postgres, "session")))
	requireHeard(t, heard, postgres.URL(postgres.Addr))
}

func TestLeavesNoListenBehindATransactionPooler(t *testing.T) {
	t.Parallel()
	url := newPooler(t, newPostgres(t)) + "&default_query_exec_mode=exec"
	others := testdb.Pool(t, url)
	eachServerConn := func(check func(pgx.Tx)) {
		for range serverConns { // each transaction holds another of them
			tx := begin(t, others)
			defer func() { must(t, tx.Rollback(t.Context())) }()
			check(tx)
		}
	}
	eachServerConn(func(pgx.Tx) {})

	heard, logged := listenOn(t, testdb.Pool(t, url))
	logged.await(t, "polling instead")
	if len(heard) > 0 {
		t.Error("it claims to be listening")
	}
	eachServerConn(func(tx pgx.Tx) {
		var topics []string
		if must(t, tx.QueryRow(t.Context(), "SELECT ARRAY(SELECT pg_listening_channels())").Scan(&topics)); len(topics) > 0 {
			t.Errorf("a server connection was left listening to %q", topics)
		}
	})
}

// follow makes new connections go to the server that current names, as a DNS name would.
func follow(current *atomic.Pointer[rig.Postgres]) func(*pgxpool.Config) {
	return func(c *pgxpool.Config) {
		c.BeforeConnect = func(_ context.Context, config *pgx.ConnConfig) error {
			server := current.Load()
			to, err := pgx.ParseConfig(server.URL(server.Addr))
			if err == nil {
				config.Port, config.Password = to.Port, to.Password
			}
			return err
		}
	}
}

func TestListenFollowsAFailover(t *testing.T) {
	t.Parallel()
	for name, demote := range map[string]func(*testing.T, *rig.Postgres, lines){
		"the old server turns read-only and keeps its connections": func(t *testing.T, old *rig.Postgres, _ lines) {
			t.Helper()
			admin := strings.Replace(old.URL(old.Addr), "//app:", "//postgres:", 1)
			testdb.Exec(t, admin, "ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
		},
		"the old server comes back as a standby before its name moves": func(t *testing.T, old *rig.Postgres, logged lines) {
			t.Helper()
			must(t, os.WriteFile(filepath.Join(old.Dir, "data", "standby.signal"), nil, 0o644))
			must(t, old.Restart(t.Context()))
			logged.await(t, "read-only")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, promoted := newPostgres(t), newPostgres(t)
			var current atomic.Pointer[rig.Postgres]
			current.Store(old)
			pool := testdb.Pool(t, old.URL(old.Addr), follow(&current), func(c *pgxpool.Config) { c.MinConns = 3 })
			heard, logged := listenOn(t, pool)
			requireHeard(t, heard, old.URL(old.Addr))

			demote(t, old, logged)
			current.Store(promoted)
			requireHeard(t, heard, promoted.URL(promoted.Addr))
		})
	}
}
