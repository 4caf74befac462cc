package dispatch_test

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// inProject is an event on task 42, in project 7 of organisation 1, caused by ada.
func inProject(eventType string, hints ...contract.Recipient) contract.Envelope {
	return testhost.Envelope(eventType, "42", contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "ada"}, Recipients: hints, Data: map[string]any{"title": "news"},
		Parents: []contract.Source{{Type: "project", ID: "7"}, {Type: "org", ID: "1"}},
	})
}

// outcomes dispatches an event. It returns the reason of each user who has it, and the code of each who has not.
func outcomes(h *testhost.Host, event contract.Envelope) map[string]string {
	h.T.Helper()
	in := contract.GetEventInput{ID: h.Log(event), Page: contract.Page{Limit: contract.MaxPageSize}}
	h.Drain()
	all := make(map[string]string)
	for {
		trace := testhost.Call(h, h.System(), h.GetNotificationEvent, in)
		for _, r := range trace.Recipients {
			all[r.UserID] = cmp.Or(string(r.Code), r.Reason)
		}
		if in.Cursor = trace.NextCursor; in.Cursor == "" {
			return all
		}
	}
}

func TestTheAudience(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithTypes(
		catalog.EventType{Key: "task.exported", Title: "exported", NotifyActor: true},
		catalog.EventType{Key: "task.commented", Title: "commented", CategoryByReason: map[string]string{"mentioned": "mentions"}},
	), func(c *belfry.Config) {
		c.Catalog = append(c.Catalog, catalog.Category{Key: "mentions", Channels: []string{catalog.Inbox, "email"}})
		c.Access = func(ctx context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			principal, _ := host.PrincipalFrom(ctx)
			return append(slices.DeleteFunc(userIDs, func(id string) bool { return id == "banned from "+principal.TenantID }), "unasked"), nil
		}
	})

	t.Run("has each user once, for the most direct reason", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob", "cy")
		h.Follow("project", "7", "bob", "cy", "dee")
		h.Follow("org", "1", "dee", "eve")
		event := inProject("task.changed", contract.Recipient{UserID: "bob", Reason: "assigned"}, contract.Recipient{UserID: "bob", Reason: "cc"}, contract.Recipient{UserID: "fay"})
		want := map[string]string{"bob": "assigned", "cy": "following", "dee": "following_parent", "eve": "following_parent", "fay": "direct"}
		testhost.Equal(t, outcomes(h, event), want)
		for user, reason := range want {
			h.RequireInbox(user, "news")
			testhost.Equal(t, h.Inbox(user)[0].Reason, reason)
		}
	})

	t.Run("heeds the nearest source that a user has a say on, and a hint above all", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob")
		h.Mute("project", "7", "bob")
		h.Mute("project", "7", "cy")
		h.Follow("org", "1", "cy")
		h.Mute("task", "42", "dee")
		got := outcomes(h, inProject("task.changed", contract.Recipient{UserID: "dee", Reason: "mentioned"}))
		testhost.Equal(t, got, map[string]string{"bob": "following", "cy": "MUTED", "dee": "mentioned"})
	})

	t.Run("leaves out the actor, unless the type says otherwise", func(t *testing.T) {
		h := shared.For(t)
		ada := contract.Recipient{UserID: "ada"}
		testhost.Equal(t, outcomes(h, inProject("task.changed", ada)), map[string]string{"ada": "IS_ACTOR"})
		testhost.Equal(t, outcomes(h, inProject("task.exported", ada)), map[string]string{"ada": "direct"})
		h.RequireInbox("ada", "exported")
	})

	t.Run("is narrowed by Access in the event's tenant, and never widened", func(t *testing.T) {
		h := shared.For(t)
		banned := "banned from " + h.TenantID
		h.Follow("task", "42", "bob")
		testhost.Equal(t, outcomes(h, inProject("task.changed", contract.Recipient{UserID: banned})), map[string]string{"bob": "following", banned: "NO_ACCESS"})
		h.RequireInbox(banned)
		h.RequireInbox("unasked")
	})

	t.Run("holds no follower of another tenant", func(t *testing.T) {
		shared.For(t).Follow("task", "42", "bob")
		testhost.Equal(t, outcomes(shared.For(t), inProject("task.changed")), nil)
	})

	t.Run("can be split between categories by reason", func(t *testing.T) {
		h := shared.For(t)
		h.Follow("task", "42", "bob", "cy")
		outcomes(h, inProject("task.commented", contract.Recipient{UserID: "cy", Reason: "mentioned"}))
		testhost.Equal(t, []string{h.Inbox("bob")[0].Category, h.Inbox("cy")[0].Category}, []string{"tasks", "mentions"})
		testhost.Equal(t, h.Sent(), []string{"cy@example.com"})
	})
}

func TestAnAudienceLargerThanAChunkIsReachedOnceEach(t *testing.T) {
	t.Parallel()
	var chunks atomic.Int32
	h := testhost.New(t, func(c *belfry.Config) {
		c.Access = func(_ context.Context, source contract.Source, userIDs []string) ([]string, error) {
			if source.ID == "42" {
				chunks.Add(1)
			}
			return userIDs, nil
		}
	})
	// Events in one batch share its room, so a crowd of small ones makes the first chunk small.
	for _, id := range testhost.Numbered("small", 100) {
		h.Log(testhost.Event(id, id))
	}
	users := testhost.Numbered("u", 3000)
	h.Follow("task", "42", users[:2000]...)
	h.Follow("project", "7", users[1000:]...)
	h.Mute("task", "42", "u2999")
	want := map[string]string{"u2999": "MUTED", "u999": "assigned"}
	for i, user := range users {
		want[user] = cmp.Or(want[user], []string{"following", "following_parent"}[i/2000])
	}
	event := inProject("task.changed", contract.Recipient{UserID: "u999", Reason: "assigned"})
	event.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}}

	testhost.Equal(t, outcomes(h, event), want)
	testhost.Equal(t, h.Sent(), []string{"team"})
	h.RequireInbox("u999", "news")
	if chunks.Load() < 2 {
		t.Error("the audience fitted one chunk, so this test needs a larger one")
	}
}

func TestHintedReadersAreCheckedAndHaveNoFollowers(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithTypes(catalog.EventType{Key: "task.due", Title: "due", Audience: catalog.HintedReaders}), func(c *belfry.Config) {
		c.Access = func(context.Context, contract.Source, []string) ([]string, error) {
			return []string{"bob", "follower"}, nil
		}
	})
	h.Follow("task", "42", "follower")
	h.Log(testhost.Envelope("task.due", "42", contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}, {UserID: "outsider"}}}))
	h.Drain()
	h.RequireInbox("bob", "due")
	h.RequireInbox("follower")
	h.RequireInbox("outsider")
}
