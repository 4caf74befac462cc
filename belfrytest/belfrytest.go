// Package belfrytest helps an application test what it notifies. A [Harness]
// runs the real module on the test's own database, with no goroutines and no
// sleeps: work happens when the test drains it or moves the clock.
//
//	h := belfrytest.New(t, pool, config)
//	assignTask(ctx, pool, emitter.New(h.Module, emitter.Config{}))
//	h.RequireEmitted("task.assigned", "task", "42")
//	h.RequireInbox("bob", "Ada assigned Fix login")
package belfrytest

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Harness is a module under test. Its methods end the test on any error.
type Harness struct {
	// Module is what the application's emitter and routes should use.
	Module *belfry.Module
	// Outbox holds what would have been sent.
	Outbox *Recorder

	t      testing.TB
	pool   *pgxpool.Pool
	tenant string
}

// New builds and migrates a module whose channels all record instead of sending.
// Name each channel in config.Channels; its adapter may be nil.
//
// The database must be this test's alone, since the clock and the queues belong
// to the whole of it.
func New(t testing.TB, pool *pgxpool.Pool, config belfry.Config) *Harness {
	t.Helper()
	h := &Harness{Outbox: new(Recorder), t: t, pool: pool}
	config.Channels = maps.Clone(config.Channels)
	for name := range config.Channels {
		config.Channels[name] = h.Outbox
	}
	var err error
	h.Module, err = belfry.New(pool, config)
	h.must(err)
	h.must(h.Module.Migrate(t.Context()))
	return h
}

// Tenant returns the same harness as seen by one tenant.
func (h *Harness) Tenant(id string) *Harness {
	other := *h
	other.tenant = id
	return &other
}

// As returns a context in which a user of the harness's tenant is signed in,
// with [contract.UserScopes] and any further scopes.
func (h *Harness) As(userID string, scopes ...string) context.Context {
	return host.WithPrincipal(h.t.Context(), host.Principal{ActorID: userID, TenantID: h.tenant, Scopes: append(contract.UserScopes(), scopes...)})
}

// Drain dispatches and delivers all that is due.
func (h *Harness) Drain() {
	h.t.Helper()
	h.must(h.Module.Drain(h.t.Context()))
}

// Emitted returns the events that have been committed, oldest first, with
// their payloads. It drains nothing.
func (h *Harness) Emitted() []contract.Event {
	h.t.Helper()
	ctx := h.As("", contract.ScopeOperate)
	events := allPages(h, func(page contract.Page) ([]contract.Event, string, error) {
		list, err := h.Module.ListNotificationEvents(ctx, h.pool, contract.ListEventsInput{Page: page})
		return list.Items, list.NextCursor, err
	})
	for i, event := range events {
		trace, err := h.Module.GetNotificationEvent(ctx, h.pool, contract.GetEventInput{ID: event.ID})
		h.must(err)
		events[i] = trace.Event
	}
	slices.Reverse(events)
	return events
}

// RequireEmitted returns the latest event of this type and source, and ends the
// test if there is none.
func (h *Harness) RequireEmitted(eventType, sourceType, sourceID string) contract.Event {
	h.t.Helper()
	var others []string
	for _, e := range slices.Backward(h.Emitted()) {
		if e.EventType == eventType && e.SourceType == sourceType && e.SourceID == sourceID {
			return e
		}
		others = append(others, e.EventType+" on "+e.SourceType+" "+e.SourceID)
	}
	h.t.Fatalf("no %s was emitted on %s %s; there are %q", eventType, sourceType, sourceID, others)
	return contract.Event{}
}

// Inbox drains, and returns a user's inbox, newest first.
func (h *Harness) Inbox(userID string) []contract.Notification {
	h.t.Helper()
	h.Drain()
	return allPages(h, func(page contract.Page) ([]contract.Notification, string, error) {
		list, err := h.Module.ListNotifications(h.As(userID), h.pool, contract.ListNotificationsInput{Page: page})
		return list.Items, list.NextCursor, err
	})
}

// RequireInbox ends the test unless a user's [Harness.Inbox] has exactly these
// titles. It names the events that failed, since those are the usual cause.
func (h *Harness) RequireInbox(userID string, titles ...string) {
	h.t.Helper()
	var got []string
	for _, item := range h.Inbox(userID) {
		got = append(got, item.Title)
	}
	if slices.Equal(got, titles) {
		return
	}
	for _, e := range h.Emitted() {
		if e.ErrorMessage != "" {
			h.t.Logf("%s on %s %s is %s: %s: %s", e.EventType, e.SourceType, e.SourceID, e.Status, e.ErrorCode, e.ErrorMessage)
		}
	}
	h.t.Fatalf("the inbox of %s has %q, want %q", userID, got, titles)
}

// Sent drains, and returns the messages that a user has been sent, on any channel.
func (h *Harness) Sent(userID string) []channel.Message {
	h.t.Helper()
	return h.messages(func(m channel.Message) bool { return m.UserID == userID })
}

// Posted drains, and returns the messages that a shared destination has been sent.
func (h *Harness) Posted(d contract.Destination) []channel.Message {
	h.t.Helper()
	return h.messages(func(m channel.Message) bool {
		return m.UserID == "" && m.Channel == d.Channel && m.Address == d.Address
	})
}

func (h *Harness) messages(match func(channel.Message) bool) []channel.Message {
	h.t.Helper()
	h.Drain()
	return slices.DeleteFunc(h.Outbox.Messages(), func(m channel.Message) bool { return m.TenantID != h.tenant || !match(m) })
}

func allPages[T any](h *Harness, list func(contract.Page) ([]T, string, error)) (all []T) {
	h.t.Helper()
	for page := (contract.Page{Limit: contract.MaxPageSize}); ; {
		items, next, err := list(page)
		h.must(err)
		if all, page.Cursor = append(all, items...), next; next == "" {
			return all
		}
	}
}

func (h *Harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}
