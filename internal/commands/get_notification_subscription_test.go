package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestGetNotificationSubscription(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)
	shared.Follow("task", "followed", "bob")
	shared.Follow("task", "both", "bob")
	shared.Follow("task", "ada's", "ada")
	shared.Mute("task", "both", "bob")
	shared.Mute("task", "muted", "bob")

	for _, c := range []struct {
		name, taskID string
		want         contract.SubscriptionState
	}{
		{"reports a source that the caller follows", "followed", contract.SubscriptionState{Subscribed: true}},
		{"reports a source that the caller has muted", "muted", contract.SubscriptionState{Muted: true}},
		{"reports a source that is followed and muted", "both", contract.SubscriptionState{Subscribed: true, Muted: true}},
		{"reports neither for a source that only others follow", "ada's", contract.SubscriptionState{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := shared.In(t)
			in := contract.OwnSubscriptionInput{SourceType: "task", SourceID: c.taskID}
			testhost.Equal(t, testhost.Call(h, h.As("bob"), h.GetNotificationSubscription, in), c.want)
		})
	}

	t.Run("refuses to report on another user", func(t *testing.T) {
		h := shared.In(t)
		in := contract.OwnSubscriptionInput{UserID: "ada", SourceType: "task", SourceID: "ada's"}
		testhost.Refuses(h, h.As("bob"), h.GetNotificationSubscription, in, contract.CodeForbidden, "userId")
	})
}
