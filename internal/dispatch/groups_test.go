package dispatch_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

type membersFunc = func(ctx context.Context, id, cursor string) ([]string, string, error)

func withRoles(members membersFunc) func(*belfry.Config) {
	return func(c *belfry.Config) {
		c.Parts = append(c.Parts, catalog.Part{Sources: map[string]catalog.SourceType{"role": {Members: members}}})
	}
}

// paged gives a group in pages of n.
func paged(groups map[string][]string, n int) membersFunc {
	return func(_ context.Context, id, cursor string) ([]string, string, error) {
		from, _ := strconv.Atoi(cursor)
		if rest := groups[id][from:]; len(rest) <= n {
			return rest, "", nil
		}
		return groups[id][from : from+n], strconv.Itoa(from + n), nil
	}
}

func toRoles(title string, p contract.NotificationEventPayload, roles ...string) contract.Envelope {
	for _, role := range roles {
		p.Groups = append(p.Groups, contract.RecipientGroup{SourceType: "role", SourceID: role, Reason: role})
	}
	p.Data = map[string]any{"title": title}
	return testhost.Envelope("task.changed", "42", p)
}

func TestAGroupsMembersCountAsHintedAndAreChecked(t *testing.T) {
	t.Parallel()
	var tasks testhost.Records
	h := testhost.New(t, tasks.AsPart("task"), testhost.WithEmail(catalog.Timing{}), withRoles(paged(map[string][]string{
		"admin": {"muter", "actor", "hinted", "outsider", "both", "muter"}, "owner": {"both", "follower"},
	}, 2)))
	h.Follow("task", "42", "follower", "only-follows")
	h.Follow("role", "admin", "follows-the-role")
	h.Mute("task", "42", "muter")
	h.Mute("role", "admin", "both")
	tasks.Deny("outsider", "42")
	id := h.Log(toRoles("t", contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "actor"}, Recipients: []contract.Recipient{{UserID: "hinted"}},
	}, "admin", "owner"))
	h.Drain()
	got := make(map[string]string)
	for _, r := range h.Trace(id, "").Recipients {
		got[r.UserID] = cmp.Or(string(r.Code), r.Reason)
	}
	testhost.Equal(t, got, map[string]string{
		"actor": "IS_ACTOR", "outsider": "NO_ACCESS", "hinted": "direct", "muter": "admin", "both": "admin", "follower": "owner", "only-follows": "following",
	})
	testhost.Equal(t, len(h.Sent()), 5)
}

func TestALargeGroupInAnyOrderReachesEachMemberOnceThroughAFailure(t *testing.T) {
	t.Parallel()
	users := testhost.Numbered("u", 25_000)
	pages := paged(map[string][]string{"all": append(slices.Clone(users), users[:100]...)}, 1000)
	var failed atomic.Bool
	h := testhost.New(t, withRoles(func(ctx context.Context, id, cursor string) ([]string, string, error) {
		if cursor == "22000" && !failed.Swap(true) {
			panic("once")
		}
		return pages(ctx, id, cursor)
	}))
	id := h.Log(toRoles("t", contract.NotificationEventPayload{}, "all"))
	h.Drain()
	h.RequireStatus(id, contract.EventPending, contract.CodeMembersFailed)
	testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "42", UserID: "u24999"})
	h.Drain()
	h.Advance(time.Minute)
	h.Process(4, withRoles(pages)).Drain()
	h.RequireStatus(id, contract.EventDispatched, "")
	var told int
	h.Check(h.Pool.QueryRow(t.Context(), "SELECT count(*) FROM belfry.notification WHERE code = ''").Scan(&told))
	testhost.Equal(t, told, len(users)-1)
}

func TestAGroupThatCannotBeReadGetsACodeAndHoldsUpNothing(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withRoles(func(_ context.Context, id, cursor string) ([]string, string, error) {
		switch id {
		case "stuck":
			return nil, "again", nil
		case "endless":
			return []string{"bob"}, map[string]string{"": "a", "a": "b", "b": "a"}[cursor], nil
		case "blank":
			return []string{""}, "", nil
		}
		return nil, "", errors.New("is down")
	}))
	hinted := contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "cy"}}}
	ids := make(map[string]string)
	for _, role := range []string{"stuck", "endless", "blank", "down"} {
		ids[role] = h.Log(toRoles(role, hinted, role))
	}
	h.Drain()
	h.RequireInbox("cy", "down", "blank", "endless", "stuck")
	h.RequireInbox("bob", "endless")
	h.RequireStatus(ids["endless"], contract.EventFailed, contract.CodeMembersFailed)
	for _, role := range []string{"stuck", "blank", "down"} {
		h.RequireStatus(ids[role], contract.EventPending, contract.CodeMembersFailed)
	}
	testhost.Refuses(h, h.System(), h.LogNotificationEvent, testhost.Raw(`{"groups":["admin"]}`), contract.CodeInvalidPayload, "payload.groups[0]")
	testhost.Refuses(h, h.System(), h.LogNotificationEvent, testhost.Raw(`{"moved":true}`), contract.CodeInvalidPayload, "payload.parents")
}

func TestGroupsMeanNothingInAnEventThatRelease1Stored(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	id := h.Log(testhost.Event("42", "t"))
	_, err := h.Pool.Exec(t.Context(), `UPDATE belfry.event SET version = 1,
		payload = '{"data":{"title":"t"},"groups":"ours","guests":7,"recipients":[{"userId":"bob"}]}'`)
	h.Check(err)
	h.Drain()
	h.RequireStatus(id, contract.EventDispatched, "")
	h.RequireInbox("bob", "t")
}

func TestAUserIsToldOnceWhereAnyOfTheirReasonsAllows(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), withRoles(paged(map[string][]string{"mentioned": {"in-group"}, "assigned": {"in-group"}}, 9)),
		func(c *belfry.Config) {
			c.Catalog[0].Events[0].CategoryByReason = map[string]string{"mentioned": "mentions"}
			c.Catalog = append(c.Catalog, catalog.Category{Key: "mentions", Channels: c.Catalog[0].Channels})
		})
	turnOff := func(user, category string) {
		testhost.Call(h, h.As(user), h.SetNotificationPreferences, contract.SetPreferencesInput{
			Choices: []contract.Choice{{Category: category, Channel: catalog.Inbox}, {Category: category, Channel: "email"}},
		})
	}
	h.Follow("task", "42", "follower", "all-on")
	turnOff("follower", "mentions")
	turnOff("twice", "tasks")
	turnOff("in-group", "tasks")
	hints := contract.NotificationEventPayload{Recipients: []contract.Recipient{
		{UserID: "follower", Reason: "mentioned"}, {UserID: "all-on", Reason: "mentioned"}, {UserID: "twice", Reason: "assigned"}, {UserID: "twice", Reason: "mentioned"},
	}}
	h.Log(toRoles("merged", hints))
	h.Log(toRoles("in steps", hints, "assigned", "mentioned"))
	h.Drain()
	for user, reason := range map[string]string{"follower": "following", "twice": "mentioned", "all-on": "mentioned"} {
		items := h.Inbox(user)
		testhost.Equal(t, []any{len(items), items[0].Reason, items[1].Reason}, []any{2, reason, reason})
	}
	h.RequireInbox("in-group", "in steps")
	testhost.Equal(t, len(h.Sent()), 7)
}

func TestReadersAnswersABatchAtOnceAndOneBadSourceFailsAlone(t *testing.T) {
	t.Parallel()
	var tasks testhost.Records
	h := testhost.New(t, tasks.AsPart("task"))
	for _, id := range testhost.Numbered("t", 20) {
		h.Log(testhost.Event(id, id, "bob"))
	}
	h.Drain()
	testhost.Equal(t, tasks.Calls.Load(), 1)

	tasks.Break("bad")
	bad, good := h.Log(testhost.Event("bad", "t", "cy")), h.Log(testhost.Event("good", "t", "cy"))
	unknown := testhost.Event("1", "t", "cy")
	unknown.SourceType = "invoice"
	id := h.Log(unknown)
	h.Drain()
	h.Advance(time.Minute)
	h.Drain()
	h.RequireStatus(bad, contract.EventPending, contract.CodeAccessFailed)
	h.RequireStatus(good, contract.EventDispatched, "")
	if event := h.RequireStatus(id, contract.EventFailed, contract.CodeReadersNotFound); !strings.Contains(event.ErrorMessage, `"invoice"`) {
		t.Errorf("the error %q does not name the type", event.ErrorMessage)
	}
}

func TestGroupsThatInterleaveReachEachMemberOnce(t *testing.T) {
	t.Parallel()
	users := slices.Sorted(slices.Values(testhost.Numbered("u", 400)))
	groups := map[string][]string{"few": {users[0], users[7], users[398]}, "all": users}
	for i := 0; i < len(users); i += 2 {
		groups["half"] = append(groups["half"], users[i])
	}
	h := testhost.New(t, withRoles(paged(groups, 1000)))
	// "half" finds few rows among its users, one of them not its own. "all" finds many.
	id := h.Log(toRoles("t", contract.NotificationEventPayload{}, "few", "half", "all"))
	h.Drain()
	h.RequireStatus(id, contract.EventDispatched, "")
	var byReason map[string]int
	h.Check(h.Pool.QueryRow(t.Context(), `
		SELECT json_object_agg(reason, n) FROM (SELECT reason, count(*) AS n FROM belfry.notification GROUP BY reason) r`).Scan(&byReason))
	testhost.Equal(t, byReason, map[string]int{"few": 3, "half": 198, "all": 199})
}
