package upkeep_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func keepAnHour(c *belfry.Config) { c.Retention = time.Hour }

func TestNothingIsDeletedByAgeUnlessAsked(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Notify("bob", "old")
	h.Advance(10 * 365 * 24 * time.Hour)
	h.Drain()
	h.RequireInbox("bob", "old")
}

func TestRetentionLeavesNoRowOfAFinishedEvent(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, keepAnHour, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Channels["refusing"] = channel.AdapterFunc(func(context.Context, channel.Message) error { return channel.Permanent(errors.New("no")) })
	})
	h, other := shared.Tenant("a"), shared.Tenant("b")
	event := testhost.Raw(`{"recipients":[{"userId":"bob"}],"parents":[{"sourceType":"project","sourceId":"7"}],"data":{"title":"t"}}`)
	event.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}, {Channel: "refusing", Address: "team"}}
	h.Log(event)
	h.Log(testhost.Raw(`{}`))                           // fails in its template
	other.Notify("bob", testhost.Numbered("t", 600)...) // more than one page of the purge

	h.Drain()
	h.Advance(59 * time.Minute)
	h.Drain()
	h.RequireInbox("bob", "t")
	h.Advance(2 * time.Minute)
	h.Drain()
	h.RequireInbox("bob")
	h.PassDeadline() // for what is kept of the channel's failure
	testhost.Equal(t, append(h.Rows(), other.Rows()...), nil)
	testhost.Equal(t, testhost.Call(h, h.System(), h.LogNotificationEvent, event).Duplicate, false)
}

func TestRetentionSparesWhatIsStillPending(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, keepAnHour, testhost.WithEmail(catalog.Timing{Delay: 3 * time.Hour}), func(c *belfry.Config) {
		c.Channels["chat"] = channel.AdapterFunc(func(context.Context, channel.Message) error { return errors.New("down") })
	})
	reminder := testhost.Event("1", "reminder")
	reminder.NotBefore = h.Now().Add(10 * time.Hour)
	waiting := h.Log(reminder)
	post := testhost.Event("2", "retrying")
	post.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}}
	retrying := h.Log(post)
	h.Notify("bob", "email waits")
	snoozed := h.Notify("cy", "snoozed")[0]
	testhost.Call(h, h.As("cy"), h.SnoozeNotification, contract.SnoozeInput{ID: snoozed, Until: h.Now().Add(6 * time.Hour)})

	for range 3 {
		h.Advance(2 * time.Hour)
		h.Drain()
	}
	h.RequireStatus(waiting, contract.EventPending, "")
	testhost.Equal(t, h.Trace(retrying, "").Destinations[0].Status, contract.DeliveryPending)
	testhost.Equal(t, strings.Join(h.Sent(), " "), "bob@example.com cy@example.com")
	h.RequireInbox("bob")
	h.RequireInbox("cy", "snoozed")
}

func TestRetentionCountsFromALateDispatch(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, keepAnHour)
	h.Log(testhost.Event("1", "late", "bob"))
	h.Advance(2 * time.Hour)
	h.Drain()
	h.RequireInbox("bob", "late")
}
