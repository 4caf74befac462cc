package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// serverConns is fewer than the clients have, so that they must share.
const serverConns = 3

// newPooler starts PgBouncer in transaction mode, and returns the URL that leads through it.
func newPooler(t *testing.T, postgres *rig.Postgres) string {
	t.Helper()
	return newPoolerIn(t, postgres, "transaction")
}

func newPoolerIn(t *testing.T, postgres *rig.Postgres, mode string) string {
	t.Helper()
	server, err := pgx.ParseConfig(postgres.URL(postgres.Addr))
	must(t, err)
	port, err := rig.FreePort()
	must(t, err)
	for name, text := range map[string]string{
		"users.txt": fmt.Sprintf("%q %q\n", server.User, server.Password),
		"pgbouncer.ini": fmt.Sprintf(`[databases]
* = host=%s port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = %s
default_pool_size = %d
`, server.Host, server.Port, port, mode, serverConns),
	} {
		must(t, os.WriteFile(filepath.Join(postgres.Dir, name), []byte(text), 0o644))
	}
	pooler, err := rig.Start(rig.Unprivileged(postgres.Dir, "pgbouncer", "pgbouncer.ini"), filepath.Join(postgres.Dir, "pgbouncer.log"))
	must(t, err)
	t.Cleanup(func() { pooler.End(syscall.SIGKILL) })

	url := postgres.URL(net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	must(t, rig.Retry(t.Context(), time.Minute, func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	}))
	return url
}

func TestWorkFlowsThroughATransactionPooler(t *testing.T) {
	t.Parallel()
	// These are pgx's modes that leave no prepared statement on a server connection.
	for _, mode := range []string{"exec", "cache_describe", "simple_protocol"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			url := newPooler(t, newPostgres(t)) + "&default_query_exec_mode=" + mode
			var strays atomic.Int64
			sibling := hostAt(t, url, func(c *pgxpool.Config) {
				c.ConnConfig.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) {
					if !strings.HasPrefix(n.Channel, "belfry_probe_") { // which is notified only once
						strays.Add(1)
					}
				}
			})
			h := hostAt(t, url)
			var migrations errgroup.Group
			for _, each := range []*testhost.Host{h, sibling} {
				migrations.Go(func() error { return each.Migrate(t.Context()) })
			}
			must(t, migrations.Wait())
			stop := h.Start()
			await := watch(t, h, "bob")
			await(0)

			const events = 200
			sibling.Follow("task", "1", "bob")
			for n := range events {
				must(t, pgx.BeginFunc(t.Context(), sibling.Pool, func(tx pgx.Tx) error {
					for range 2 { // the second is a duplicate
						if _, err := sibling.LogNotificationEvent(sibling.System(), tx, testhost.Event("1", strconv.Itoa(n))); err != nil {
							return err
						}
					}
					return nil
				}))
			}
			logMany(sibling, 0, events, "bob")
			await(2 * events)
			h.Eventually("every email is sent and recorded", func() bool {
				stats := testhost.Call(h, h.System(), h.GetNotificationStats, contract.StatsInput{})
				for _, c := range stats.Channels {
					if c.Due+c.Waiting > 0 {
						return false
					}
				}
				return true
			})
			if sent := len(mailed(h)); sent != 2*events {
				t.Errorf("%d emails were sent, want %d", sent, 2*events)
			}
			list := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{})
			testhost.Call(h, h.As("bob"), h.MarkAllNotifications, contract.MarkAllInput{AsOf: list.AsOf, As: contract.MarkRead})
			await(0)
			h.Check(h.Health(t.Context()))

			// A LISTEN would stay on a server connection, and reach whoever borrows it next.
			// pgx keeps such notifications until somebody waits for them, which nobody does.
			if n := strays.Load(); n > 0 {
				t.Errorf("another client of the pooler was handed %d notifications", n)
			}
			stop()
			for range serverConns { // each transaction holds another of them
				tx := begin(t, sibling.Pool)
				var topics int
				if must(t, tx.QueryRow(t.Context(), "SELECT count(*) FROM pg_listening_channels() topic WHERE topic NOT LIKE 'belfry_probe_%'").Scan(&topics)); topics > 0 {
					t.Errorf("a server connection was left listening to %d topics", topics)
				}
			}
		})
	}
}

// Polling slows down while nothing happens, so the worst case is the first event after a lull.
func TestPollingAloneIsSoonEnough(t *testing.T) {
	t.Parallel()
	h := hostAt(t, newPooler(t, newPostgres(t))+"&default_query_exec_mode=exec")
	h.Check(h.Migrate(t.Context()))
	h.Start()
	await := watch(t, h, "bob")
	for i, lull := range []time.Duration{0, 100 * time.Millisecond, time.Second, 12 * time.Second} {
		time.Sleep(lull)
		h.Log(testhost.Event("1", lull.String(), "bob"))
		logged := time.Now()
		h.Eventually("it is in the inbox", func() bool { return len(h.Inbox("bob")) > i })
		inbox := time.Since(logged)
		await(i + 1)
		stream := time.Since(logged)
		t.Logf("after a lull of %v or more: in the inbox in %v, on the stream in %v", lull, inbox.Round(time.Millisecond), stream.Round(time.Millisecond))
		if inbox > 5*time.Second || stream > 15*time.Second {
			t.Error("that is too slow")
		}
	}
}
