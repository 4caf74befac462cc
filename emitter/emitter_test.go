package emitter_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestEmitter(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	testdb.Exec(t, shared.DB.URL, "CREATE TABLE belfry.room (task_id text, name text)")
	notify := emitter.New(shared, emitter.Config{Route: func(ctx context.Context, tx pgx.Tx, e emitter.Event) ([]contract.Destination, error) {
		if p, _ := host.PrincipalFrom(ctx); p.HasScope(contract.ScopeIngest) {
			return nil, errors.New("the scope ingest has leaked to the caller's code")
		}
		rows, _ := tx.Query(ctx, "SELECT 'chat', name FROM belfry.room WHERE task_id = $1", e.SourceID)
		return pgx.CollectRows(rows, pgx.RowToStructByPos[contract.Destination])
	}})
	event := func(data map[string]any) emitter.Event {
		return emitter.Event{Type: "task.changed", SourceType: "task", SourceID: "42", Payload: contract.NotificationEventPayload{Data: data}}
	}
	emit := func(h *testhost.Host, tx pgx.Tx, e emitter.Event) contract.Event {
		h.T.Helper()
		result, err := notify.EmitNotificationEvent(h.As("ada"), tx, e)
		h.Check(err)
		return result.Event
	}

	t.Run("adds the destinations that Route reads in the caller's transaction", func(t *testing.T) {
		h := shared.For(t)
		tx := h.Begin()
		_, err := tx.Exec(t.Context(), "INSERT INTO belfry.room VALUES ('42', 'routed'), ('42', 'given')")
		h.Check(err)
		e := event(nil)
		e.Destinations = []contract.Destination{{Channel: "chat", Address: "given"}}
		testhost.Equal(t, emit(h, tx, e).Destinations, []contract.Destination{{Channel: "chat", Address: "given"}, {Channel: "chat", Address: "routed"}})
	})

	t.Run("logs nothing when Route fails", func(t *testing.T) {
		h, failure := shared.For(t), errors.New("no route")
		failing := emitter.New(h, emitter.Config{Route: func(context.Context, pgx.Tx, emitter.Event) ([]contract.Destination, error) { return nil, failure }})
		tx := h.Begin()
		_, err := failing.EmitNotificationEvent(h.As("ada"), tx, event(nil))
		h.Check(tx.Commit(t.Context()))
		if !errors.Is(err, failure) || len(h.Events()) > 0 {
			t.Fatalf("got %v, and the events %v", err, h.Events())
		}
	})

	t.Run("writes data as encoding/json would, but for escaping HTML", func(t *testing.T) {
		h := shared.For(t)
		type task struct {
			Title string `json:"title"`
			Note  string `json:"note,omitempty"`
			Tags  []string
		}
		got := emit(h, h.Begin(), event(map[string]any{
			"task": task{Title: "<b>"}, "id": int64(math.MaxInt64), "n": json.Number("1.50"), "raw": json.RawMessage(`{"b": 1, "a": 2}`),
			"at": time.Date(2030, time.May, 1, 9, 0, 0, 0, time.UTC), "took": time.Second,
		}))
		testhost.Equal(t, string(got.Payload), `{"data":{"at":"2030-05-01T09:00:00Z","id":9223372036854775807,"n":1.50,"raw":{"a":2,"b":1},`+
			`"task":{"Tags":null,"title":"<b>"},"took":1000000000}}`)
	})

	badID, cycle := event(nil), make(map[string]any)
	badID.SourceID, cycle["x"] = "a\x00b", cycle
	for name, c := range map[string]struct {
		event emitter.Event
		code  contract.Code
		field string
	}{
		"NaN":                                {event(map[string]any{"n": math.NaN()}), contract.CodeInvalidPayload, "payload.data.n"},
		"a function":                         {event(map[string]any{"f": func() {}}), contract.CodeInvalidPayload, "payload.data.f"},
		"bad UTF-8":                          {event(map[string]any{"s": []string{"\xff"}}), contract.CodeInvalidPayload, "payload.data.s[0]"},
		"data that contains itself":          {event(cycle), contract.CodeLimitExceeded, "payload"},
		"an id that would break Route's SQL": {badID, contract.CodeInvalidField, "sourceId"},
	} {
		t.Run("refuses "+name, func(t *testing.T) {
			h := shared.For(t)
			testhost.Refuses(h, h.As("ada"), func(ctx context.Context, db host.DB, e emitter.Event) (contract.LogResult, error) {
				return notify.EmitNotificationEvent(ctx, db.(pgx.Tx), e)
			}, c.event, c.code, c.field)
		})
	}

	t.Run("follows, cancels and retracts in an end user's tenant", func(t *testing.T) {
		h := shared.For(t)
		ctx, tx := h.As("ada"), h.Begin()
		h.Check(notify.Follow(ctx, tx, contract.Source{Type: "task", ID: "42"}, "bob", "cy"))
		reminder := event(map[string]any{"title": "reminder"})
		reminder.NotBefore = h.Now().Add(time.Hour)
		cancelled := emit(h, tx, reminder)
		testhost.Equal(t, cancelled.NotBefore, reminder.NotBefore)
		_, err := notify.Cancel(ctx, tx, contract.CancelInput{SourceType: "task", SourceID: "42"})
		h.Check(err)
		_, err = notify.Retract(ctx, tx, contract.RetractInput{SourceType: "task", SourceID: "42", UserID: "cy"})
		h.Check(err)
		emit(h, tx, event(map[string]any{"title": "news"}))
		h.Check(tx.Commit(ctx))
		h.Drain()
		h.RequireStatus(cancelled.ID, contract.EventCancelled, contract.CodeCancelled)
		h.RequireInbox("bob", "news")
		h.RequireInbox("cy")
	})
}
