package belfrytest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/db"
)

// Now returns the time by the module's clock.
func (h *Harness) Now() time.Time {
	h.t.Helper()
	now, err := db.New(h.pool).Now(h.t.Context())
	h.must(err)
	return now
}

// Advance is [Harness.SetTime] to d from now.
func (h *Harness) Advance(d time.Duration) {
	h.t.Helper()
	h.SetTime(h.Now().Add(d))
}

// SetTime drains, sets the clock in one jump, and drains again. The clock runs on from there.
func (h *Harness) SetTime(now time.Time) {
	h.t.Helper()
	h.Drain()
	SetClock(h.t, h.pool, now)
	h.Drain()
}

// SetClock sets the clock of every module on a migrated database, until the test
// ends. It is for tests that use [belfry.Module.Run] and no [Harness].
func SetClock(tb testing.TB, pool *pgxpool.Pool, now time.Time) {
	tb.Helper()
	set := func(ctx context.Context, offset time.Duration) error {
		// Every query reads the time through this one function.
		_, err := pool.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE FUNCTION belfry.now() RETURNS timestamptz
			LANGUAGE sql STABLE PARALLEL SAFE RETURN statement_timestamp() + interval '%d microseconds'`, offset.Microseconds()))
		return err
	}
	var server time.Time
	if err := pool.QueryRow(tb.Context(), "SELECT statement_timestamp()").Scan(&server); err != nil {
		tb.Fatal(err)
	}
	if err := set(tb.Context(), now.Sub(server)); err != nil {
		tb.Fatal(err)
	}
	// If the test has closed its pool already, it is done with the database.
	tb.Cleanup(func() { _ = set(context.WithoutCancel(tb.Context()), 0) })
}
