package commands_test

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestSuppressions(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Catalog = append(c.Catalog, catalog.Category{
			Key: "billing", Required: true, Channels: []string{"email"}, Events: []catalog.EventType{{Key: "overdue", Title: "Pay"}},
		})
	})
	report := func(h *testhost.Host, address string, kind contract.FeedbackKind, messageID string) {
		testhost.Call(h, h.System(), h.ReportNotificationFeedback, contract.FeedbackInput{Channel: "email", Address: address, Kind: kind, MessageID: messageID})
	}
	// tell returns the code of Bob's mail.
	tell := func(h *testhost.Host, eventType string) (id string, code contract.Code) {
		event := testhost.Event("42", rand.Text(), "bob")
		event.EventType = eventType
		id = h.Log(event)
		h.Drain()
		return id, h.Trace(id, "bob").Recipients[0].Deliveries[0].Code
	}
	codes := func(h *testhost.Host) []contract.Code {
		_, ordinary := tell(h, "task.changed")
		_, urgent := tell(h, "overdue")
		return []contract.Code{ordinary, urgent}
	}
	list := func(h *testhost.Host, in contract.ListSuppressionsInput) contract.SuppressionList {
		return testhost.Call(h, h.System(), h.ListNotificationSuppressions, in)
	}
	lift := func(h *testhost.Host) {
		testhost.Call(h, h.System(), h.DeleteNotificationSuppression, contract.DeleteSuppressionInput{Channel: "email", Address: "BOB@example.com"})
	}
	const stopped = contract.CodeAddressSuppressed

	t.Run("a bounce stops urgent mail too, whatever the case, in that tenant alone", func(t *testing.T) {
		h := shared.For(t)
		report(h, " Bob <Bob@Example.com>", contract.FeedbackBounced, "")
		testhost.Equal(t, codes(h), []contract.Code{stopped, stopped})
		testhost.Equal(t, codes(shared.For(t)), []contract.Code{"", ""})
	})

	t.Run("a complaint lets urgent mail through", func(t *testing.T) {
		h := shared.For(t)
		report(h, "bob@example.com", contract.FeedbackComplained, "")
		testhost.Equal(t, codes(h), []contract.Code{stopped, ""})
	})

	t.Run("the trace and the user's settings show it", func(t *testing.T) {
		h := shared.For(t)
		id, _ := tell(h, "task.changed")
		report(h, "bob@example.com", contract.FeedbackBounced, h.Messages()[0].ID)
		testhost.Equal(t, h.Trace(id, "bob").Recipients[0].Deliveries[0].Feedback, contract.FeedbackBounced)
		for user, want := range map[string][]string{"bob": {"email"}, "cy": nil} {
			testhost.Equal(t, testhost.Call(h, h.As(user), h.GetNotificationPreferences, contract.GetPreferencesInput{}).SuppressedChannels, want)
		}
	})

	t.Run("once lifted, mail goes again, even if the feedback is repeated", func(t *testing.T) {
		h := shared.For(t)
		tell(h, "task.changed")
		report(h, "bob@example.com", contract.FeedbackBounced, h.Messages()[0].ID)
		report(h, "bob@example.com", contract.FeedbackComplained, "")
		lift(h)
		lift(h)
		report(h, "bob@example.com", contract.FeedbackBounced, h.Messages()[0].ID)
		testhost.Equal(t, codes(h), []contract.Code{"", ""})
	})

	t.Run("an erasure takes a user's or a guest's address off the list", func(t *testing.T) {
		h := shared.For(t)
		for _, address := range []string{"bob@example.com", "kim@example.com", "cy@example.com"} {
			report(h, address, contract.FeedbackBounced, "")
		}
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{Aliases: []string{"Kim@example.com"}})
		h.Drain()
		left := list(h, contract.ListSuppressionsInput{}).Items
		testhost.Equal(t, []any{len(left), left[0].Address}, []any{1, "cy@example.com"})
	})

	t.Run("late feedback does not bring back an erased address", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		tell(h, "task.changed")
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
		h.Drain()
		report(h, "Bob@example.com", contract.FeedbackBounced, h.Messages()[0].ID)
		report(h, "bob@example.com", contract.FeedbackComplained, "")
		report(other, "bob@example.com", contract.FeedbackBounced, "")
		testhost.Equal(t, []int{len(list(h, contract.ListSuppressionsInput{}).Items), len(list(other, contract.ListSuppressionsInput{}).Items)}, []int{0, 1})

		h.Advance(time.Minute)
		tell(h, "task.changed") // he has signed up again
		report(h, "bob@example.com", contract.FeedbackBounced, h.Messages()[1].ID)
		testhost.Equal(t, codes(h), []contract.Code{stopped, stopped})
	})

	t.Run("pages by address, and finds one however its domain is written", func(t *testing.T) {
		h := shared.For(t)
		for _, address := range []string{"c@xn--bcher-kva.example", "a@example.com", "b@example.com", "a@example.com"} {
			report(h, address, contract.FeedbackBounced, "")
		}
		first := list(h, contract.ListSuppressionsInput{Page: contract.Page{Limit: 2}})
		rest := list(h, contract.ListSuppressionsInput{Page: contract.Page{Limit: 2, Cursor: first.NextCursor}})
		testhost.Equal(t, []any{first.Items[1].Address, len(rest.Items), rest.NextCursor}, []any{"b@example.com", 1, ""})
		testhost.Equal(t, list(h, contract.ListSuppressionsInput{Address: "C@Bücher.example"}).Items, rest.Items)
	})

	t.Run("keeps a device's address off the list", func(t *testing.T) {
		h := testhost.New(t, testhost.WithPush(channel.AdapterFunc(func(context.Context, channel.Message) error { return nil }), catalog.Timing{}))
		h.Register("bob", "token", "Phone")
		in := contract.FeedbackInput{Channel: "push", Address: "token", Kind: contract.FeedbackBounced}
		testhost.Refuses(h, h.System(), h.ReportNotificationFeedback, in, contract.CodeInvalidField, "channel")
		testhost.Equal(t, len(testhost.Call(h, h.System(), h.ListNotificationSuppressions, contract.ListSuppressionsInput{}).Items), 0)
	})

	t.Run("refuses an unknown channel, kind or message id", func(t *testing.T) {
		h := shared.For(t)
		for field, in := range map[string]contract.FeedbackInput{
			"channel":   {Channel: "fax", Address: "a@example.com", Kind: contract.FeedbackBounced},
			"kind":      {Channel: "email", Address: "a@example.com", Kind: contract.FeedbackStopped},
			"messageId": {Channel: "email", Address: "a@example.com", Kind: contract.FeedbackBounced, MessageID: "<1@relay>"},
		} {
			testhost.Refuses(h, h.System(), h.ReportNotificationFeedback, in, contract.CodeInvalidField, field)
		}
	})
}
