package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func tagged(tag, title string) contract.Envelope {
	return testhost.Envelope("task.changed", "42", contract.NotificationEventPayload{Tag: tag, Data: map[string]any{"title": title}})
}

func TestReplaceNotificationEvent(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	start := func(t *testing.T) *testhost.Host {
		t.Helper()
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		return h
	}
	replace := func(h *testhost.Host, event contract.Envelope) contract.LogResult {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.ReplaceNotificationEvent, event)
	}

	t.Run("moves a reminder there and back", func(t *testing.T) {
		h := start(t)
		monday, tuesday := tagged("due", "due"), tagged("due", "due")
		monday.NotBefore, tuesday.NotBefore = h.Now().Add(time.Hour), h.Now().Add(25*time.Hour)
		for _, event := range []contract.Envelope{monday, tuesday, monday} {
			testhost.Equal(t, replace(h, event).Duplicate, false)
			h.Drain()
		}
		for _, wait := range []time.Duration{2 * time.Hour, 48 * time.Hour} {
			h.Advance(wait)
			h.Drain()
			h.RequireInbox("bob", "due")
		}
	})

	t.Run("does nothing when the live event is the same", func(t *testing.T) {
		h := start(t)
		logged := h.Log(tagged("due", "logged"))
		testhost.Equal(t, replace(h, tagged("due", "logged")).Event.ID, logged)
		first := replace(h, tagged("due", "replaced"))
		h.Drain()
		again := replace(h, tagged("due", "replaced"))
		testhost.Equal(t, []any{again.Duplicate, again.Event.ID, len(h.Events())}, []any{true, first.Event.ID, 2})
	})

	t.Run("logs the same event anew once it has been cancelled or retracted", func(t *testing.T) {
		h := start(t)
		for i := range 4 {
			testhost.Equal(t, replace(h, tagged("due", "due")).Duplicate, false)
			h.Drain()
			h.RequireInbox("bob", "due")
			if i < 2 {
				testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "42"})
			} else {
				testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "42", Tag: "due"})
			}
			if i%2 == 0 { // with the clean-up, and without
				h.Drain()
			}
		}
	})

	t.Run("takes back what was already told, and spares other tags", func(t *testing.T) {
		h, other := start(t), start(t)
		h.Log(tagged("a", "old"))
		h.Log(tagged("b", "other"))
		other.Log(tagged("a", "theirs"))
		h.Drain()
		replace(h, tagged("a", "new"))
		h.Drain()
		h.RequireInbox("bob", "new", "other")
		other.RequireInbox("bob", "theirs")
	})

	t.Run("leaves one live event when calls race", func(t *testing.T) {
		h := start(t)
		var waits []func() contract.LogResult
		for _, title := range testhost.Numbered("t", 12) {
			waits = append(waits, testhost.Go(h, h.System(), h.ReplaceNotificationEvent, tagged("due", title)))
		}
		for _, wait := range waits {
			wait()
			h.Drain()
		}
		testhost.Equal(t, len(h.Inbox("bob")), 1)
	})

	t.Run("refuses a payload with no tag", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.ReplaceNotificationEvent, tagged("", "t"), contract.CodeMissingRequiredField, "payload.tag")
	})
}
