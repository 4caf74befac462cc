package commands_test

import (
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestListNotificationEvents(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant).For(t)
	unroutable := testhost.Event("unroutable", "news", "cy")
	unroutable.Destinations = []contract.Destination{{Channel: "fax", Address: "1"}}
	shared.Mute("task", "plain", "muter")
	shared.Log(testhost.Event("plain", "news", "bob"))
	shared.Log(unroutable)
	shared.Drain()
	shared.PassDeadline()
	shared.Log(testhost.Envelope("task.unknown", "failed", contract.NotificationEventPayload{}))
	shared.Log(testhost.Event("cancelled", "news", "bob"))
	testhost.Call(shared, shared.System(), shared.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "cancelled"})
	shared.Drain()
	shared.Log(testhost.Event("pending", "news", "bob"))

	type filter = contract.ListEventsInput
	// sources follows a list to its end, one event a page.
	sources := func(h *testhost.Host, in filter) (ids []string) {
		h.T.Helper()
		for in.Limit = 1; ; {
			page := testhost.Call(h, h.System(), h.ListNotificationEvents, in)
			for _, event := range page.Items {
				testhost.Equal(h.T, event.Payload, nil)
				ids = append(ids, event.SourceID)
			}
			if in.Cursor = page.NextCursor; in.Cursor == "" {
				return ids
			}
		}
	}
	type search struct {
		in   filter
		want []string
	}
	for name, searches := range map[string][]search{
		"pages through events, newest first and without payloads": {{filter{}, []string{"pending", "cancelled", "failed", "unroutable", "plain"}}},
		"filters events by status": {
			{filter{Status: contract.EventPending}, []string{"pending"}},
			{filter{Status: contract.EventDispatched}, []string{"unroutable", "plain"}},
			{filter{Status: contract.EventFailed}, []string{"failed"}},
			{filter{Status: contract.EventCancelled}, []string{"cancelled"}},
		},
		"filters events by type and by source": {
			{filter{EventType: "task.unknown"}, []string{"failed"}},
			{filter{SourceType: "task", SourceID: "plain"}, []string{"plain"}},
			{filter{SourceType: "project"}, nil},
		},
		"finds the events that a user was considered for, told or not": {
			{filter{UserID: "bob"}, []string{"plain"}},
			{filter{UserID: "muter"}, []string{"plain"}},
		},
		"finds the events with a failed delivery": {{filter{FailedDeliveries: true}, []string{"unroutable"}}},
		"holds events to every filter at once": {
			{filter{FailedDeliveries: true, UserID: "cy", Status: contract.EventDispatched, SourceType: "task", SourceID: "unroutable"}, []string{"unroutable"}},
			{filter{FailedDeliveries: true, UserID: "bob"}, nil},
			{filter{Status: contract.EventFailed, EventType: "task.changed"}, nil},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, s := range searches {
				testhost.Equal(t, sources(shared.In(t), s.in), s.want)
			}
		})
	}

	t.Run("finds a match behind thousands that pass only one filter", func(t *testing.T) {
		h := shared.For(t)
		h.Log(testhost.Envelope("task.rare", "oldest", contract.NotificationEventPayload{}))
		var crowd contract.LogEventsInput
		for _, id := range testhost.Numbered("t", 5001) {
			crowd.Events = append(crowd.Events, testhost.Envelope("task.changed", id, contract.NotificationEventPayload{}))
		}
		testhost.Call(h, h.System(), h.LogNotificationEvents, crowd)
		testhost.Equal(t, sources(h, filter{Status: contract.EventPending, EventType: "task.rare"}), []string{"oldest"})
	})

	t.Run("refuses an unknown status", func(t *testing.T) {
		h := shared.In(t)
		testhost.Refuses(h, h.System(), h.ListNotificationEvents, filter{Status: "pending"}, contract.CodeInvalidField, "status")
	})
}
