package commands_test

import (
	"fmt"
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotificationSubscriptions(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)
	shared.Follow("task", "2", "bob")
	shared.Follow("task", "1", "ada")
	shared.Follow("project", "9", "bob")
	shared.Mute("task", "10", "bob")

	t.Run("lists what the caller follows or has muted, by type and then id", func(t *testing.T) {
		var got []string
		for _, s := range shared.In(t).Subscriptions("bob") {
			got = append(got, fmt.Sprintf("%s %s follows=%t muted=%t", s.SourceType, s.SourceID, !s.SubscribedAt.IsZero(), s.Muted))
		}
		testhost.Equal(t, got, []string{"project 9 follows=true muted=false", "task 10 follows=false muted=true", "task 2 follows=true muted=false"})
	})

	t.Run("pages across source types", func(t *testing.T) {
		h := shared.In(t)
		in := contract.ListSubscriptionsInput{Page: contract.Page{Limit: 1}}
		for _, want := range h.Subscriptions("bob") {
			page := testhost.Call(h, h.As("bob"), h.ListNotificationSubscriptions, in)
			testhost.Equal(t, page.Items, []contract.Subscription{want})
			in.Cursor = page.NextCursor
		}
		testhost.Equal(t, in.Cursor, "")
	})
}
