package commands_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// taskChanged is an event for bob, as a sibling module would emit it.
func taskChanged(title string) emitter.Event {
	return emitter.Event{Type: "task.changed", SourceType: "task", SourceID: "42", Payload: contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "bob"}}, Data: map[string]any{"title": title},
	}}
}

func TestAnEventExistsOnlyIfItsTransactionCommits(t *testing.T) {
	t.Parallel()
	h, ctx := testhost.New(t), t.Context()

	tx := h.Begin()
	h.Emit(tx, taskChanged("rolled back"))
	h.Drain()
	h.Check(tx.Rollback(ctx))
	h.Drain()
	testhost.Equal(t, h.Rows(), nil)

	tx = h.Begin()
	h.Emit(tx, taskChanged("kept"))
	savepoint, err := tx.Begin(ctx)
	h.Check(err)
	h.Emit(savepoint, taskChanged("rolled back to a savepoint"))
	h.Check(savepoint.Rollback(ctx))
	h.Check(tx.Commit(ctx))
	h.Drain()
	h.RequireInbox("bob", "kept")
	testhost.Equal(t, len(h.Events()), 1)
}

func TestTransactionsThatEmitOneEventAtOnceAllCommit(t *testing.T) {
	t.Parallel()
	const rivals = 32
	shared := testhost.New(t, testhost.MultiTenant)
	pool := shared.Process(rivals).Pool
	testdb.Exec(t, shared.DB.URL, "CREATE TABLE belfry.business (tenant text)")

	for level, wantRetries := range map[pgx.TxIsoLevel]int32{pgx.ReadCommitted: 0, pgx.RepeatableRead: rivals - 1} {
		t.Run(string(level), func(t *testing.T) {
			h := shared.For(t)
			ctx, notify := h.As("ada"), emitter.New(h, emitter.Config{})
			results := make([]contract.LogResult, rivals)
			everyoneWaits := make(chan struct{})
			var retries atomic.Int32
			var group errgroup.Group
			for i := range results {
				work := func(tx pgx.Tx) (err error) {
					if results[i], err = notify.EmitNotificationEvent(ctx, tx, taskChanged("once")); err != nil {
						return err
					}
					select {
					case <-everyoneWaits:
					case <-ctx.Done():
					}
					_, err = tx.Exec(ctx, "INSERT INTO belfry.business VALUES ($1)", h.TenantID)
					return err
				}
				group.Go(func() error {
					err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: level}, work)
					if cause, ok := errors.AsType[*pgconn.PgError](err); ok && cause.Code == "40001" {
						retries.Add(1)
						err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: level}, work)
					}
					return err
				})
			}
			h.AwaitBlocked(rivals - 1)
			close(everyoneWaits)
			h.Check(group.Wait())

			events := h.Events()
			var committed, duplicates int
			for _, result := range results {
				testhost.Equal(t, result.Event.ID, events[0].ID)
				if result.Duplicate {
					duplicates++
				}
			}
			h.Check(h.Pool.QueryRow(ctx, "SELECT count(*) FROM belfry.business WHERE tenant = $1", h.TenantID).Scan(&committed))
			testhost.Equal(t, []int{len(events), committed, duplicates}, []int{1, rivals, rivals - 1})
			testhost.Equal(t, retries.Load(), wantRetries)
		})
	}
}

func TestADuplicateIsUntroubledByTheDispatchOfItsTwin(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Log(testhost.Event("42", "once", "bob"))
	tx := h.Begin()
	_, err := tx.Exec(t.Context(), "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	h.Check(err)
	h.Drain()
	testhost.Equal(t, h.Emit(tx, taskChanged("once")).Duplicate, true)
	h.Check(tx.Commit(t.Context()))
}

func TestAnEventThatCommitsOutOfOrderIsDispatched(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Start()
	slow := h.Begin()
	h.Emit(slow, taskChanged("lower id"))
	h.Log(testhost.Event("42", "higher id", "bob"))
	h.Eventually("the higher id arrives", func() bool { return len(h.Inbox("bob")) == 1 })
	h.Check(slow.Commit(t.Context()))
	h.Eventually("the lower id arrives", func() bool { return len(h.Inbox("bob")) == 2 })
	h.RequireInbox("bob", "higher id", "lower id")
}

func TestOccurrenceTellsARepeatFromARetry(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	tx := h.Begin()
	for _, step := range []struct{ title, version string }{{"approved", "1"}, {"reopened", "2"}, {"approved", "3"}, {"approved", "3"}} {
		event := taskChanged(step.title)
		event.Payload.Occurrence = step.version
		h.Emit(tx, event)
	}
	h.Check(tx.Commit(t.Context()))
	h.Drain()
	h.RequireInbox("bob", "approved", "reopened", "approved")
}

func TestAJobWithNoPrincipalEmitsOnlyWhereThereIsOneTenant(t *testing.T) {
	t.Parallel()
	single := testhost.New(t)
	multi := single.Process(2, testhost.MultiTenant)
	tx := single.Begin()

	_, err := emitter.New(multi, emitter.Config{}).EmitNotificationEvent(t.Context(), tx, taskChanged("in no tenant"))
	testhost.RequireRefusal(t, err, contract.CodeInvalidTenant, "tenantId")
	_, err = emitter.New(single, emitter.Config{}).EmitNotificationEvent(single.Tenant("acme").As("ada"), tx, taskChanged("where nobody looks"))
	testhost.RequireRefusal(t, err, contract.CodeInvalidTenant, "tenantId")
	_, err = emitter.New(single, emitter.Config{}).EmitNotificationEvent(t.Context(), tx, taskChanged("from a job"))
	single.Check(err)

	single.Check(tx.Commit(t.Context()))
	single.Drain()
	single.RequireInbox("bob", "from a job")
}

// statementLog is a pgx tracer that keeps the text of each statement.
type statementLog []string

func (l *statementLog) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	*l = append(*l, data.SQL)
	return ctx
}

func (*statementLog) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestANewEventCostsOneStatementAndNoSavepoint(t *testing.T) {
	t.Parallel()
	db := testhost.New(t).DB
	var statements statementLog
	h := testhost.On(t, db, testdb.Pool(t, db.URL, func(c *pgxpool.Config) { c.ConnConfig.Tracer = &statements }))
	event := taskChanged("new")
	event.Payload.Parents = []contract.Source{{Type: "project", ID: "7"}}
	event.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}}
	tx := h.Begin()

	statements = nil
	h.Emit(tx, event)
	if len(statements) != 1 {
		t.Errorf("a new event took %q", statements)
	}

	h.Emit(tx, event)
	testhost.CallIn(h, h.System(), tx, h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "42"})
	if all := strings.ToLower(strings.Join(statements, "\n")); strings.Contains(all, "savepoint") {
		t.Errorf("a savepoint was taken in:\n%s", all)
	}
}

func TestACommandBeforeMigrateSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	h := testhost.On(t, db, testdb.Pool(t, db.URL))
	if _, err := h.LogNotificationEvent(h.System(), h.Pool, testhost.Raw(`{}`)); err == nil || !strings.Contains(err.Error(), "run Migrate") {
		t.Fatalf("got the error %v", err)
	}
}
