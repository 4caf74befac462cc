package upkeep_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/upkeep"
)

func TestAnIdlePurgeTakesTheSameStatementsForAnyNumberOfTenants(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, keepAnHour, func(c *belfry.Config) { c.MultiTenant = true })
	var statements atomic.Int64
	purger := &upkeep.Upkeep{Retention: upkeep.Retention(time.Hour), Pool: testdb.Pool(t, h.DB.URL, func(c *pgxpool.Config) {
		c.PrepareConn = func(context.Context, *pgx.Conn) (bool, error) {
			statements.Add(1) // each borrows a connection
			return true, nil
		}
	})}
	purge := func() int64 {
		h.Check(purger.Purge(t.Context()))
		return statements.Swap(0)
	}
	withNone := purge()

	// Each tenant has a reminder that was logged long ago, and an event that is new.
	testdb.Exec(t, h.DB.AdminURL, `
		INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent, created_at, not_before)
		SELECT 'tenant' || n, 't', 'task', e.id, '', '{}', '', '', '', belfry.now() - e.age, belfry.now() + e.wait
		FROM (VALUES ('1', interval '1 day', interval '1 day'), ('2', '0', NULL)) e (id, age, wait), generate_series(1, 10000) n ORDER BY e.id`)
	testhost.Equal(t, purge(), withNone)

	testdb.Exec(t, h.DB.AdminURL, `UPDATE belfry.event SET created_at = belfry.now() - interval '2 hours' WHERE tenant_id = 'tenant7' AND source_id = '2'`)
	purge()
	var left int
	h.Check(h.Pool.QueryRow(t.Context(), "SELECT count(*) FROM belfry.event").Scan(&left))
	testhost.Equal(t, left, 19_999)
}
