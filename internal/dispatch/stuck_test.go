package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAnEventThatCannotBeWrittenShowsAsStuck(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	testdb.Exec(t, h.DB.URL, "REVOKE INSERT ON belfry.notification FROM CURRENT_USER")
	id := h.Log(testhost.Event("1", "news", "bob"))

	const cause = "permission denied"
	if err := h.Module.Drain(t.Context()); !strings.Contains(fmt.Sprint(err), cause) {
		t.Errorf("Drain gave %v, want the database's error", err)
	}
	if e := h.Trace(id, "").Event; e.Status != contract.EventPending || e.Attempts == 0 || e.ErrorCode == "" || !strings.Contains(e.ErrorMessage, cause) {
		t.Errorf("the event is %s after %d attempts, with %q %q; want it pending, with the database's error", e.Status, e.Attempts, e.ErrorCode, e.ErrorMessage)
	}
	requireStuckWhileRetrying(h)

	testdb.Exec(t, h.DB.URL, "GRANT INSERT ON belfry.notification TO CURRENT_USER")
	h.Advance(time.Hour)
	h.Drain()
	h.RequireInbox("bob", "news")
	h.Check(h.Health(t.Context()))
}

func TestAnEventWhoseAccessKeepsFailingShowsAsStuck(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, func(c *belfry.Config) {
		c.Access = func(context.Context, contract.Source, []string) ([]string, error) { return nil, errors.New("is down") }
	})
	h.Log(testhost.Event("1", "news", "bob"))
	h.Drain()
	h.Check(h.Health(t.Context()))
	requireStuckWhileRetrying(h)
}

// requireStuckWhileRetrying drains for just over five minutes, so that nothing is ever overdue, and then asks Health.
func requireStuckWhileRetrying(h *testhost.Host) {
	h.T.Helper()
	for range 5 {
		h.Advance(62 * time.Second)
		_ = h.Module.Drain(h.T.Context()) // it fails whenever an attempt is due
	}
	if err := h.Health(h.T.Context()); !errors.Is(err, belfry.ErrStuck) {
		h.T.Errorf("Health gave %v, want ErrStuck", err)
	}
}
