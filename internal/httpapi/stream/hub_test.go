package stream_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/httpapi/stream"
	"github.com/belfry/belfry/internal/telemetry"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// rig is a module, and a hub in what could be another process. It traces the hub's queries.
type rig struct {
	*testhost.Host
	hub *stream.Hub
	// failing makes the hub's queries fail, and failed counts them.
	failing atomic.Bool
	failed  atomic.Int32

	mu sync.Mutex
	// named counts how often a query has named each tenant and user.
	named map[string]int
}

func newRig(t *testing.T, changes ...func(*belfry.Config)) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{Host: testhost.New(t, changes...), named: make(map[string]int)}
	pool := testdb.Pool(t, r.DB.URL, func(c *pgxpool.Config) {
		c.ConnConfig.Tracer, c.ConnConfig.RuntimeParams["application_name"] = r, "hub"
	})
	r.hub = stream.NewHub(pool, &telemetry.Telemetry{Log: slog.New(slog.DiscardHandler)})
	return r
}

func (r *rig) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, arg := range query.Args {
		ids, _ := arg.([]string)
		for _, id := range ids {
			r.named[id]++
		}
	}
	if len(query.Args) > 0 && r.failing.Load() {
		r.failed.Add(1)
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		return ctx
	}
	return ctx
}

func (r *rig) TraceBatchStart(ctx context.Context, conn *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	for _, query := range data.Batch.QueuedQueries {
		ctx = r.TraceQueryStart(ctx, conn, pgx.TraceQueryStartData{Args: query.Arguments})
	}
	return ctx
}

func (*rig) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*rig) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*rig) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

func (r *rig) watch(tenant, userID string) *stream.Watcher {
	r.T.Helper()
	w, err := r.hub.Watch(tenant, userID)
	r.Check(err)
	r.T.Cleanup(w.Close)
	return w
}

func (r *rig) next(w *stream.Watcher) contract.Counts {
	r.T.Helper()
	select {
	case counts := <-w.Counts:
		return counts
	case <-time.After(time.Minute):
		r.T.Fatal("the watcher was told nothing")
		return contract.Counts{}
	}
}

func (r *rig) await(w *stream.Watcher, unread int) {
	r.T.Helper()
	for got := -1; got != unread; {
		got = r.next(w).Unread
	}
}

func (r *rig) notify(title string, userIDs ...string) {
	r.Log(testhost.Event("1", title, userIDs...))
	r.Drain()
}

func (r *rig) awaitListening() {
	r.Eventually("the hub listens", func() (listens bool) {
		r.Check(r.Pool.QueryRow(r.T.Context(), `SELECT count(*) > 0 FROM pg_stat_activity
			WHERE datname = current_database() AND state = 'idle' AND query = 'LISTEN belfry_inboxes'`).Scan(&listens))
		return listens
	})
}

func userIDs(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("user", i))
	}
	return ids
}

func TestOnlyConnectedUsersAreQueried(t *testing.T) {
	r := newRig(t)
	bob := r.watch("", "bob")
	r.await(bob, 0)
	r.awaitListening()
	// One NOTIFY names the few, and the many need several.
	for i, followers := range []int{10, 3000} {
		r.Follow("task", "1", append(userIDs(followers), "bob")...)
		r.notify(fmt.Sprint("To ", followers))
		r.await(bob, i+1)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := slices.Sorted(maps.Keys(r.named)); !slices.Equal(got, []string{"", "bob"}) {
		t.Errorf("the hub's queries named %q, want only the tenant and bob", got)
	}
}

func TestNeitherAFanOutToOthersNorTimeCausesACount(t *testing.T) {
	r := newRig(t)
	for _, id := range testhost.Numbered("connected", 60) { // so few that the slow sweep often meets none in a round
		r.watch("", id)
	}
	r.Follow("task", "1", append(userIDs(3000), "bob")...)
	bob := r.watch("", "bob")
	countsOfTheRest := func() int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.named[""] - r.named["bob"] // each count names the tenant
	}

	// The first rounds may meet the counts that follow connecting.
	round := 0
	r.Eventually("a round counts only bob", func() bool {
		before := countsOfTheRest()
		round++
		r.notify(fmt.Sprint("To many ", round), "bob")
		r.await(bob, round)
		time.Sleep(time.Second) // two steps of the sweep
		return before > 0 && countsOfTheRest() == before
	})
}

func TestEachOfManyInboxesGetsItsOwnCounts(t *testing.T) {
	r := newRig(t)
	users := userIDs(600) // more than one query counts
	var watchers []*stream.Watcher
	for _, id := range users {
		watchers = append(watchers, r.watch("", id))
	}
	r.notify("To all", users...)
	r.notify("To half", users[300:]...)
	for i, w := range watchers {
		r.await(w, 1+i/300)
	}
}

func TestTenantsAreApart(t *testing.T) {
	r := newRig(t, func(c *belfry.Config) { c.MultiTenant = true })
	r.TenantID = "acme"
	r.notify("One", "bob")
	ours, theirs := r.watch("acme", "bob"), r.watch("other", "bob")
	if ours, theirs := r.next(ours), r.next(theirs); ours.Unread != 1 || theirs.Unread != 0 {
		t.Errorf("got %+v and %+v, want 1 and 0 unread", ours, theirs)
	}
}

// No sweep can see such a change, so this also shows that announcements arrive.
func TestAChangeThatLeavesTheCountsIsTold(t *testing.T) {
	r := newRig(t)
	r.notify("One", "bob")
	mark := func(as contract.Mark, id string) {
		testhost.Call(r.Host, r.As("bob"), r.MarkNotifications, contract.MarkInput{IDs: []string{id}, As: as})
	}
	id := r.Inbox("bob")[0].ID
	mark(contract.MarkRead, id)
	w := r.watch("", "bob")
	r.await(w, 0)
	r.awaitListening()
	mark(contract.MarkArchived, id)
	r.await(w, 0)
}

func TestASlowWatcherHoldsUpNobodyAndSkipsToTheNewest(t *testing.T) {
	r := newRig(t)
	slow, quick := r.watch("", "bob"), r.watch("", "bob")
	for i := range 5 {
		r.notify(fmt.Sprint(i), "bob")
		r.await(quick, i+1)
	}
	r.watch("", "ada") // waits for the hub to finish telling both
	if got := r.next(slow); got.Unread != 5 {
		t.Errorf("the slow watcher got %+v, want 5 unread", got)
	}
}

func TestTheEndOfASnoozeIsFoundWithNoAnnouncement(t *testing.T) {
	r := newRig(t)
	r.notify("One", "bob")
	w := r.watch("", "bob")
	r.awaitListening()
	r.await(w, 1)
	testhost.Call(r.Host, r.As("bob"), r.SnoozeNotification, contract.SnoozeInput{ID: r.Inbox("bob")[0].ID, Until: r.Now().Add(time.Hour)})
	r.await(w, 0)
	r.Advance(2 * time.Hour)
	r.await(w, 1)
}

func TestAChangeIsFoundAfterConnectionsAreCut(t *testing.T) {
	r := newRig(t)
	w := r.watch("", "bob")
	r.await(w, 0)
	r.awaitListening()
	testdb.Exec(t, r.DB.AdminURL,
		"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'hub'")
	r.notify("One", "bob")
	r.await(w, 1)
	r.awaitListening()
}

func TestTheFirstCountsOutlastAFailedQuery(t *testing.T) {
	r := newRig(t)
	r.failing.Store(true)
	w := r.watch("", "bob")
	r.Eventually("a query has failed", func() bool { return r.failed.Load() > 0 })
	r.failing.Store(false)
	r.await(w, 0)
}

func TestWatchersComeAndGoAtOnce(t *testing.T) {
	r := newRig(t)
	r.notify("One", "bob")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 10 {
				w, err := r.hub.Watch("", "bob")
				if err != nil {
					t.Error(err)
					return
				}
				select {
				case counts := <-w.Counts:
					if counts.Unread != 1 {
						t.Errorf("got %+v, want 1 unread", counts)
					}
				case <-w.Ended:
					t.Error("another watcher's leaving ended this one")
				}
				w.Close()
			}
		})
	}
	group.Wait()
}
