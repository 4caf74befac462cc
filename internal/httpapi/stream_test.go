package httpapi_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// streamServer serves a module to whomever the query's "user" names, after these changes.
func streamServer(h *testhost.Host, changes ...func(*httptest.Server)) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Has("user") {
			principal := host.Principal{ActorID: query.Get("user"), Scopes: contract.UserScopes()}
			if query.Has("scope") {
				principal.Scopes = query["scope"]
			}
			r = r.WithContext(host.WithPrincipal(r.Context(), principal))
		}
		h.Handler().ServeHTTP(w, r)
	}))
	for _, change := range changes {
		change(server)
	}
	if server.EnableHTTP2 {
		server.StartTLS()
	} else {
		server.Start()
	}
	h.T.Cleanup(server.Close)
	return server
}

type eventStream struct {
	t      *testing.T
	status int
	header http.Header
	body   *bufio.Reader
	hangUp func()
}

func requestStream(t *testing.T, server *httptest.Server, method, query string) *eventStream {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	request, _ := http.NewRequestWithContext(ctx, method, server.URL+"/v1/stream?"+query, nil)
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return &eventStream{t, response.StatusCode, response.Header, bufio.NewReader(response.Body), cancel}
}

// openStream returns once the stream has said that a user's inbox is empty.
func openStream(t *testing.T, server *httptest.Server, user string) *eventStream {
	t.Helper()
	s := requestStream(t, server, http.MethodGet, "user="+user)
	s.await(0, 0)
	return s
}

// await reads up to the event that has these counts.
func (s *eventStream) await(unread, unseen int) {
	s.t.Helper()
	want := fmt.Sprintf("data: {\"unread\":%d,\"unseen\":%d}\n", unread, unseen)
	for line := ""; line != want; {
		var err error
		if line, err = s.body.ReadString('\n'); err != nil {
			s.t.Fatalf("a stream of status %d ended before %q: %v", s.status, want, err)
		}
	}
}

func (s *eventStream) awaitEnd() {
	s.t.Helper()
	if _, err := io.Copy(io.Discard, s.body); err != nil {
		s.t.Fatalf("the stream did not end cleanly: %v", err)
	}
}

func (s *eventStream) requireProblem(status int, code contract.Code) {
	s.t.Helper()
	var problem contract.Problem
	if err := json.NewDecoder(s.body).Decode(&problem); err != nil || s.status != status || problem.Code != code {
		s.t.Fatalf("got %d %+v (%v), want %d %s", s.status, problem, err, status, code)
	}
}

func ringBob(h *testhost.Host, title string) {
	h.Log(testhost.Event("1", title, "bob"))
	h.Drain()
}

func TestStreamHearsAnotherProcess(t *testing.T) {
	t.Parallel()
	worker := testhost.New(t)
	ringBob(worker, "Before")
	server := streamServer(testhost.On(t, worker.DB, testdb.Pool(t, worker.DB.URL)))
	s := requestStream(t, server, http.MethodGet, "user=bob")
	s.await(1, 1)

	ringBob(worker, "After")
	s.await(2, 2)
	ids := []string{worker.Inbox("bob")[0].ID}
	mark := func(as contract.Mark) {
		testhost.Call(worker, worker.As("bob"), worker.MarkNotifications, contract.MarkInput{IDs: ids, As: as})
	}
	mark(contract.MarkSeen)
	s.await(2, 1)
	mark(contract.MarkRead)
	s.await(1, 1)
	testhost.Call(worker, worker.System(), worker.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "1"})
	worker.Drain() // its clean-up announces whose items have gone
	s.await(0, 0)
}

func TestStreamNeedsTheInboxScope(t *testing.T) {
	t.Parallel()
	server := streamServer(testhost.New(t))
	requestStream(t, server, http.MethodGet, "").requireProblem(http.StatusUnauthorized, contract.CodeUnauthenticated)
	requestStream(t, server, http.MethodGet, "user=bob&scope=operate").requireProblem(http.StatusForbidden, contract.CodeForbidden)
}

func TestStreamPassesAProxy(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	origin, _ := url.Parse(streamServer(h).URL)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(origin))
	t.Cleanup(proxy.Close)
	s := openStream(t, proxy, "bob")
	ringBob(h, "One")
	s.await(1, 1)
	for name, want := range map[string]string{
		"Content-Type": "text/event-stream", "Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no",
	} {
		if got := s.header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestStreamOutlastsTheWriteTimeoutAndEndsAtShutdown(t *testing.T) {
	t.Parallel()
	for name, http2 := range map[string]bool{"HTTP1": false, "HTTP2": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const timeout = time.Second
			h := testhost.New(t)
			server := streamServer(h, func(s *httptest.Server) { s.EnableHTTP2, s.Config.WriteTimeout = http2, timeout })
			s := openStream(t, server, "bob")
			time.Sleep(timeout + timeout/4) // nothing signals a time-out that does not fire
			ringBob(h, "One")
			s.await(1, 1)

			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			h.Check(server.Config.Shutdown(ctx))
			s.awaitEnd()
		})
	}
}

func TestStreamEndsWhenTheModuleStops(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	stop := h.Start()
	s := openStream(t, streamServer(h), "bob")
	stop()
	s.awaitEnd()
}

func TestStreamsHoldNoConnectionOfThePool(t *testing.T) {
	t.Parallel()
	db := testhost.New(t).DB
	h := testhost.On(t, db, testdb.Pool(t, db.URL, func(c *pgxpool.Config) {
		c.MaxConns, c.ConnConfig.RuntimeParams["application_name"] = 1, "streams"
	}))
	awaitConnections := func(want int) {
		h.Eventually(fmt.Sprint("the process has ", want, " connections"), func() bool {
			var n int
			h.Check(h.Pool.QueryRow(t.Context(),
				"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'streams'").Scan(&n))
			return n == want
		})
	}
	server := streamServer(h)
	streams := []*eventStream{openStream(t, server, "bob")}
	for i := range 30 {
		streams = append(streams, openStream(t, server, fmt.Sprint("user", i)))
	}
	ringBob(h, "One") // on the pool's only connection
	streams[0].await(1, 1)
	awaitConnections(2) // that one, and the one that listens

	for _, s := range streams {
		s.hangUp()
	}
	awaitConnections(1)
}

func TestStreamsOfOneUserAreLimited(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	server := streamServer(h)
	var last *eventStream
	for range contract.MaxStreams {
		last = openStream(t, server, "bob")
	}
	requestStream(t, server, http.MethodGet, "user=bob").requireProblem(http.StatusRequestEntityTooLarge, contract.CodeLimitExceeded)
	openStream(t, server, "ada")

	last.hangUp()
	h.Eventually("the place is free", func() bool { return requestStream(t, server, http.MethodGet, "user=bob").status == http.StatusOK })
}

func TestStreamHeadLeavesItsConnectionUsable(t *testing.T) {
	t.Parallel()
	server := streamServer(testhost.New(t))
	if s := requestStream(t, server, http.MethodHead, "user=bob"); s.status != http.StatusOK {
		t.Fatalf("the status is %d", s.status)
	}
	openStream(t, server, "bob")
}

func TestStreamLogsAMiddlewareThatHidesFlush(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	h := testhost.New(t, func(c *belfry.Config) { c.Logger = slog.New(slog.NewTextHandler(&log, nil)) })
	hidden := struct{ http.ResponseWriter }{httptest.NewRecorder()}
	h.Handler().ServeHTTP(hidden, httptest.NewRequestWithContext(h.As("bob"), http.MethodGet, "/v1/stream", nil))
	if !strings.Contains(log.String(), "Unwrap") {
		t.Errorf("the log does not name the cure: %q", &log)
	}
}
