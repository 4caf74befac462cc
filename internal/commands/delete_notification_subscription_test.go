package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestDeleteNotificationSubscription(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	task := contract.OwnSubscriptionInput{SourceType: "task", SourceID: "42"}

	t.Run("stops later events for the caller alone, and keeps their inbox", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob", "cy")
		h.Log(testhost.Event("42", "before"))
		h.Drain()
		testhost.Equal(t, testhost.Call(h, h.As("bob"), h.DeleteNotificationSubscription, task), contract.SubscriptionState{})
		h.Log(testhost.Event("42", "after"))
		h.Drain()
		h.RequireInbox("bob", "before")
		h.RequireInbox("cy", "after", "before")
	})

	t.Run("leaves no row behind, and can be repeated", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		for range 2 {
			testhost.Equal(t, testhost.Call(h, h.As("bob"), h.DeleteNotificationSubscription, task), contract.SubscriptionState{})
			testhost.Equal(t, h.Rows(), nil)
		}
	})

	t.Run("keeps a mute when unfollowing", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		h.Mute("task", "42", "bob")
		testhost.Equal(t, testhost.Call(h, h.As("bob"), h.DeleteNotificationSubscription, task), contract.SubscriptionState{Muted: true})
		testhost.Equal(t, h.Subscriptions("bob"), []contract.Subscription{{UserID: "bob", SourceType: "task", SourceID: "42", Muted: true}})
	})

	t.Run("refuses to unfollow for another user", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "ada")
		in := contract.OwnSubscriptionInput{UserID: "ada", SourceType: "task", SourceID: "42"}
		testhost.Refuses(h, h.As("bob"), h.DeleteNotificationSubscription, in, contract.CodeForbidden, "userId")
	})
}
