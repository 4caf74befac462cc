package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAddNotificationSubscriptions(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	batch := func(userIDs ...string) (in contract.AddSubscriptionsInput) {
		for _, id := range userIDs {
			in.Subscriptions = append(in.Subscriptions, contract.SubscriptionKey{UserID: id, SourceType: "task", SourceID: "42"})
		}
		return in
	}

	t.Run("counts new rows as created, and stored or repeated ones as existing", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		before := h.Subscriptions("bob")
		got := testhost.Call(h, h.System(), h.AddNotificationSubscriptions, batch("ada", "bob", "cy", "ada"))
		testhost.Equal(t, got, contract.AddSubscriptionsResult{Created: 2, Existing: 2})
		testhost.Equal(t, h.Subscriptions("bob"), before)
	})

	t.Run("never lifts a mute", func(t *testing.T) {
		h := shared.For(t)
		h.Mute("task", "42", "bob")
		testhost.Equal(t, testhost.Call(h, h.System(), h.AddNotificationSubscriptions, batch("bob", "cy")).Created, 2)
		h.Log(testhost.Event("42", "news"))
		h.Drain()
		h.RequireInbox("bob")
		h.RequireInbox("cy", "news")
	})

	t.Run("adds none when one row is bad, and names it", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.AddNotificationSubscriptions, batch("ada", ""), contract.CodeMissingRequiredField, "subscriptions[1].userId")
	})

	t.Run("does not deadlock with a batch of subscriptions in the opposite order", func(t *testing.T) {
		h := shared.For(t)
		tx := h.Begin()
		testhost.CallIn(h, h.System(), tx, h.AddNotificationSubscriptions, batch("bob"))
		forward := testhost.Go(h, h.System(), h.AddNotificationSubscriptions, batch("ada", "bob", "cy"))
		backward := testhost.Go(h, h.System(), h.AddNotificationSubscriptions, batch("cy", "bob", "ada"))
		h.AwaitBlocked(2)
		h.Check(tx.Commit(t.Context()))
		testhost.Equal(t, forward().Created+backward().Created, 2)
	})
}
