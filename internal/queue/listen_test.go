package queue_test

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

// listen runs Listen until the test ends. await waits for its next payload.
func listen(t *testing.T, pool *pgxpool.Pool) (await func(want string)) {
	t.Helper()
	heard := make(chan string, 100)
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	group.Go(func() {
		queue.Listen(t.Context(), pool, slog.New(slog.NewTextHandler(t.Output(), nil)), queue.Events, func(payload string) { heard <- payload }, func() {})
	})
	return func(want string) {
		t.Helper()
		select {
		case got := <-heard:
			if got != want {
				t.Fatalf("heard %q, want %q", got, want)
			}
		case <-time.After(20 * time.Second):
			t.Fatalf("never heard %q", want)
		}
	}
}

// forgeBackendID puts a proxy before the server that greets clients with a
// backend id of its own making, as Neon's does, and passes on everything else.
func forgeBackendID(c *pgxpool.Config) {
	c.ConnConfig.TLSConfig, c.ConnConfig.Fallbacks = nil, nil
	c.ConnConfig.DialFunc = func(ctx context.Context, network, addr string) (net.Conn, error) {
		server, err := new(net.Dialer).DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return &forgingConn{Conn: server, from: bufio.NewReader(server)}, nil
	}
}

type forgingConn struct {
	net.Conn
	from    *bufio.Reader
	message []byte // what is left of the message that is being read
	forged  bool
}

func (c *forgingConn) Read(p []byte) (int, error) {
	if len(c.message) == 0 {
		if c.forged {
			return c.from.Read(p)
		}
		header, err := c.from.Peek(5)
		if err != nil {
			return 0, err
		}
		c.message = make([]byte, 1+binary.BigEndian.Uint32(header[1:]))
		if _, err := io.ReadFull(c.from, c.message); err != nil {
			return 0, err
		}
		if c.forged = c.message[0] == 'K'; c.forged { // BackendKeyData
			c.message[5] ^= 0x40
		}
	}
	n := copy(p, c.message)
	c.message = c.message[n:]
	return n, nil
}

func TestListenHears(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		configure func(*pgxpool.Config)
		payload   string
	}{
		"on a direct connection":               {func(*pgxpool.Config) {}, "news"},
		"with a pool of one":                   {func(c *pgxpool.Config) { c.MaxConns = 1 }, "news"},
		"through a proxy that makes up the id": {forgeBackendID, "news"},
		"when the host takes notifications": {func(c *pgxpool.Config) {
			c.ConnConfig.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) {}
		}, ""},
		"only its topic when the host listens too": {func(c *pgxpool.Config) {
			c.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
				_, err := conn.Exec(ctx, "LISTEN other; NOTIFY other, 'noise'")
				return err
			}
		}, "news"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := testdb.New(t)
			await := listen(t, testdb.Pool(t, db.URL, tt.configure))
			await("")
			testdb.Exec(t, db.URL, "NOTIFY other, 'noise'", "NOTIFY "+queue.Events+", 'news'")
			await(tt.payload)
		})
	}
}

func TestListenConnectsAgain(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	await := listen(t, testdb.Pool(t, db.URL))
	await("")
	testdb.Exec(t, db.URL, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user AND pid <> pg_backend_pid()")
	await("")
	testdb.Exec(t, db.URL, "NOTIFY "+queue.Events+", 'news'")
	await("news")
}
