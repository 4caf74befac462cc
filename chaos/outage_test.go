package main

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// outage is a server, and a route to it that can be changed under a pool.
type outage struct {
	*rig.Postgres
	proxy atomic.Pointer[rig.Proxy]
}

// reroute sends new connections through a new proxy, and leaves the old ones where they are.
func (o *outage) reroute(t *testing.T) {
	t.Helper()
	proxy, err := rig.NewProxy(o.Addr)
	must(t, err)
	context.AfterFunc(t.Context(), proxy.Close) // before the pool waits for its connections
	o.proxy.Store(proxy)
}

func TestExecutorsAndStreamsRecover(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]func(*testing.T, *outage) error{
		"restart": func(t *testing.T, o *outage) error { t.Helper(); return o.Restart(t.Context()) },
		"crash":   func(t *testing.T, o *outage) error { t.Helper(); return o.Crash(t.Context()) },
		"cut": func(t *testing.T, o *outage) error {
			t.Helper()
			o.proxy.Load().Close()
			return o.proxy.Load().Reopen(t.Context())
		},
		// As after a failover: the open connections never answer again, and are never closed.
		"silence": func(t *testing.T, o *outage) error {
			t.Helper()
			old := o.proxy.Load()
			o.reroute(t)
			return errors.Join(old.DropRequests(), old.DropReplies())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := &outage{Postgres: newPostgres(t)}
			o.reroute(t)
			h := hostAt(t, o.URL(o.Addr), func(c *pgxpool.Config) {
				c.ConnConfig.DialFunc = func(ctx context.Context, network, _ string) (net.Conn, error) {
					return new(net.Dialer).DialContext(ctx, network, o.proxy.Load().Addr)
				}
			})
			h.Check(h.Migrate(t.Context()))
			h.Start()
			await := watch(t, h, "bob")
			h.Log(testhost.Event("1", "before", "bob"))
			await(1)
			h.Eventually("the first email is sent", func() bool { return len(mailed(h)) > 0 })

			began := time.Now()
			must(t, harm(t, o))
			harmed, other := time.Now(), hostAt(t, o.URL(o.Addr))
			other.Log(testhost.Event("2", "after", "bob"))
			await(2)
			h.Eventually("the second email is sent", func() bool { return slices.Contains(mailed(h), "after") })
			t.Logf("recovered in %v", time.Since(harmed).Round(time.Millisecond))
			requireTitles(t, "the inbox", other.Titles("bob"), "before", "after")
			// A lost listener would only make things slow, so look for the new ones.
			h.Eventually("both listeners are back", func() bool {
				return number(t, other.Pool, "SELECT count(DISTINCT query) FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND query_start > $1", began) == 2
			})
		})
	}
}

// stall stands in for a process that freezes just after it has begun a statement:
// from then on it sends nothing, and closes nothing.
type stall struct {
	after   []byte
	stalled atomic.Bool
	ended   context.Context
}

type stallingConn struct {
	net.Conn
	*stall
}

func (s *stall) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	return stallingConn{conn, s}, nil
}

func (c stallingConn) Write(p []byte) (int, error) {
	if c.stalled.Load() {
		return len(p), nil
	}
	if bytes.Contains(p, c.after) {
		c.stalled.Store(true)
	}
	return c.Conn.Write(p)
}

func (c stallingConn) Close() error {
	if c.stalled.Load() {
		context.AfterFunc(c.ended, func() { c.Conn.Close() })
		return nil
	}
	return c.Conn.Close()
}

// What a stalled process has claimed or locked must come free by itself.
func TestWorkGoesOnWhenAProcessStallsInMidStatement(t *testing.T) {
	t.Parallel()
	for _, query := range []string{"ClaimEvents", "WriteEvents", "ClaimMessages"} {
		t.Run(query, func(t *testing.T) {
			t.Parallel()
			healthy := testhost.New(t, withEmail)
			s := &stall{after: []byte("-- name: " + query + " "), ended: t.Context()}
			frozen := hostAt(t, healthy.DB.URL, func(c *pgxpool.Config) {
				c.ConnConfig.DialFunc, c.ConnConfig.TLSConfig = s.dial, nil
				c.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol // so that a query runs as its text is sent
			})
			healthy.Log(testhost.Event("1", "held", "bob"))
			var drain sync.WaitGroup
			t.Cleanup(drain.Wait)
			drain.Go(func() { _ = frozen.Module.Drain(t.Context()) }) // it cannot succeed
			healthy.Eventually("the process stalls", s.stalled.Load)

			healthy.Start()
			healthy.Eventually("another process sends the email", func() bool { return len(mailed(healthy)) > 0 })
			requireTitles(t, "the inbox", healthy.Titles("bob"), "held")
			requireTitles(t, "the mail", mailed(healthy, frozen), "held")
		})
	}
}
