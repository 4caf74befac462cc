package belfry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// heapProbe notes the most memory that is in use after a statement, or as a reply begins.
type heapProbe struct {
	*httptest.ResponseRecorder
	most, written uint64
}

func (p *heapProbe) look() {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	p.most = max(p.most, stats.HeapAlloc)
}

func (p *heapProbe) Write(text []byte) (int, error) {
	if p.written == 0 {
		p.look()
	}
	p.written += uint64(len(text))
	return len(text), nil
}

func (*heapProbe) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (p *heapProbe) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) { p.look() }

// It is not parallel, because it looks at the memory of the whole process.
func TestALargeRequestIsHeldOnceWhileItIsStoredAndAnswered(t *testing.T) {
	const events, each = 59, 1_000_000
	probe, db := &heapProbe{ResponseRecorder: httptest.NewRecorder()}, testhost.New(t).DB
	h := testhost.On(t, db, testdb.Pool(t, db.URL, func(c *pgxpool.Config) { c.ConnConfig.Tracer = probe }))
	text, body := strings.Repeat("x", each), []io.Reader{strings.NewReader(`{"events":[`)}
	for i := range events {
		body = append(body, strings.NewReader(fmt.Sprintf(`%s{"eventType":"t","sourceType":"task","sourceId":"%d","payload":{"x":"`, strings.Repeat(",", min(i, 1)), i)),
			strings.NewReader(text), strings.NewReader(`"}}`))
	}
	body = append(body, strings.NewReader("]}"))

	probe.most = 0
	probe.look()
	before := probe.most
	h.Handler().ServeHTTP(probe, httptest.NewRequestWithContext(h.System(), http.MethodPost, "/v1/logNotificationEvents", io.MultiReader(body...)))
	if probe.Code != http.StatusOK || probe.written < events*each {
		t.Fatalf("the reply was %d, with %d bytes", probe.Code, probe.written)
	}
	if held := probe.most - before; held > events*each*3/2 {
		t.Errorf("a request of %d MB held %d MB", events, held/1e6)
	}
}

// largeBatch needs several statements. Its sources are in the reverse of their key order.
func largeBatch() (events []contract.Envelope) {
	for i := range 10 {
		events = append(events, testhost.Envelope("task.changed", strconv.Itoa(9-i), contract.NotificationEventPayload{
			Recipients: []contract.Recipient{{UserID: "bob"}}, Data: map[string]any{"title": strconv.Itoa(i), "x": strings.Repeat("x", 900_000)},
		}))
	}
	return events
}

// impatientTx ends a context just before the second insert.
type impatientTx struct {
	pgx.Tx
	cancel  func()
	inserts int
}

func (tx *impatientTx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if strings.Contains(sql, "InsertEvents") {
		if tx.inserts++; tx.inserts == 2 {
			tx.cancel()
		}
	}
	return tx.Tx.QueryRow(ctx, sql, args...)
}

func TestALargeBatchBehavesAsASmallOne(t *testing.T) {
	t.Parallel()
	batch := contract.LogEventsInput{Events: largeBatch()}

	t.Run("it keeps its order, and finds its repeats", func(t *testing.T) {
		t.Parallel()
		h := testhost.New(t)
		results := testhost.Call(h, h.System(), h.LogNotificationEvents, contract.LogEventsInput{Events: slices.Repeat(batch.Events, 2)}).Results
		for i, first := range results[:10] {
			if again := results[i+10]; first.Duplicate || !again.Duplicate || again.Event.ID != first.Event.ID || !again.Event.CreatedAt.Equal(results[0].Event.CreatedAt) {
				t.Errorf("event %d is %s, and its repeat %s of %v", i, first.Event.ID, again.Event.ID, again.Event.CreatedAt)
			}
		}
		h.Drain()
		var sources string
		for _, item := range h.Inbox("bob") {
			sources += item.SourceID
		}
		testhost.Equal(t, sources, "0123456789")
	})
	t.Run("a failure in its last statement stores nothing", func(t *testing.T) {
		t.Parallel()
		h := testhost.New(t)
		testdb.Exec(t, h.DB.AdminURL, "ALTER TABLE belfry.event ADD CHECK (source_id <> '9')")
		if _, err := h.LogNotificationEvents(h.System(), h.Pool, batch); err == nil {
			t.Error("no error")
		}
		testhost.Equal(t, h.Events(), nil)
	})
	t.Run("a context that ends half way leaves nothing in the caller's transaction", func(t *testing.T) {
		t.Parallel()
		h := testhost.New(t)
		ctx, cancel := context.WithCancel(h.System())
		defer cancel()
		tx := h.Begin()
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, testhost.Event("42", "Earlier", "bob"))
		if _, err := h.LogNotificationEvents(ctx, &impatientTx{Tx: tx, cancel: cancel}, batch); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
		h.Check(tx.Commit(t.Context()))
		testhost.Equal(t, len(h.Events()), 1)
	})
	t.Run("it does not deadlock with its reverse", func(t *testing.T) {
		t.Parallel()
		h, reverse := testhost.New(t), contract.LogEventsInput{Events: slices.Clone(batch.Events)}
		slices.Reverse(reverse.Events)
		var group errgroup.Group
		for _, in := range []contract.LogEventsInput{batch, reverse} {
			group.Go(func() error {
				return pgx.BeginFunc(t.Context(), h.Pool, func(tx pgx.Tx) error {
					_, err := h.LogNotificationEvents(h.System(), tx, in)
					return err
				})
			})
		}
		h.Check(group.Wait())
		testhost.Equal(t, len(h.Events()), 10)
	})
}
