package belfrytest

import (
	"slices"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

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

// Explain drains, and returns what became of an event for one user: why it is
// in their inbox or is not, and how far each message has come.
func (h *Harness) Explain(eventID, userID string) contract.RecipientTrace {
	h.t.Helper()
	if userID == "" {
		h.t.Fatal("Explain needs a user id")
	}
	h.Drain()
	trace, err := h.Module.GetNotificationEvent(h.As("", contract.ScopeOperate), h.pool, contract.GetEventInput{ID: eventID, UserID: userID})
	h.must(err)
	return trace.Recipients[0]
}

// Inbox drains, and returns a user's inbox, newest first.
func (h *Harness) Inbox(userID string) []contract.Notification {
	h.t.Helper()
	h.Drain()
	return allPages(h, func(page contract.Page) ([]contract.Notification, string, error) {
		list, err := h.Module.ListNotifications(h.As(userID), h.pool, contract.ListNotificationsInput{Page: page, Locale: h.locale})
		if list.Incomplete { // or a broken check would pass for a refusal
			h.t.Fatalf("the inbox of %s is incomplete, because Readers or Access failed", userID)
		}
		return list.Items, list.NextCursor, err
	})
}

// Following drains, and returns the records that a user follows. Those that they may
// read have the name and link that their part's Describe gives.
func (h *Harness) Following(userID string) []contract.Subscription {
	h.t.Helper()
	h.Drain()
	all := allPages(h, func(page contract.Page) ([]contract.Subscription, string, error) {
		list, err := h.Module.ListNotificationSubscriptions(h.As(userID), h.pool, contract.ListSubscriptionsInput{Page: page})
		if list.Incomplete {
			h.t.Fatalf("what %s follows is incomplete, because Readers, Access or Describe failed", userID)
		}
		return list.Items, list.NextCursor, err
	})
	return slices.DeleteFunc(all, func(s contract.Subscription) bool { return s.SubscribedAt.IsZero() })
}

// Sent drains, and returns the messages that a user has been sent, on any channel.
func (h *Harness) Sent(userID string) []channel.Message {
	h.t.Helper()
	return h.messages(func(m channel.Message) bool { return m.UserID == userID })
}

// SentToGuest drains, and returns the messages that an address with no account has been sent, on any channel.
func (h *Harness) SentToGuest(address string) []channel.Message {
	h.t.Helper()
	return h.messages(func(m channel.Message) bool { return toGuest(m) && m.Address == address })
}

// toGuest tells a guest's message from a destination's, whose items have no category.
func toGuest(m channel.Message) bool { return m.UserID == "" && m.Items[0].Category != "" }

// Posted drains, and returns the messages that a shared destination has been sent.
func (h *Harness) Posted(d contract.Destination) []channel.Message {
	h.t.Helper()
	return h.messages(func(m channel.Message) bool {
		return m.UserID == "" && !toGuest(m) && m.Channel == d.Channel && m.Address == d.Address
	})
}

func (h *Harness) messages(match func(channel.Message) bool) []channel.Message {
	h.t.Helper()
	h.Drain()
	return slices.DeleteFunc(h.Outbox.Messages(), func(m channel.Message) bool { return m.TenantID != h.tenant || !match(m) })
}
