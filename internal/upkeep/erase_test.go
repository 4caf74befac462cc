package upkeep_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// scanCounter counts the statements with which a clean-up reads all of a tenant's events.
type scanCounter struct{ atomic.Int32 }

func (c *scanCounter) TraceBatchQuery(_ context.Context, _ *pgx.Conn, data pgx.TraceBatchQueryData) {
	if strings.HasPrefix(data.SQL, "-- name: ScanEvents ") {
		c.Add(1)
	}
}

func (*scanCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (*scanCounter) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return ctx
}

func (*scanCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
func (*scanCounter) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData) {}

// countingScans returns a second process on h's database.
func countingScans(h *testhost.Host) (*testhost.Host, *scanCounter) {
	scans := new(scanCounter)
	return testhost.On(h.T, h.DB, testdb.Pool(h.T, h.DB.URL, func(c *pgxpool.Config) { c.ConnConfig.Tracer = scans })), scans
}

func eraseUsers(h *testhost.Host, userIDs ...string) {
	h.T.Helper()
	for _, id := range userIDs {
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: id})
	}
}

func requireNoRowHas(h *testhost.Host, terms ...string) {
	h.T.Helper()
	for _, row := range h.Rows() {
		for _, term := range terms {
			if strings.Contains(row, term) {
				h.T.Fatalf("%q is in %.300s", term, row)
			}
		}
	}
}

func TestErasuresThatWaitTogetherShareOneScan(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	users := testhost.Numbered("leaver", 60)
	for i, id := range users {
		h.Log(testhost.Event(fmt.Sprint(i), "write to "+id+"@example.com", "cy"))
	}
	h.Log(testhost.Event("all", "to all", append(users, "cy")...))
	h.Drain()
	eraseUsers(h, users...)

	cleaner, scans := countingScans(h)
	cleaner.Drain()
	testhost.Equal(t, scans.Load(), 2) // the events, and then that there are no more
	requireNoRowHas(h, "leaver", "event_to_erase", "ERASE")
	testhost.Equal(t, len(h.Inbox("cy")), 61)
}

func TestAUserWithNoAddressNeedsNoScanAndMayHaveManyChunks(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, func(c *belfry.Config) { c.Directory = nil })
	h.LogMany(2100, time.Time{})
	h.Drain()
	eraseUsers(h, "bob")
	cleaner, scans := countingScans(h)
	cleaner.Drain()
	testhost.Equal(t, scans.Load(), 0)
	requireNoRowHas(h, "bob", "event_to_erase")
}

func TestAnErasureThatHasToWaitDoesNotScanAgainOrHoldUpAnother(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Follow("task", "1", "slow", "quick")
	h.Log(testhost.Event("1", "t", "slow", "quick"))
	h.Drain()
	eraseUsers(h, "slow", "quick")
	tx := h.Begin()
	_, err := tx.Exec(t.Context(), "SELECT FROM belfry.subscription WHERE user_id = 'slow' FOR UPDATE")
	h.Check(err)
	h.Drain()
	requireNoRowHas(h, "quick")

	h.Check(tx.Commit(t.Context()))
	h.Advance(time.Minute)
	cleaner, scans := countingScans(h)
	cleaner.Drain()
	testhost.Equal(t, scans.Load(), 0)
	requireNoRowHas(h, "slow")
}

func TestAGuestsUnsentMessageStillGoesAndIsThenScrubbed(t *testing.T) {
	t.Parallel()
	for name, in := range map[string]contract.EraseUserInput{"a guest": {Aliases: []string{"KIM@example.com"}}, "a user's goodbye": {UserID: "kim"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			var h *testhost.Host
			h = testhost.New(t, testhost.WithEmail(catalog.Timing{Delay: 24 * time.Hour}), func(c *belfry.Config) {
				c.Channels["email"] = channel.AdapterFunc(func(ctx context.Context, m channel.Message) error {
					if m.Address == "kim@example.com" && !mended.Load() {
						return errors.New("kim@example.com is greylisted")
					}
					return h.Outbox.Send(ctx, m)
				})
			})
			h.Log(testhost.Raw(`{"data":{"title":"Goodbye, Kim"},"recipients":[{"userId":"cy"}],
				"guests":[{"channel":"email","address":"kim@example.com","name":"Kim"},{"channel":"email","address":"lee@example.com"}]}`))
			testhost.Call(h, h.System(), h.EraseNotificationUser, in)
			h.Drain()
			h.RequireInbox("cy", "Goodbye, erased-user")
			testhost.Equal(t, h.Sent(), []string{"lee@example.com"})

			mended.Store(true)
			for range 2 {
				h.Advance(time.Hour)
				h.Drain()
			}
			var sent []string
			for _, m := range h.Outbox.Messages() {
				sent = append(sent, m.Address+": "+m.Items[0].Title)
			}
			testhost.Equal(t, sent, []string{"kim@example.com: Goodbye, Kim", "lee@example.com: Goodbye, erased-user"})
			requireNoRowHas(h, "kim", "Kim", "ERASE")
			h.RequireInbox("cy", "Goodbye, erased-user")
		})
	}
}

func TestADryRunCannotBeUsedToGuessASecret(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), testhost.WithTypes(catalog.EventType{Key: "code", Title: "{{.Data.code}}", Sensitive: true}))
	event := testhost.Raw(`{"data":{"code":"AB12"},"recipients":[{"userId":"cy"}]}`)
	event.EventType = "code"
	h.Log(event)
	guess := contract.EraseUserInput{Aliases: []string{"AB12"}, DryRun: true}
	testhost.Equal(t, testhost.Call(h, h.System(), h.EraseNotificationUser, guess), contract.EraseUserResult{})
}

func eventOn(sourceType, sourceID, payload string) contract.Envelope {
	return contract.Envelope{EventType: "task.changed", SourceType: sourceType, SourceID: sourceID, Payload: []byte(payload)}
}

func TestAnErasureReachesTagsMovesHiddenSourcesAndExposedData(t *testing.T) {
	t.Parallel()
	var refuse atomic.Bool
	h := testhost.New(t, func(c *belfry.Config) {
		c.Catalog[0].Events[0].URL, c.Catalog[0].Events[0].Expose = "/", []string{"votes"}
		c.Access = func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			if refuse.Load() {
				return nil, nil
			}
			return userIDs, nil
		}
	})
	const told = `"recipients":[{"userId":"cy"},{"userId":"bob"},{"userId":"ann"}]`
	for _, event := range []contract.Envelope{
		eventOn("user", "bob", `{"data":{"title":"1"},"tag":"own","moved":true,"parents":[{"sourceType":"team","sourceId":"1"}],`+told+`}`),
		eventOn("user", "ann", `{"data":{"title":"2"},"tag":"own",`+told+`}`),
		eventOn("task", "1", `{"data":{"title":"3"},"tag":"invite/bob@example.com","moved":true,"parents":[{"sourceType":"user","sourceId":"bob"}],`+told+`}`),
		eventOn("invitation", "bob@example.com", `{"data":{"title":"4","votes":{"bob@example.com":[1],"cy":2}},"tag":"t",`+told+`}`),
	} {
		testhost.Call(h, h.System(), h.ReplaceNotificationEvent, event)
	}
	h.Drain()
	refuse.Store(true)
	h.RequireInbox("cy")
	h.RequireInbox("bob")

	eraseUsers(h, "bob", "ann")
	h.Drain()
	requireNoRowHas(h, "bob", "ann")
	refuse.Store(false)
	h.Advance(2 * time.Hour)
	h.RequireInbox("cy", "4", "3", "2", "1")
	testhost.Equal(t, string(h.Inbox("cy")[0].Data), `{"votes":{"cy":2}}`)
}

func TestAReminderGoesByItsSourcesNewParentsWhileAnErasureWaits(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Follow("project", "old", "ann")
	h.Follow("project", "new", "cy")
	reminder := eventOn("task", "1", `{"actor":{"id":"bob"},"data":{"title":"due"},"parents":[{"sourceType":"project","sourceId":"old"}]}`)
	reminder.NotBefore = h.Now().Add(time.Hour)
	h.Log(reminder)
	h.Log(eventOn("task", "1", `{"data":{"title":"moved"},"moved":true,"parents":[{"sourceType":"project","sourceId":"new"}]}`))
	h.Drain()
	eraseUsers(h, "bob")
	h.Advance(2 * time.Hour)
	h.Drain()
	h.RequireInbox("ann")
	h.RequireInbox("cy", "due", "moved")
	requireNoRowHas(h, "bob")
}

func TestAFollowBesideAnOpenErasureDoesNotKeepTheOldMute(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Mute("task", "1", "bob")
	tx := h.Begin()
	testhost.CallIn(h, h.System(), tx, h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
	h.Follow("task", "1", "bob")
	h.Check(tx.Commit(t.Context()))
	for range 2 { // before the clean-up, and after it
		got := testhost.Call(h, h.As("bob"), h.GetNotificationSubscription, contract.OwnSubscriptionInput{SourceType: "task", SourceID: "1"})
		testhost.Equal(t, got, contract.SubscriptionState{Subscribed: true})
		h.Drain()
	}
}

func TestTheEventsOfAnErasedSourceKeepTheParentsThatItMovedTo(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, func(c *belfry.Config) {
		c.Catalog[0].Events[0].URL, c.Catalog[0].Events[0].Audience = "/", catalog.ParentReaders
	})
	h.Follow("team", "old", "ann")
	h.Follow("team", "new", "cy")
	for _, user := range []string{"bob", "dan"} { // only bob moves, and both get the same new id
		reminder := eventOn("user", user, `{"data":{"title":"review of `+user[:1]+`"},"parents":[{"sourceType":"team","sourceId":"old"}]}`)
		reminder.NotBefore = h.Now().Add(time.Hour)
		h.Log(reminder)
	}
	h.Log(eventOn("user", "bob", `{"data":{"title":"moved"},"moved":true,"parents":[{"sourceType":"team","sourceId":"new"}]}`))
	h.Drain()
	eraseUsers(h, "bob", "dan")
	h.Drain()
	requireNoRowHas(h, "bob", "dan", "ERASE")
	h.Advance(2 * time.Hour)
	h.Drain()
	h.RequireInbox("ann", "review of d")
	h.RequireInbox("cy", "review of b", "moved")

	retract := func(team string) {
		testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "team", SourceID: team})
		h.Drain()
	}
	retract("old")
	h.RequireInbox("cy", "review of b", "moved")
	retract("new")
	h.RequireInbox("cy")
}

func TestAnErasureClearsTheErrorsThatQuoteAnAddressInEveryChunk(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	_, err := h.Pool.Exec(t.Context(), `
		INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, hinted, locked, status, group_key, category, reason, error_message)
		SELECT $1, n / 3, 'u' || n, 'email', '', true, false, 'SENT', '', '', '', CASE n % 1000 WHEN 0 THEN 'bob@example.com is full' ELSE 'busy' END
		FROM generate_series(1, 4500) n`, h.TenantID)
	h.Check(err)
	eraseUsers(h, "bob")
	h.Drain()
	requireNoRowHas(h, "bob")
	testhost.Equal(t, strings.Count(strings.Join(h.Rows(), ""), "busy"), 4496)
}
