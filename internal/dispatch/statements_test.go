package dispatch_test

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// unportable matches what a pooler, a partitioned table or a restricted role does not bear.
var unportable = regexp.MustCompile(`(?im)^\s*COPY\s|\bctid\b|pg_terminate_backend|pg_cancel_backend`)

// unportableLog is a tracer that keeps the first line of each such statement.
type unportableLog struct{ found sync.Map }

func (l *unportableLog) note(sql string) {
	if match := unportable.FindString(sql); match != "" {
		line, _, _ := strings.Cut(sql, "\n")
		l.found.Store(line, match)
	}
}

func (l *unportableLog) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	l.note(data.SQL)
	return ctx
}

func (l *unportableLog) TraceCopyFromStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceCopyFromStartData) context.Context {
	l.note("COPY " + data.TableName.Sanitize())
	return ctx
}

func (l *unportableLog) TraceBatchQuery(_ context.Context, _ *pgx.Conn, data pgx.TraceBatchQueryData) {
	l.note(data.SQL)
}

func (*unportableLog) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return ctx
}

func (*unportableLog) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)       {}
func (*unportableLog) TraceCopyFromEnd(context.Context, *pgx.Conn, pgx.TraceCopyFromEndData) {}
func (*unportableLog) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)       {}

func TestNoExecutorUsesCopyOrRowAddressesOrEndsASession(t *testing.T) {
	t.Parallel()
	var log unportableLog
	db := testhost.New(t).DB
	pool := testdb.Pool(t, db.URL, func(c *pgxpool.Config) { c.ConnConfig.Tracer = &log })
	h := testhost.On(t, db, pool, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) { c.Retention = time.Hour })

	const followers = 300
	h.Follow("project", "7", testhost.Numbered("u", followers)...)
	h.Log(inProject("task.changed"))
	stop := h.Start()
	h.Eventually("all are sent", func() bool { return len(h.Sent()) == followers })
	stop()
	h.Notify("bob", "cancelled", "retracted")
	testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "cancelled"})
	testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "retracted"})
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "ada"})
	h.Drain()
	h.Advance(2 * time.Hour)
	h.Drain()
	testhost.Equal(t, h.Events(), nil)

	for statement, match := range log.found.Range {
		t.Errorf("%q uses %s", statement, match)
	}
}
