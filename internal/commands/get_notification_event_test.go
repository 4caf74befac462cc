package commands_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestGetNotificationEvent(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Delay: time.Hour}), func(c *belfry.Config) {
		c.Access = func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			return slices.DeleteFunc(userIDs, func(id string) bool { return id == "outsider" }), nil
		}
		c.Channels["chat"] = channel.AdapterFunc(func(context.Context, channel.Message) error {
			return channel.Permanent(errors.New("no such room"))
		})
	})

	t.Run("says why each user did or did not get it", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "actor", "follower", "muter", "opted-out", "outsider")
		h.Mute("task", "42", "muter")
		testhost.Call(h, h.As("opted-out"), h.SetNotificationPreferences, contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "tasks", Channel: "inbox"}}})
		id := h.Log(testhost.Raw(`{"actor":{"id":"actor"},"data":{"title":"news"}}`))
		h.Drain()
		trace := h.Trace(id, "")
		codes, sentences := make(map[string]contract.Code), make(map[string]bool)
		for _, r := range append(trace.Recipients, h.Trace(id, "stranger").Recipients...) {
			codes[r.UserID], sentences[r.Explanation] = r.Code, true
			testhost.Equal(t, r.InInbox, len(h.Inbox(r.UserID)) == 1)
		}
		testhost.Equal(t, codes, map[string]contract.Code{
			"follower": "", "actor": contract.CodeIsActor, "muter": contract.CodeMuted, "opted-out": contract.CodeOptedOut,
			"outsider": contract.CodeNoAccess, "stranger": contract.CodeNotInAudience,
		})
		testhost.Equal(t, len(sentences), len(codes))
		testhost.Equal(t, trace.Title, "news")
	})

	t.Run("tells a snoozed or archived item from one in view, and an unknown id from a known one", func(t *testing.T) {
		h := shared.For(t)
		item := h.Notify("bob", "news")[0]
		id, until := h.Inbox("bob")[0].EventID, h.Now().Add(time.Hour).UTC()
		testhost.Call(h, h.As("bob"), h.SnoozeNotification, contract.SnoozeInput{ID: item, Until: until})
		bob := h.Trace(id, "bob").Recipients[0]
		testhost.Equal(t, []any{bob.SnoozedUntil, bob.Explanation}, []any{until, "They have snoozed it, so their inbox does not show it until it returns."})
		h.Mark("bob", contract.MarkArchived, item)
		bob = h.Trace(id, "bob").Recipients[0]
		testhost.Equal(t, []any{bob.Archived, bob.SnoozedUntil.IsZero(), bob.Explanation}, []any{true, true, "They have archived it."})

		h.Follow("task", "other", "cleo")
		for user, unknown := range map[string]bool{"cleo": false, "celo": true} {
			testhost.Equal(t, strings.Contains(h.Trace(id, user).Recipients[0].Explanation, "check its spelling"), unknown)
		}
	})

	t.Run("answers for a user while the event is pending, and once it has failed", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(testhost.Raw(`{}`))
		testhost.Equal(t, h.Trace(id, "bob").Recipients, []contract.RecipientTrace{{UserID: "bob", Explanation: "The event has not been dispatched yet."}})
		h.Drain()
		testhost.Equal(t, h.Trace(id, "bob").Recipients[0].Code, contract.CodeTemplateFailed)
	})

	t.Run("follows a delivery from waiting to sent, and an item to read", func(t *testing.T) {
		h := shared.For(t)
		h.Mark("bob", contract.MarkRead, h.Notify("bob", "news")...)
		id := h.Inbox("bob")[0].EventID
		bob := h.Trace(id, "bob").Recipients[0]
		if d := bob.Deliveries[0]; !bob.Read || d.Channel != "email" || d.Status != contract.DeliveryPending || !d.DueAt.After(h.Now()) {
			t.Fatalf("before it is due, the trace is %+v", bob)
		}
		h.Advance(2 * time.Hour)
		h.Drain()
		if d := h.Trace(id, "bob").Recipients[0].Deliveries[0]; d.Status != contract.DeliverySent || d.SentAt.IsZero() || d.MessageID == "" {
			t.Fatalf("once it is due, the delivery is %+v", d)
		}
	})

	t.Run("reports each destination, with its error", func(t *testing.T) {
		h := shared.For(t)
		in := testhost.Event("42", "news")
		in.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}, {Channel: "fax", Address: "1"}}
		id := h.Log(in)
		h.Drain()
		if fax := h.Trace(id, "").Destinations[1]; fax.Status != contract.DeliveryPending || !strings.Contains(fax.Explanation, "adapter") {
			t.Fatalf("the delivery with no adapter is %+v", fax)
		}
		h.PassDeadline()
		got := h.Trace(id, "").Destinations
		testhost.Equal(t, []contract.Code{got[0].Code, got[1].Code}, []contract.Code{contract.CodeSendRejected, contract.CodeChannelNotFound})
		if got[0].Address != "team" || got[0].Status != contract.DeliveryFailed || !strings.Contains(got[0].Explanation, "no such room") {
			t.Fatalf("the delivery is %+v", got[0])
		}
	})

	t.Run("pages through recipients, with a cursor that fits no other question", func(t *testing.T) {
		h := shared.For(t)
		id, other := h.Log(testhost.Event("42", "news", "cy", "ada", "bob")), h.Log(testhost.Event("43", "news", "ada"))
		h.Drain()
		first := testhost.Call(h, h.System(), h.GetNotificationEvent, contract.GetEventInput{ID: id, Page: contract.Page{Limit: 2}})
		next := contract.Page{Cursor: first.NextCursor}
		second := testhost.Call(h, h.System(), h.GetNotificationEvent, contract.GetEventInput{ID: id, Page: next})
		testhost.Equal(t, append(first.Recipients, second.Recipients...), h.Trace(id, "").Recipients)
		testhost.Equal(t, len(second.Recipients), 1)
		// Either would skip ada, and then report that she was never in the audience.
		for _, in := range []contract.GetEventInput{{ID: id, UserID: "ada", Page: next}, {ID: other, Page: next}} {
			testhost.Refuses(h, h.System(), h.GetNotificationEvent, in, contract.CodeInvalidField, "cursor")
		}
	})

	t.Run("finds no event for an unknown or malformed id", func(t *testing.T) {
		h := shared.For(t)
		for _, id := range []string{"123456", "0", "-1", "abc", "99999999999999999999"} {
			testhost.Refuses(h, h.System(), h.GetNotificationEvent, contract.GetEventInput{ID: id}, contract.CodeNotFound, "id")
		}
	})

	t.Run("warns of an event that reached nobody, and of keys that look misspelt", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(testhost.Raw(`{"recipient":[{"userId":"bob"}],"not_before":"2040-01-01T00:00:00Z","note":1,"data":{"title":"t"}}`))
		sound := h.Log(testhost.Event("42", "t", "bob"))
		h.Drain()
		testhost.Equal(t, h.Trace(id, "").Warnings, []string{
			"It reached nobody: it names no recipient, and nobody follows its source or a parent. Or all whom it reached have been erased.",
			`The payload's key "not_before" is ignored. "notBefore" goes beside the payload, not in it.`,
			`The payload's key "recipient" is ignored. Did you mean "recipients"?`,
		})
		testhost.Equal(t, h.Trace(sound, "").Warnings, nil)
	})
}
