package main

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// workerBinary is built once for all tests.
var workerBinary string

// The tests that load the machine, or time something, run one by one. The
// parallel ones mostly wait for leases and time-outs, so all of them run at once.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "16"); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "belfry-worker-")
	if err == nil {
		workerBinary, err = rig.BuildWorker(context.Background(), dir, false)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newPostgres starts a server that the test may harm.
func newPostgres(t *testing.T) *rig.Postgres {
	t.Helper()
	postgres, err := rig.NewPostgres(t.Context(), "fsync=off")
	must(t, err)
	t.Cleanup(func() { must(t, postgres.Close()) })
	return postgres
}

// hostAt builds a host that sends email too. It does not migrate.
func hostAt(t *testing.T, url string, configure ...func(*pgxpool.Config)) *testhost.Host {
	t.Helper()
	return testhost.On(t, testdb.DB{URL: url}, testdb.Pool(t, url, configure...), withEmail)
}

func withEmail(c *belfry.Config) { c.Catalog[0].Channels = []string{catalog.Inbox, "email"} }

// withDelayed adds the type "task.delayed", whose email waits.
func withDelayed(delay time.Duration) func(*belfry.Config) {
	return func(c *belfry.Config) {
		c.Catalog = append(c.Catalog, catalog.Category{
			Key: "delayed", Channels: []string{catalog.Inbox, "email"}, Timing: map[string]catalog.Timing{"email": {Delay: delay}},
			Events: []catalog.EventType{{Key: "task.delayed", Title: "{{.Data.title}}"}},
		})
	}
}

func delayed(title, userID string) contract.Envelope {
	event := testhost.Event(title, title, userID)
	event.EventType = "task.delayed"
	return event
}

func reminder(title, userID string, at time.Time) contract.Envelope {
	event := testhost.Event(title, title, userID)
	event.NotBefore = at
	return event
}

// logMany logs events on task "many", whose titles count up from first.
func logMany(h *testhost.Host, first, count int, recipients ...string) {
	h.T.Helper()
	var in contract.LogEventsInput
	for n := first; n < first+count; n++ {
		in.Events = append(in.Events, testhost.Event("many", strconv.Itoa(n), recipients...))
	}
	testhost.Call(h, h.System(), h.LogNotificationEvents, in)
}

// begin opens a transaction that is never committed.
func begin(t *testing.T, pool *pgxpool.Pool) pgx.Tx {
	t.Helper()
	tx, err := pool.Begin(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = tx.Rollback(context.WithoutCancel(t.Context())) }) // unless the test has
	return tx
}

// number runs a query for one integer.
func number(t *testing.T, pool *pgxpool.Pool, query string, args ...any) (n int) {
	t.Helper()
	must(t, pool.QueryRow(t.Context(), query, args...).Scan(&n))
	return n
}

// mailed returns the titles that hosts have sent, in order.
func mailed(hosts ...*testhost.Host) (titles []string) {
	for _, h := range hosts {
		for _, m := range h.Outbox.Messages() {
			for _, item := range m.Items {
				titles = append(titles, item.Title)
			}
		}
	}
	slices.Sort(titles)
	return titles
}

func requireTitles(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("%s holds %q, want %q", what, got, want)
	}
}

// watch opens a user's stream, once. The function that it returns waits until the stream shows a count.
func watch(t *testing.T, h *testhost.Host, userID string) (await func(unread int)) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.Handler().ServeHTTP(w, r.WithContext(h.As(userID)))
	}))
	t.Cleanup(server.Close)
	ctx, cancel := context.WithCancel(t.Context())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/v1/stream", nil)
	must(t, err)
	response, err := server.Client().Do(request)
	must(t, err)
	t.Cleanup(func() { cancel(); response.Body.Close() })

	lines := bufio.NewScanner(response.Body)
	return func(unread int) {
		t.Helper()
		defer time.AfterFunc(time.Minute, cancel).Stop()
		for lines.Scan() {
			var counts contract.Counts
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				if must(t, json.Unmarshal([]byte(data), &counts)); counts.Unread == unread {
					return
				}
			}
		}
		t.Fatalf("the stream never showed %d unread: %v", unread, lines.Err())
	}
}
