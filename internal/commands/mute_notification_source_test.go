package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestMuteNotificationSource(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	mute := func(h *testhost.Host, muted bool) contract.SubscriptionState {
		h.T.Helper()
		return testhost.Call(h, h.As("bob"), h.MuteNotificationSource, contract.MuteInput{SourceType: "task", SourceID: "42", Muted: muted})
	}

	t.Run("silences a followed source until the mute is lifted", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		testhost.Equal(t, mute(h, true), contract.SubscriptionState{Subscribed: true, Muted: true})
		h.Log(testhost.Event("42", "muted"))
		h.Drain()
		testhost.Equal(t, mute(h, false), contract.SubscriptionState{Subscribed: true})
		h.Log(testhost.Event("42", "heard"))
		h.Drain()
		h.RequireInbox("bob", "heard")
	})

	t.Run("silences one source within a followed parent", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("project", "7", "bob")
		testhost.Equal(t, mute(h, true), contract.SubscriptionState{Muted: true})
		for _, id := range []string{"42", "43"} {
			h.Log(testhost.Envelope("task.changed", id, contract.NotificationEventPayload{
				Parents: []contract.Source{{Type: "project", ID: "7"}}, Data: map[string]any{"title": id},
			}))
		}
		h.Drain()
		h.RequireInbox("bob", "43")
	})

	t.Run("lets a hint through", func(t *testing.T) {
		h := shared.For(t)
		mute(h, true)
		h.Notify("bob", "42")
		h.RequireInbox("bob", "42")
	})

	t.Run("does not make a follower by lifting a mute", func(t *testing.T) {
		h := shared.For(t)
		mute(h, true)
		for range 2 {
			testhost.Equal(t, mute(h, false), contract.SubscriptionState{})
			testhost.Equal(t, h.Rows(), nil)
		}
	})
}
