package commands_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestLogNotificationEvent(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	log := func(h *testhost.Host, in contract.Envelope) contract.LogResult {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.LogNotificationEvent, in)
	}

	t.Run("creates a PENDING NotificationEvent for a new idempotency key and returns `duplicate: false`", func(t *testing.T) {
		h := shared.For(t)
		got := log(h, testhost.Raw(`{ }`))
		testhost.Equal(t, got, contract.LogResult{Event: contract.Event{
			ID: got.Event.ID, EventType: "task.changed", SourceType: "task", SourceID: "42", Payload: []byte(`{}`),
			PayloadHash: "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a",
			Status:      contract.EventPending, CreatedAt: got.Event.CreatedAt,
		}})
		testhost.Equal(t, h.Trace(got.Event.ID, "").Event, got.Event)
	})

	t.Run("returns `duplicate: true` with the existing row when the same idempotency key is logged twice", func(t *testing.T) {
		h := shared.For(t)
		first := log(h, testhost.Raw(`{"a":1,"b":{"c":2,"d":3}}`))
		before := h.Rows()
		second := log(h, testhost.Raw(`{ "b": {"d": 3, "c": 2}, "a": 1 }`))
		testhost.Equal(t, second, contract.LogResult{Event: first.Event, Duplicate: true})
		testhost.Equal(t, h.Rows(), before)
	})

	t.Run("accepts a non-blank `eventType` even when it is not yet in the Event Catalog (validation is deferred to dispatch)", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(testhost.Envelope("task.unheard_of", "42", contract.NotificationEventPayload{}))
		h.RequireStatus(id, contract.EventPending, "")
		h.Drain()
		h.RequireStatus(id, contract.EventFailed, contract.CodeCategoryNotFound)
	})

	t.Run("rejects a blank `eventType`", func(t *testing.T) {
		h := shared.For(t)
		for _, blank := range []string{"", " \t\n"} {
			in := testhost.Envelope(blank, "42", contract.NotificationEventPayload{})
			testhost.Refuses(h, h.System(), h.LogNotificationEvent, in, contract.CodeMissingRequiredField, "eventType")
		}
	})

	t.Run("rejects a missing source reference (`sourceType` or `sourceId`)", func(t *testing.T) {
		h := shared.For(t)
		noType, noID := testhost.Raw(`{}`), testhost.Raw(`{}`)
		noType.SourceType, noID.SourceID = "", " "
		testhost.Refuses(h, h.System(), h.LogNotificationEvent, noType, contract.CodeMissingEntityReference, "sourceType")
		testhost.Refuses(h, h.System(), h.LogNotificationEvent, noID, contract.CodeMissingEntityReference, "sourceId")
	})

	t.Run("rejects an unparseable payload", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.LogNotificationEvent, testhost.Raw(`not JSON`), contract.CodeInvalidPayload, "payload")
		testhost.Refuses(h, h.System(), h.LogNotificationEvent, testhost.Raw(`{"data":{"title":}}`), contract.CodeInvalidPayload, "payload.data.title")
	})

	t.Run("preserves the caller-supplied payload content (canonical key order) without reading source tables", func(t *testing.T) {
		h := shared.For(t) // its database has no table of tasks
		h.Follow("task", "42", "cy")
		id := h.Log(testhost.Raw(`{"recipients": [{"userId": "zoe", "reason": "cc"}, {"userId": "bob"}, {"userId": "zoe"}],
			"own": {"z": null, "a": [2, 1.50]}, "actor": {"name": "Ada", "id": "ada"}}`))
		testhost.Equal(t, string(h.Trace(id, "").Event.Payload), `{"actor":{"id":"ada","name":"Ada"},"own":{"a":[2,1.50],"z":null},`+
			`"recipients":[{"reason":"cc","userId":"zoe"},{"userId":"bob"},{"userId":"zoe"}]}`)
	})

	t.Run("falls back to duplicate: true when a concurrent emit wins the unique-index race between the probe and the insert", func(t *testing.T) {
		h := shared.For(t)
		tx := h.Begin()
		winner := testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, testhost.Raw(`{}`))
		loser := testhost.Go(h, h.System(), h.LogNotificationEvent, testhost.Raw(`{}`))
		h.AwaitBlocked(1)
		h.Check(tx.Commit(t.Context()))
		testhost.Equal(t, loser(), contract.LogResult{Event: winner.Event, Duplicate: true})
		testhost.Equal(t, len(h.Events()), 1)
	})

	t.Run("rethrows an insert failure when the re-select finds no row for the tuple (not a duplicate race)", func(t *testing.T) {
		h := testhost.New(t)
		testdb.Exec(t, h.DB.URL,
			`CREATE FUNCTION belfry.swallow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'`,
			`CREATE TRIGGER swallow BEFORE INSERT ON belfry.event FOR EACH ROW WHEN (new.source_id = 'swallowed') EXECUTE FUNCTION belfry.swallow()`,
			`CREATE UNIQUE INDEX one_for_each_source ON belfry.event (source_id)`)

		result, err := h.LogNotificationEvent(h.System(), h.Pool, testhost.Event("swallowed", "stores no row"))
		if commands.CodeOf(err) != contract.CodeInternal || result.Duplicate {
			t.Errorf("an insert that stored nothing gave %+v, %v", result, err)
		}

		h.Log(testhost.Event("42", "one"))
		_, err = h.LogNotificationEvent(h.System(), h.Pool, testhost.Event("42", "another"))
		if cause, ok := errors.AsType[*pgconn.PgError](err); !ok || cause.ConstraintName != "one_for_each_source" {
			t.Errorf("a violation of another unique index gave %v", err)
		}
	})

	t.Run("a differing payload for the same `(eventType, sourceType, sourceId)` produces a distinct row (different `payloadHash`)", func(t *testing.T) {
		h := shared.For(t)
		a, b := log(h, testhost.Raw(`{"n":9007199254740992}`)), log(h, testhost.Raw(`{"n":9007199254740993}`))
		if b.Duplicate || a.Event.ID == b.Event.ID || a.Event.PayloadHash == b.Event.PayloadHash {
			t.Fatalf("two payloads gave %+v and %+v", a, b)
		}
	})

	t.Run("rejects an absent or null payload", func(t *testing.T) {
		h := shared.For(t)
		for _, payload := range []string{"", " ", "null"} {
			testhost.Refuses(h, h.System(), h.LogNotificationEvent, testhost.Raw(payload), contract.CodeMissingRequiredField, "payload")
		}
	})

	t.Run("stores the event when the concurrent emit rolls back", func(t *testing.T) {
		h := shared.For(t)
		tx := h.Begin()
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, testhost.Raw(`{}`))
		rival := testhost.Go(h, h.System(), h.LogNotificationEvent, testhost.Raw(`{}`))
		h.AwaitBlocked(1)
		h.Check(tx.Rollback(t.Context()))
		testhost.Equal(t, rival().Duplicate, false)
		testhost.Equal(t, len(h.Events()), 1)
	})

	t.Run("does not dispatch a duplicate of a dispatched event", func(t *testing.T) {
		h := shared.For(t)
		h.Notify("bob", "once")
		again := log(h, testhost.Event("once", "once", "bob"))
		testhost.Equal(t, again.Event.Status, contract.EventDispatched)
		h.Drain()
		h.RequireInbox("bob", "once")
	})

	t.Run("keeps the first destinations and notBefore when a duplicate has others", func(t *testing.T) {
		h := shared.For(t)
		in := testhost.Raw(`{}`)
		in.Destinations, in.NotBefore = []contract.Destination{{Channel: "chat", Address: "old"}}, time.Now().Add(time.Hour)
		first := log(h, in)
		in.Destinations, in.NotBefore = []contract.Destination{{Channel: "chat", Address: "new"}}, time.Time{}
		testhost.Equal(t, log(h, in), contract.LogResult{Event: first.Event, Duplicate: true})
	})
}
