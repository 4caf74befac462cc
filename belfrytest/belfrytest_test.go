package belfrytest_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

var team = contract.Destination{Channel: "chat", Address: "#team"}

func newConfig() belfry.Config {
	channels := []string{catalog.Inbox, "email"}
	return belfry.Config{
		Catalog: catalog.Catalog{
			{Key: "urgent", Channels: channels, Events: []catalog.EventType{{Key: "urgent", Title: "{{.Data.title}}"}}},
			{
				Key: "calm", Channels: channels, Events: []catalog.EventType{{Key: "calm", Title: "{{.Data.title}}"}},
				Timing: map[string]catalog.Timing{"email": {Window: time.Hour, UnlessRead: true}},
			},
		},
		Access: belfry.EveryoneMayRead,
		Directory: func(context.Context, []string) (map[string]channel.Contact, error) {
			return map[string]channel.Contact{"bob": {Addresses: map[string]string{"email": "bob@example.com"}}}, nil
		},
		Channels: map[string]channel.Adapter{"email": nil, "chat": nil},
	}
}

func newPool(t *testing.T) *pgxpool.Pool {
	t.Helper()
	return testdb.Pool(t, testdb.New(t).URL)
}

// emit commits an event about task 1, for Bob.
func emit(t *testing.T, h *belfrytest.Harness, pool *pgxpool.Pool, eventType, title string, to ...contract.Destination) {
	t.Helper()
	err := pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		_, err := emitter.New(h.Module, emitter.Config{}).EmitNotificationEvent(h.As("ada"), tx, emitter.Event{
			Type: eventType, SourceType: "task", SourceID: "1", Destinations: to,
			Payload: contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}, Data: map[string]any{"title": title}},
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadsWhatHappened(t *testing.T) {
	t.Parallel()
	pool, config := newPool(t), newConfig()
	h := belfrytest.New(t, pool, config)
	if config.Channels["email"] != nil {
		t.Error("New changed the caller's Channels")
	}
	h.Follow("cleo", "task", "1")
	emit(t, h, pool, "urgent", "one", team)
	emit(t, h, pool, "urgent", "two")

	latest := h.RequireEmitted("urgent", "task", "1")
	if all := h.Emitted(); len(all) != 2 || all[1].ID != latest.ID || !strings.Contains(string(latest.Payload), "two") {
		t.Errorf("emitted %+v, of which the latest is %+v", all, latest)
	}
	if latest.Status != contract.EventPending {
		t.Errorf("the event is %s, though nothing should have drained", latest.Status)
	}
	if got := h.Explain(latest.ID, "cleo"); !got.InInbox || got.Reason != contract.ReasonFollowing {
		t.Errorf("cleo: %+v", got)
	}
	if got := h.Explain(latest.ID, "dan"); got.Code != contract.CodeNotInAudience {
		t.Errorf("dan: %+v", got)
	}
	h.RequireInbox("bob", "two", "one")
	h.RequireSent("bob", []string{"one"}, []string{"two"})
	h.RequireSent("cleo")
	h.RequirePosted(team, "one")
	h.RequirePosted(contract.Destination{Channel: "chat", Address: "#other"})
}

func TestClock(t *testing.T) {
	t.Parallel()
	pool := newPool(t)
	t.Run("moves", func(t *testing.T) {
		h := belfrytest.New(t, pool, newConfig())
		start := time.Date(2100, 1, 1, 9, 0, 0, 0, time.UTC)
		h.SetTime(start)
		emit(t, h, pool, "calm", "read")
		h.MarkRead("bob")
		emit(t, h, pool, "calm", "one")
		emit(t, h, pool, "calm", "two")
		h.Advance(50 * time.Minute)
		h.RequireSent("bob")
		h.Advance(15 * time.Minute)
		h.RequireSent("bob", []string{"one", "two"})
		if passed := h.Now().Sub(start); passed < 65*time.Minute || passed > 70*time.Minute {
			t.Errorf("%s passed, want 65 minutes", passed)
		}
	})
	t.Run("is put back", func(t *testing.T) {
		if off := time.Until(belfrytest.New(t, pool, newConfig()).Now()); off.Abs() > time.Hour {
			t.Errorf("the clock is off by %s", off)
		}
	})
}

func TestTenantsAreApart(t *testing.T) {
	t.Parallel()
	pool, config := newPool(t), newConfig()
	config.MultiTenant = true
	h := belfrytest.New(t, pool, config)
	acme, globex := h.Tenant("acme"), h.Tenant("globex")
	emit(t, acme, pool, "urgent", "one", team)

	acme.RequireInbox("bob", "one")
	acme.RequireSent("bob", []string{"one"})
	acme.RequirePosted(team, "one")
	globex.RequireInbox("bob")
	globex.RequireSent("bob")
	globex.RequirePosted(team)
	if events := globex.Emitted(); len(events) != 0 {
		t.Errorf("globex sees %+v", events)
	}
}

func TestReadsPastOnePage(t *testing.T) {
	t.Parallel()
	pool, config := newPool(t), newConfig()
	config.Catalog[0].Channels = []string{catalog.Inbox}
	h := belfrytest.New(t, pool, config)
	events := make([]contract.Envelope, contract.MaxPageSize+1)
	for i := range events {
		events[i] = contract.Envelope{
			EventType: "urgent", SourceType: "task", SourceID: "1",
			Payload: fmt.Appendf(nil, `{"recipients":[{"userId":"bob"}],"data":{"title":%d}}`, i),
		}
	}
	if _, err := h.Module.LogNotificationEvents(h.As("", contract.ScopeIngest), pool, contract.LogEventsInput{Events: events}); err != nil {
		t.Fatal(err)
	}
	if got := len(h.Inbox("bob")); got != len(events) {
		t.Errorf("the inbox has %d items, want %d", got, len(events))
	}
}

// spy is a test that keeps what it is told, and whose failure fails nothing.
type spy struct {
	testing.TB
	log    strings.Builder
	failed bool
}

func (s *spy) Logf(format string, args ...any) { fmt.Fprintf(&s.log, format+"\n", args...) }
func (s *spy) Fatal(args ...any)               { s.Fatalf("%s", fmt.Sprint(args...)) }

func (s *spy) Fatalf(format string, args ...any) {
	s.Logf(format, args...)
	s.failed = true
	runtime.Goexit()
}

func TestFailuresSayWhatIsWrong(t *testing.T) {
	t.Parallel()
	pool := newPool(t)
	h := belfrytest.New(t, pool, newConfig())
	emit(t, h, pool, "urgent", "one", team)
	emit(t, h, pool, "urgnet", "two")
	h.Drain()

	for want, check := range map[string]func(*belfrytest.Harness){
		`no calm was emitted on task 1; there are ["urgnet on task 1" "urgent on task 1"]`: func(h *belfrytest.Harness) {
			h.RequireEmitted("calm", "task", "1")
		},
		`the inbox of bob has ["one"], want []`:          func(h *belfrytest.Harness) { h.RequireInbox("bob") },
		`urgnet on task 1 is FAILED: CATEGORY_NOT_FOUND`: func(h *belfrytest.Harness) { h.RequireInbox("bob", "two", "one") },
		`bob was sent [], want [["three"]]`:              func(h *belfrytest.Harness) { h.RequireSent("bob", []string{"three"}) },
		`#team on chat was posted [], want ["three"]`:    func(h *belfrytest.Harness) { h.RequirePosted(team, "three") },
		`Explain needs a user id`:                        func(h *belfrytest.Harness) { h.Explain("1", "") },
		`INVALID_TENANT`:                                 func(h *belfrytest.Harness) { h.Tenant("acme").Inbox("bob") },
	} {
		requireFailure(t, pool, newConfig(), check, want)
	}
}

func TestFailuresSayWhyAUserWasNotTold(t *testing.T) {
	t.Parallel()
	pool, config := newPool(t), newConfig()
	config.Access = func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
		return slices.DeleteFunc(slices.Clone(userIDs), func(id string) bool { return id == "dan" }), nil
	}
	h := belfrytest.New(t, pool, config)
	h.Follow("cleo", "task", "1")
	h.Follow("dan", "task", "1")
	emit(t, h, pool, "urgent", "one")
	emit(t, h, pool, "calm", "two")

	for want, check := range map[string]func(*belfrytest.Harness){
		"urgent on task 1, for dan: NO_ACCESS: ":                        func(h *belfrytest.Harness) { h.RequireInbox("dan", "one") },
		"calm on task 1, for dan: NO_ACCESS: ":                          func(h *belfrytest.Harness) { h.RequireSent("dan", []string{"two"}) },
		"urgent on task 1, for eve: NOT_IN_AUDIENCE: ":                  func(h *belfrytest.Harness) { h.RequireInbox("eve", "one") },
		"urgent on task 1, for cleo: email is SUPPRESSED: NO_ADDRESS: ": func(h *belfrytest.Harness) { h.RequireSent("cleo", []string{"one"}) },
		"calm on task 1, for bob: email is PENDING: It waits":           func(h *belfrytest.Harness) { h.RequireSent("bob", []string{"two"}) },
	} {
		requireFailure(t, pool, config, check, want)
	}
}

func requireFailure(t *testing.T, pool *pgxpool.Pool, config belfry.Config, check func(*belfrytest.Harness), want string) {
	t.Helper()
	s := &spy{TB: t}
	var done sync.WaitGroup
	done.Go(func() { check(belfrytest.New(s, pool, config)) })
	done.Wait()
	if !s.failed || !strings.Contains(s.log.String(), want) {
		t.Errorf("failed is %t, with the log:\n%swant: %s", s.failed, &s.log, want)
	}
}

func TestLinksUseTheBaseURLOrATestValue(t *testing.T) {
	t.Parallel()
	for baseURL, want := range map[string]string{"": "https://app.example.com/notifications/", "https://own.example.com/n": "https://own.example.com/n/"} {
		pool, config := newPool(t), newConfig()
		config.BaseURL = baseURL
		h := belfrytest.New(t, pool, config)
		emit(t, h, pool, "urgent", "one")
		if got := h.Sent("bob")[0].UnsubscribeURL; !strings.HasPrefix(got, want) {
			t.Errorf("with the BaseURL %q the link is %s", baseURL, got)
		}
	}
}

type texts struct{ channel.Adapter }

func (texts) Immediate() bool { return true }

func TestChannelsForPhonesKeepTheirRules(t *testing.T) {
	t.Parallel()
	pool, config := newPool(t), newConfig()
	config.Channels["email"], config.Channels["push"] = texts{}, belfrytest.Devices(nil)
	config.Catalog[0].Channels = []string{"email", "push"}
	h := belfrytest.New(t, pool, config)
	h.RegisterDevice("bob", "push", "phone")
	h.RegisterDevice("bob", "push", "tablet")
	emit(t, h, pool, "urgent", "News")
	var got []string
	for _, m := range h.Sent("bob") {
		got = append(got, fmt.Sprint(m.Address, " ", m.TimeToLive.Round(time.Hour).Hours()))
	}
	if want := []string{"bob@example.com 24", "phone 24", "tablet 24"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATenantsDefaultsAndBrandReachTheOutbox(t *testing.T) {
	t.Parallel()
	pool, config := newPool(t), newConfig()
	config.MultiTenant = true
	config.Tenant = func(_ context.Context, id string) (belfry.Tenant, error) {
		return belfry.Tenant{Name: strings.ToUpper(id)}, nil
	}
	h := belfrytest.New(t, pool, config)
	h.Tenant("zeta").SetDefaults(contract.SetDefaultsInput{Choices: []contract.DefaultChoice{{Category: "urgent", Channel: "email"}}})
	emit(t, h.Tenant("acme"), pool, "urgent", "a")
	emit(t, h.Tenant("zeta"), pool, "urgent", "b")
	h.Drain()
	if sent := h.Outbox.Messages(); len(sent) != 1 || sent[0].Tenant.Name != "ACME" {
		t.Errorf("sent %v, want one message of ACME", sent)
	}
}
