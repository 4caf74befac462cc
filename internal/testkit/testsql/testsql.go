// Package testsql is the suite that package sqltx must pass over every driver
// and data layer, with a tour that calls every command.
package testsql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/sqltx"
)

// Layer is one way for a host to reach its database.
type Layer struct {
	// Open connects to a postgres:// URL.
	Open func(url string) (*sql.DB, error)
	// Transact runs work in a transaction, and commits unless work fails.
	Transact func(ctx context.Context, db *sql.DB, work func(sqltx.Tx) error) error
	// SQLState finds the code in the driver's own kind of error, or gives "".
	SQLState func(error) string
}

// Transact is the [Layer.Transact] of plain database/sql.
func Transact(ctx context.Context, db *sql.DB, work func(sqltx.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// SQLState is the [Layer.SQLState] of a driver whose errors have the type E.
func SQLState[E interface {
	error
	SQLState() string
}](err error) string {
	if e, ok := errors.AsType[E](err); ok {
		return e.SQLState()
	}
	return ""
}

// Run tests the emitter and every command through layer.
func Run(t *testing.T, layer Layer) {
	t.Helper()
	for name, test := range map[string]func(*app){
		"an event commits with the host's own write": commits,
		"a rollback leaves no event":                 rollsBack,
		"a duplicate leaves the transaction usable":  duplicates,
		"a refusal leaves the transaction usable":    refuses,
		"a batch is logged in order":                 logsInBulk,
		"Follow and Retract":                         followsAndRetracts,
		"Cancel stops a reminder":                    cancels,
		"a Route reads through Unwrap":               routes,
		"a serialization failure keeps its SQLSTATE": keepsSQLState,
		"every command answers as it does over pgx":  answersAsPgx,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newApp(t, layer))
		})
	}
}

// app is a host with a table of its own, which it reaches through a layer.
type app struct {
	*testhost.Host
	t      *testing.T
	layer  Layer
	db     *sql.DB
	notify *emitter.Emitter
}

func newApp(t *testing.T, layer Layer) *app {
	t.Helper()
	h := NewHost(t)
	testdb.Exec(t, h.DB.AdminURL, "CREATE TABLE task (id text, room text)")
	db, err := layer.Open(h.DB.AdminURL)
	h.Check(err)
	t.Cleanup(func() { h.Check(db.Close()) })
	return &app{Host: h, t: t, layer: layer, db: db, notify: emitter.New(h, emitter.Config{})}
}

func (a *app) transact(work func(pgx.Tx) error) error {
	return a.layer.Transact(a.t.Context(), a.db, func(tx sqltx.Tx) error { return work(sqltx.Wrap(tx)) })
}

// commit runs work in a transaction that must commit, and then drains.
func (a *app) commit(work func(context.Context, pgx.Tx) error) {
	a.t.Helper()
	a.Check(a.transact(func(tx pgx.Tx) error { return work(a.t.Context(), tx) }))
	a.Drain()
}

func (a *app) emit(event emitter.Event) func(context.Context, pgx.Tx) error {
	return func(ctx context.Context, tx pgx.Tx) error {
		_, err := a.notify.EmitNotificationEvent(ctx, tx, event)
		return err
	}
}

func addTask(ctx context.Context, tx pgx.Tx) error {
	_, err := sqltx.Unwrap(tx).ExecContext(ctx, "INSERT INTO task VALUES ('42', 'general')")
	return err
}

func (a *app) require(tasks int, bobsInbox ...string) {
	a.t.Helper()
	var n int
	a.Check(a.db.QueryRowContext(a.t.Context(), "SELECT count(*) FROM task").Scan(&n))
	if got := a.Titles("bob"); n != tasks || !slices.Equal(got, bobsInbox) {
		a.t.Fatalf("there are %d tasks and bob has %q, want %d and %q", n, got, tasks, bobsInbox)
	}
}

func changed() emitter.Event {
	return emitter.Event{Type: "task.changed", SourceType: "task", SourceID: "42", Payload: contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "bob"}}, Data: map[string]any{"title": "Fix login"},
	}}
}

func commits(a *app) {
	a.commit(func(ctx context.Context, tx pgx.Tx) error {
		a.Check(errors.Join(addTask(ctx, tx), a.emit(changed())(ctx, tx)))
		a.Drain()
		a.require(0)
		return nil
	})
	a.require(1, "Fix login")
}

func rollsBack(a *app) {
	regret := errors.New("regret")
	err := a.transact(func(tx pgx.Tx) error {
		a.Check(errors.Join(addTask(a.t.Context(), tx), a.emit(changed())(a.t.Context(), tx)))
		return regret
	})
	if !errors.Is(err, regret) {
		a.t.Fatalf("the transaction ended with %v", err)
	}
	a.Drain()
	a.require(0)
}

func duplicates(a *app) {
	var results []contract.LogResult
	for range 2 {
		a.commit(func(ctx context.Context, tx pgx.Tx) error {
			result, err := a.notify.EmitNotificationEvent(ctx, tx, changed())
			results = append(results, result)
			return errors.Join(err, addTask(ctx, tx))
		})
	}
	if first, second := results[0], results[1]; first.Duplicate || !second.Duplicate || first.Event.ID != second.Event.ID {
		a.t.Errorf("got %+v, want an event and then its duplicate", results)
	}
	a.require(2, "Fix login")
}

func refuses(a *app) {
	bad := changed()
	bad.SourceID = "4\x002"
	a.commit(func(ctx context.Context, tx pgx.Tx) error {
		testhost.RequireRefusal(a.t, a.emit(bad)(ctx, tx), contract.CodeInvalidField, "sourceId")
		return addTask(ctx, tx)
	})
	a.require(1)
}

func logsInBulk(a *app) {
	const size, repeated = 500, 7
	var in contract.LogEventsInput
	for i := range size {
		in.Events = append(in.Events, testhost.Event(strconv.Itoa(i), fmt.Sprint("Task ", i), "bob"))
	}
	a.Log(in.Events[repeated])
	var out contract.LogEventsResult
	a.commit(func(_ context.Context, tx pgx.Tx) (err error) {
		out, err = a.LogNotificationEvents(a.System(), tx, in)
		return err
	})
	for i, result := range out.Results {
		if result.Event.SourceID != strconv.Itoa(i) || result.Duplicate != (i == repeated) {
			a.t.Errorf("result %d is %+v", i, result)
		}
	}
	if inbox := a.Inbox("bob"); len(out.Results) != size || len(inbox) != size {
		a.t.Errorf("there are %d results and %d items, want %d", len(out.Results), len(inbox), size)
	}
}

func followsAndRetracts(a *app) {
	unhinted := changed()
	unhinted.Payload.Recipients = nil
	a.commit(func(ctx context.Context, tx pgx.Tx) error {
		return errors.Join(a.notify.Follow(ctx, tx, contract.Source{Type: "task", ID: "42"}, "bob", "eve"), a.emit(unhinted)(ctx, tx))
	})
	a.require(0, "Fix login")
	a.commit(func(ctx context.Context, tx pgx.Tx) error {
		got, err := a.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "task", SourceID: "42"})
		if want := (contract.RetractResult{Subscriptions: 2, Notifications: 2}); got != want {
			a.t.Errorf("retracted %+v, want %+v", got, want)
		}
		return err
	})
	a.require(0)
}

func cancels(a *app) {
	cancelled, kept := changed(), changed()
	cancelled.NotBefore = a.Now().Add(time.Hour)
	kept.NotBefore, kept.SourceID, kept.Payload.Data["title"] = cancelled.NotBefore, "43", "Kept"
	a.commit(a.emit(cancelled))
	a.commit(a.emit(kept))
	a.commit(func(ctx context.Context, tx pgx.Tx) error {
		_, err := a.notify.Cancel(ctx, tx, contract.CancelInput{SourceType: "task", SourceID: "42"})
		return err
	})
	a.require(0)
	a.Advance(2 * time.Hour)
	a.Drain()
	a.require(0, "Kept")
}

func routes(a *app) {
	a.notify = emitter.New(a, emitter.Config{Route: func(ctx context.Context, tx pgx.Tx, e emitter.Event) ([]contract.Destination, error) {
		rows, err := sqltx.Unwrap(tx).QueryContext(ctx, "SELECT room FROM task WHERE id = $1", e.SourceID)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		var found []contract.Destination
		for rows.Next() {
			d := contract.Destination{Channel: "chat"}
			a.Check(rows.Scan(&d.Address))
			found = append(found, d)
		}
		return found, rows.Err()
	}})
	unhinted := changed()
	unhinted.Payload.Recipients = nil
	a.commit(func(ctx context.Context, tx pgx.Tx) error {
		return errors.Join(addTask(ctx, tx), a.emit(unhinted)(ctx, tx)) // only tx can see the task yet
	})
	if sent := a.Outbox.Messages(); len(sent) != 1 || sent[0].Address != "general" {
		a.t.Errorf("sent %+v, want one message to general", sent)
	}
}

func keepsSQLState(a *app) {
	ctx := a.t.Context()
	err := a.transact(func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
		a.Check(errors.Join(err, addTask(ctx, tx)))
		a.commit(a.emit(changed())) // a twin that the snapshot of tx cannot see
		return a.emit(changed())(ctx, tx)
	})
	if state := a.layer.SQLState(err); state != "40001" {
		a.t.Errorf("got SQLSTATE %q from %v, want 40001", state, err)
	}
	a.require(0, "Fix login")
}

func answersAsPgx(a *app) {
	if diff := cmp.Diff(results(Tour(a.t)), results(takeTour(a.Host, a.transact))); diff != "" {
		a.t.Errorf("results differ (-pgx +wrapped):\n%s", diff)
	}
}
