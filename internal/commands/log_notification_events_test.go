package commands_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestLogNotificationEvents(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant)
	batch := func(titles ...string) (in contract.LogEventsInput) {
		for _, title := range titles {
			in.Events = append(in.Events, testhost.Event(title, title, "bob"))
		}
		return in
	}

	t.Run("returns the results, and fills inboxes, in the order sent", func(t *testing.T) {
		h := shared.For(t)
		results := testhost.Call(h, h.System(), h.LogNotificationEvents, batch("c", "a", "b")).Results
		for i, title := range []string{"c", "a", "b"} {
			testhost.Equal(t, results[i].Event.SourceID, title)
			testhost.Equal(t, results[i], contract.LogResult{Event: h.Trace(results[i].Event.ID, "").Event})
		}
		h.Drain()
		h.RequireInbox("bob", "b", "a", "c")
	})

	t.Run("finds duplicates of stored events and within the batch", func(t *testing.T) {
		h := shared.For(t)
		old := h.Log(testhost.Event("old", "old", "bob"))
		var ids []string
		var duplicates []bool
		for _, r := range testhost.Call(h, h.System(), h.LogNotificationEvents, batch("new", "old", "new")).Results {
			ids, duplicates = append(ids, r.Event.ID), append(duplicates, r.Duplicate)
		}
		testhost.Equal(t, duplicates, []bool{false, true, true})
		testhost.Equal(t, ids[1:], []string{old, ids[0]})
		testhost.Equal(t, len(h.Events()), 2)
	})

	t.Run("keeps each event's own destinations and notBefore", func(t *testing.T) {
		h := shared.For(t)
		in := batch("now", "later")
		in.Events[1].NotBefore = time.Date(2999, time.May, 1, 9, 0, 0, 0, time.FixedZone("", 3600))
		in.Events[1].Destinations = []contract.Destination{{Channel: "chat", Address: `"team", {all}`}}
		testhost.Call(h, h.System(), h.LogNotificationEvents, in)
		for i, stored := range h.Events() {
			testhost.Equal(t, stored.NotBefore, in.Events[1-i].NotBefore)
			testhost.Equal(t, stored.Destinations, in.Events[1-i].Destinations)
		}
		h.Drain()
		h.RequireInbox("bob", "now")
	})

	t.Run("stores none when one event is bad, and names the first that is", func(t *testing.T) {
		h := shared.For(t)
		in := batch(testhost.Numbered("t", 200)...)
		in.Events[70].SourceID, in.Events[190].EventType = "", ""
		testhost.Refuses(h, h.System(), h.LogNotificationEvents, in, contract.CodeMissingEntityReference, "events[70].sourceId")
	})

	t.Run("accepts an empty batch of events", func(t *testing.T) {
		h := shared.For(t)
		testhost.Equal(t, testhost.Call(h, h.System(), h.LogNotificationEvents, batch()).Results, nil)
	})

	t.Run("does not deadlock with a batch of events in the opposite order", func(t *testing.T) {
		h := shared.For(t)
		// Holding the middle key stops both batches midway, where each would hold what the other needs.
		tx := h.Begin()
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvents, batch("b"))
		forward := testhost.Go(h, h.System(), h.LogNotificationEvents, batch("a", "b", "c"))
		backward := testhost.Go(h, h.System(), h.LogNotificationEvents, batch("c", "b", "a"))
		h.AwaitBlocked(2)
		h.Check(tx.Commit(t.Context()))
		testhost.Equal(t, forward().Results[0].Event.ID, backward().Results[2].Event.ID)
		testhost.Equal(t, len(h.Events()), 3)
	})
}
