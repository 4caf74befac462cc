package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestCreateNotificationSubscription(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	bobsTask := contract.SubscriptionKey{UserID: "bob", SourceType: "task", SourceID: "42"}
	subscribe := func(h *testhost.Host, userID, sourceType, sourceID string) contract.Subscription {
		h.T.Helper()
		in := contract.SubscriptionKey{UserID: userID, SourceType: sourceType, SourceID: sourceID}
		return testhost.Call(h, h.As(userID), h.CreateNotificationSubscription, in).Subscription
	}

	t.Run("inserts a NotificationSubscription row with subscribedAt set to current timestamp on first call", func(t *testing.T) {
		h := shared.For(t)
		before, got, after := h.Now(), subscribe(h, "bob", "task", "42"), h.Now()
		if got.SubscribedAt.Before(before) || got.SubscribedAt.After(after) {
			t.Errorf("subscribedAt is %v, want between %v and %v", got.SubscribedAt, before, after)
		}
		testhost.Equal(t, h.Subscriptions("bob"), []contract.Subscription{{UserID: "bob", SourceType: "task", SourceID: "42", SubscribedAt: got.SubscribedAt}})
	})

	t.Run("returns the existing row without inserting a duplicate when called a second time with the same triple (idempotent)", func(t *testing.T) {
		h := shared.For(t)
		first := subscribe(h, "bob", "task", "42")
		testhost.Equal(t, subscribe(h, "bob", "task", "42"), first)
		testhost.Equal(t, len(h.Rows()), 1)
	})

	t.Run("subscribedAt is not refreshed on idempotent re-call", func(t *testing.T) {
		h := shared.For(t)
		first := subscribe(h, "bob", "task", "42")
		h.Advance(time.Hour)
		testhost.Equal(t, subscribe(h, "bob", "task", "42").SubscribedAt, first.SubscribedAt)
		testhost.Equal(t, h.Subscriptions("bob")[0].SubscribedAt, first.SubscribedAt)
	})

	t.Run("creates two distinct rows when two different users subscribe to the same source", func(t *testing.T) {
		h := shared.For(t)
		want := []contract.Subscription{subscribe(h, "ada", "task", "42"), subscribe(h, "bob", "task", "42")}
		got := testhost.Call(h, h.System(), h.ListNotificationSubscribers, contract.ListSubscribersInput{SourceType: "task", SourceID: "42"})
		testhost.Equal(t, got.Items, want)
	})

	t.Run("creates two distinct rows when the same user subscribes to two different sourceIds under the same sourceType", func(t *testing.T) {
		h := shared.For(t)
		want := []contract.Subscription{subscribe(h, "bob", "task", "42"), subscribe(h, "bob", "task", "43")}
		testhost.Equal(t, h.Subscriptions("bob"), want)
	})

	t.Run("creates two distinct rows when the same user subscribes to the same sourceId under two different sourceTypes", func(t *testing.T) {
		h := shared.For(t)
		want := []contract.Subscription{subscribe(h, "bob", "project", "42"), subscribe(h, "bob", "task", "42")}
		testhost.Equal(t, h.Subscriptions("bob"), want)
	})

	t.Run("returns FORBIDDEN when the caller is not the target user", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.As("ada"), h.CreateNotificationSubscription, bobsTask, contract.CodeForbidden, "userId")
	})

	t.Run("accepts a sourceId that does not correspond to any existing record (no source-existence validation)", func(t *testing.T) {
		h := shared.For(t)
		subscribe(h, "bob", "task", "not yet made")
		h.Log(testhost.Event("not yet made", "made"))
		h.Drain()
		h.RequireInbox("bob", "made")
	})

	t.Run("concurrent re-subscribe calls produce exactly one row (uniqueness enforced at storage layer)", func(t *testing.T) {
		h := shared.For(t)
		const rivals = 8
		other := h.Process(rivals, testhost.MultiTenant)
		tx := h.Begin()
		first := testhost.CallIn(h, h.As("bob"), tx, h.CreateNotificationSubscription, bobsTask)
		var results []func() contract.SubscriptionResult
		for range rivals {
			results = append(results, testhost.Go(other, h.As("bob"), other.CreateNotificationSubscription, bobsTask))
		}
		h.AwaitBlocked(rivals)
		h.Check(tx.Commit(t.Context()))
		for _, result := range results {
			testhost.Equal(t, result(), first)
		}
		testhost.Equal(t, len(h.Rows()), 1)
	})

	t.Run("requires userId, sourceType and sourceId", func(t *testing.T) {
		h := shared.For(t)
		ctx, create := h.As("bob"), h.CreateNotificationSubscription
		testhost.Refuses(h, ctx, create, contract.SubscriptionKey{SourceType: "task", SourceID: "42"}, contract.CodeMissingRequiredField, "userId")
		testhost.Refuses(h, ctx, create, contract.SubscriptionKey{UserID: "bob", SourceID: "42"}, contract.CodeMissingEntityReference, "sourceType")
		testhost.Refuses(h, ctx, create, contract.SubscriptionKey{UserID: "bob", SourceType: "task"}, contract.CodeMissingEntityReference, "sourceId")
	})

	t.Run("follows a muted source and leaves it muted", func(t *testing.T) {
		h := shared.For(t)
		h.Mute("task", "42", "bob")
		if got := subscribe(h, "bob", "task", "42"); !got.Muted || got.SubscribedAt.IsZero() {
			t.Fatalf("got %+v", got)
		}
	})
}
