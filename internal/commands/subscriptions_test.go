package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestSubscriptionLimit(t *testing.T) {
	t.Parallel()
	t.Run("refuses a new follow or mute past the limit, and nothing else", func(t *testing.T) {
		h := testhost.New(t)
		_, err := h.Pool.Exec(t.Context(), `INSERT INTO belfry.subscription (tenant_id, source_type, source_id, user_id, subscribed_at)
			SELECT '', 'task', n, 'bob', now() FROM generate_series(2, $1::integer) n`, contract.MaxSubscriptions)
		h.Check(err)
		follow := func(user, id string) contract.SubscriptionKey {
			return contract.SubscriptionKey{UserID: user, SourceType: "task", SourceID: id}
		}
		testhost.Call(h, h.As("bob"), h.CreateNotificationSubscription, follow("bob", "the last"))

		testhost.Refuses(h, h.As("bob"), h.CreateNotificationSubscription, follow("bob", "one more"), contract.CodeLimitExceeded, "")
		testhost.Refuses(h, h.As("bob"), h.MuteNotificationSource, contract.MuteInput{SourceType: "task", SourceID: "one more", Muted: true}, contract.CodeLimitExceeded, "")
		testhost.Call(h, h.As("bob"), h.CreateNotificationSubscription, follow("bob", "the last"))
		testhost.Call(h, h.As("cy"), h.CreateNotificationSubscription, follow("cy", "one more"))
		h.Mute("task", "the last", "bob")
		h.Follow("task", "one more", "bob")
	})
}
