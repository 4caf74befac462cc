package dispatch_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestTheRightPeopleHearOfADeletionOrARemoval(t *testing.T) {
	t.Parallel()
	project := contract.Source{Type: "project", ID: "7"}
	var readers map[string][]string // by source type
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithTypes(
		catalog.EventType{Key: "task.deleted", Title: "deleted", Audience: catalog.ParentReaders},
		catalog.EventType{Key: "member.removed", Title: "removed", Audience: catalog.HintedOnly},
	), func(c *belfry.Config) {
		c.Access = func(_ context.Context, source contract.Source, _ []string) ([]string, error) {
			return readers[source.Type], nil
		}
	})
	// change retracts and then emits, in one transaction, after bob and cy have heard of the task.
	change := func(t *testing.T, left map[string][]string, retraction contract.RetractInput, news emitter.Event) *testhost.Host {
		t.Helper()
		h := shared.For(t)
		readers = map[string][]string{"task": {"bob", "cy"}, "project": {"bob", "cy"}}
		h.Follow("project", "7", "bob", "cy", "outsider")
		outcomes(h, inProject("task.changed"))

		readers = left
		tx := h.Begin()
		_, err := emitter.New(h, emitter.Config{}).Retract(h.As("ada"), tx, retraction)
		h.Check(err)
		h.Emit(tx, news)
		h.Check(tx.Commit(t.Context()))
		h.Drain()
		h.RequireInbox("outsider")
		return h
	}

	t.Run("the readers of its parent hear that a record is gone, and see it no more", func(t *testing.T) {
		h := change(t, map[string][]string{"project": {"bob", "cy"}}, contract.RetractInput{SourceType: "task", SourceID: "42"}, emitter.Event{
			Type: "task.deleted", SourceType: "task", SourceID: "42", Payload: contract.NotificationEventPayload{Parents: []contract.Source{project}},
		})
		h.RequireInbox("bob", "deleted")
		h.RequireInbox("cy", "deleted")
	})

	t.Run("a removed member alone hears of it, and sees nothing else of the project", func(t *testing.T) {
		h := change(t, map[string][]string{"task": {"cy"}, "project": {"cy"}}, contract.RetractInput{SourceType: "project", SourceID: "7", UserID: "bob"}, emitter.Event{
			Type: "member.removed", SourceType: "project", SourceID: "7", Payload: contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}},
		})
		h.RequireInbox("bob", "removed")
		h.RequireInbox("cy", "news")
	})
}

func TestARetractionWinsItsRaceWithDispatch(t *testing.T) {
	t.Parallel()
	var whileDeciding atomic.Pointer[func()] // runs once, inside Access
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Access = func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			if interrupt := whileDeciding.Swap(nil); interrupt != nil {
				(*interrupt)()
			}
			return userIDs, nil
		}
	})
	event := inProject("task.changed", contract.Recipient{UserID: "bob"}, contract.Recipient{UserID: "cy"})

	for _, c := range []struct {
		name, userID string
		end          func(pgx.Tx, context.Context) error
		heard        []string
	}{
		{"while the dispatcher decides", "", pgx.Tx.Commit, nil},
		{"from one user, while the dispatcher decides", "bob", pgx.Tx.Commit, []string{"cy"}},
		{"unless it rolls back", "", pgx.Tx.Rollback, []string{"bob", "cy"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := shared.For(t)
			h.Log(event)
			tx := h.Begin()
			retracted := make(chan error, 1)
			whileDeciding.Store(new(func() {
				_, err := h.RetractNotifications(h.System(), tx, contract.RetractInput{SourceType: "project", SourceID: "7", UserID: c.userID})
				retracted <- errors.Join(err, c.end(tx, t.Context()))
			}))
			h.Drain()
			h.Check(<-retracted)
			h.Drain()
			testhost.Equal(t, slices.DeleteFunc([]string{"bob", "cy"}, func(user string) bool { return len(h.Inbox(user)) == 0 }), c.heard)
			testhost.Equal(t, len(h.Sent()), len(c.heard))
		})
	}

	t.Run("while the dispatcher writes", func(t *testing.T) {
		h := shared.For(t)
		h.Log(event)
		// This lock stops the dispatcher inside the transaction that fills the inboxes.
		gate := h.Begin()
		_, err := gate.Exec(t.Context(), "LOCK belfry.event_content")
		h.Check(err)
		var dispatcher errgroup.Group
		dispatcher.Go(func() error { return h.Module.Drain(t.Context()) })
		h.AwaitBlocked(1)
		testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "project", SourceID: "7"})
		h.Check(gate.Commit(t.Context()))
		h.Check(dispatcher.Wait())
		h.RequireInbox("bob")
		testhost.Equal(t, h.Sent(), nil)
	})

	t.Run("wherever it falls", func(t *testing.T) {
		h := shared.For(t)
		stop := h.Start()
		for i, id := range testhost.Numbered("t", 100) {
			h.Log(testhost.Event(id, id, "bob"))
			for range i % 10 {
				h.Now() // a round trip, to move the retraction along the dispatcher's path
			}
			testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: id, UserID: []string{"", "bob"}[i/10%2]})
			h.RequireInbox("bob")
		}
		stop()
		h.Advance(time.Minute)
		h.Drain()
		h.RequireInbox("bob")
	})
}
