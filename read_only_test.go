package belfry_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// After a failover, a pool's connections may still lead to the old server. They
// answer pings, and refuse every write with 25006.
func TestWorkResumesWhenThePoolHasTurnedReadOnly(t *testing.T) {
	t.Parallel()
	withEmail := func(c *belfry.Config) { c.Catalog[0].Channels = []string{catalog.Inbox, "email"} }
	sibling := testhost.New(t, withEmail)

	const conns = 8
	var failedOver atomic.Bool
	pool := testdb.Pool(t, sibling.DB.URL, func(c *pgxpool.Config) {
		c.MaxConns = conns
		c.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
			conn.PgConn().CustomData()["old"] = !failedOver.Load()
			return nil
		}
		c.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (_ bool, err error) {
			if failedOver.Load() && conn.PgConn().CustomData()["old"] == true {
				_, err = conn.Exec(ctx, "SET default_transaction_read_only = on")
			}
			return err == nil, err
		}
	})
	h := testhost.On(t, sibling.DB, pool, withEmail)
	h.Start()
	sibling.Log(testhost.Event("1", "before", "bob"))
	h.Eventually("the first email is sent", func() bool { return len(h.Outbox.Messages()) == 1 })

	// With the pool full, only dropping a connection makes room for a new one.
	var held []*pgxpool.Conn
	for range conns {
		conn, err := pool.Acquire(t.Context())
		h.Check(err)
		held = append(held, conn)
	}
	failedOver.Store(true)
	for _, conn := range held {
		conn.Release()
	}

	sibling.Log(testhost.Event("2", "after", "bob"))
	h.Eventually("the second email is sent", func() bool { return len(h.Outbox.Messages()) >= 2 })
	sibling.RequireInbox("bob", "after", "before")
}
