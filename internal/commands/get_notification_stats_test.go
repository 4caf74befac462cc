package commands_test

import (
	"math"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestGetNotificationStats(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Delay: time.Hour}))
	stats := func(h *testhost.Host, minutes int) contract.Stats {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.GetNotificationStats, contract.StatsInput{Minutes: minutes})
	}
	routed := testhost.Event("routed", "news", "bob")
	routed.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}, {Channel: "fax", Address: "1"}}

	t.Run("counts the events that are due, waiting and failed", func(t *testing.T) {
		h := shared.For(t)
		reminder := testhost.Event("42", "later")
		reminder.NotBefore = h.Now().Add(time.Hour)
		h.Log(reminder)
		h.Log(testhost.Raw(`{}`))
		h.Notify("bob", "done")
		h.Log(testhost.Event("42", "due"))
		h.Advance(10 * time.Minute)
		got := stats(h, 0).Events
		testhost.Equal(t, got, contract.Backlog{Due: 1, Waiting: 1, Failed: 1, OldestSeconds: got.OldestSeconds})
		testhost.Equal(t, math.Round(got.OldestSeconds/60), 10)
	})

	t.Run("counts each channel's backlog, even without an adapter", func(t *testing.T) {
		h := shared.For(t)
		h.Log(routed)
		h.Drain()
		got := stats(h, 0).Channels
		testhost.Equal(t, got, []contract.ChannelBacklog{
			{Channel: "chat"},
			{Channel: "email", Backlog: contract.Backlog{Waiting: 1}},
			{Channel: "fax", Backlog: contract.Backlog{Due: 1, OldestSeconds: got[2].OldestSeconds}},
		})
		h.PassDeadline()
		testhost.Equal(t, stats(h, 0).Channels, []contract.ChannelBacklog{
			{Channel: "chat"}, {Channel: "email"}, {Channel: "fax", Backlog: contract.Backlog{Failed: 1}},
		})
	})

	t.Run("spreads traffic over sixty buckets, and leaves out what is older", func(t *testing.T) {
		h := shared.For(t)
		noon := time.Date(2040, time.May, 1, 12, 0, 0, 0, time.UTC)
		h.SetTime(noon.Add(-100 * time.Hour))
		fax := testhost.Event("fax", "fails when it is overdue")
		fax.Destinations = routed.Destinations[1:]
		h.Log(fax)
		h.Drain()
		h.SetTime(noon.Add(-11 * time.Hour))
		h.Log(testhost.Event("42", "too old"))
		h.SetTime(noon.Add(-25 * time.Minute))
		h.Log(routed)
		h.Log(testhost.Raw(`{}`))
		h.Drain()
		h.SetTime(noon.Add(time.Minute))
		want := make([]contract.StatsBucket, 60)
		want[56] = contract.StatsBucket{Events: 2, EventsFailed: 1, MessagesSent: 1, MessagesFailed: 1}
		for i := range want {
			want[i].Start = noon.Add(time.Duration(i-59) * 10 * time.Minute)
		}
		testhost.Equal(t, stats(h, 600).Buckets, want)
	})

	t.Run("counts each event once, and a failure when it happens", func(t *testing.T) {
		h := shared.For(t)
		noon := time.Date(2041, time.May, 1, 12, 0, 0, 0, time.UTC)
		h.SetTime(noon)
		broken := testhost.Raw(`{}`)
		broken.NotBefore = noon.Add(10 * time.Minute)
		h.Log(broken)
		h.Log(testhost.Event("cancelled", "news"))
		testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "cancelled"})
		h.Drain()
		h.Notify("bob", "one", "two")
		h.Log(testhost.Event("42", "not seen by a dispatcher"))
		h.SetTime(noon.Add(10 * time.Minute))
		testhost.Equal(t, stats(h, 60).Buckets[49].Events, 5)
		h.Drain()
		testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{})
		h.Drain()
		buckets := stats(h, 60).Buckets
		testhost.Equal(t, []contract.StatsBucket{buckets[49], buckets[59]},
			[]contract.StatsBucket{{Start: noon, Events: 5}, {Start: noon.Add(10 * time.Minute), EventsFailed: 1}})
	})

	t.Run("counts a tenant's own backlog, whatever its id", func(t *testing.T) {
		h := testhost.New(t, testhost.MultiTenant)
		tenants := []string{"a", "ab", "é", "東京"}
		for i, id := range tenants {
			for _, task := range testhost.Numbered("t", i) {
				h.Tenant(id).Log(testhost.Event(task, "news"))
			}
		}
		for i, id := range tenants {
			testhost.Equal(t, testhost.Call(h, h.Tenant(id).System(), h.GetNotificationStats, contract.StatsInput{}).Events.Due, i)
		}
	})

	t.Run("says since when a callback has been failing", func(t *testing.T) {
		var records testhost.Records
		records.Break("42")
		h := testhost.New(t, records.AsPart("task"))
		h.Log(testhost.Event("42", "news", "bob"))
		h.Drain()
		h.Advance(time.Hour)
		got := stats(h, 0)
		testhost.Equal(t, got.Events.Retrying.Code, contract.CodeAccessFailed)
		testhost.Equal(t, got.Now.Sub(got.Events.Retrying.Since).Round(time.Hour), time.Hour)
	})

	t.Run("looks back a day unless told, and a week at most", func(t *testing.T) {
		h := shared.For(t)
		testhost.Equal(t, []int{stats(h, 0).BucketSeconds, stats(h, 10_080).BucketSeconds}, []int{1440, 10_080})
		for _, minutes := range []int{-1, 10_081} {
			testhost.Refuses(h, h.System(), h.GetNotificationStats, contract.StatsInput{Minutes: minutes}, contract.CodeInvalidField, "minutes")
		}
	})
}
