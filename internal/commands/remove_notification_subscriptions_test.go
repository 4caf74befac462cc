package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestRemoveNotificationSubscriptions(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	of := func(userIDs ...string) (in contract.RemoveSubscriptionsInput) {
		for _, id := range userIDs {
			in.Subscriptions = append(in.Subscriptions, contract.SubscriptionKey{UserID: id, SourceType: "task", SourceID: "42"})
		}
		return in
	}

	t.Run("ends follows, and keeps mutes and inbox items", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob", "cy", "di")
		h.Log(testhost.Event("42", "before"))
		h.Drain()
		h.Mute("task", "42", "cy")
		testhost.Call(h, h.System(), h.RemoveNotificationSubscriptions, of("bob", "cy"))
		h.Log(testhost.Event("42", "after"))
		for range 2 { // before the clean-up, and after
			testhost.Equal(t, h.Subscriptions("bob"), nil)
			testhost.Equal(t, h.Subscriptions("cy"), []contract.Subscription{{UserID: "cy", SourceType: "task", SourceID: "42", Muted: true}})
			h.Drain()
		}
		h.RequireInbox("bob", "before")
		h.RequireInbox("di", "after", "before")
	})

	t.Run("lets a later follow through", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		testhost.Call(h, h.System(), h.RemoveNotificationSubscriptions, of("bob"))
		h.Follow("task", "42", "bob")
		h.Drain()
		testhost.Equal(t, len(h.Subscriptions("bob")), 1)
	})

	t.Run("ends none when one row is bad, and names it", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.RemoveNotificationSubscriptions, of("bob", ""), contract.CodeMissingRequiredField, "subscriptions[1].userId")
	})
}
