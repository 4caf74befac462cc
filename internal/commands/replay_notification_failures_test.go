package commands_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestReplayNotificationFailures(t *testing.T) {
	t.Parallel()
	var attempts []string // the ids of messages, each of which is refused the first time
	shared := testhost.New(t, testhost.MultiTenant, func(c *belfry.Config) {
		var mu sync.Mutex
		c.Channels["chat"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			mu.Lock()
			defer mu.Unlock()
			known := slices.Contains(attempts, m.ID)
			if attempts = append(attempts, m.ID); known {
				return nil
			}
			return channel.Permanent(errors.New("no such room"))
		})
	})
	replay := func(h *testhost.Host, in contract.ReplayInput) contract.ReplayResult {
		h.T.Helper()
		return testhost.Call(h, h.System(), h.ReplayNotificationFailures, in)
	}
	post := func(h *testhost.Host, channelName string) string {
		h.T.Helper()
		in := testhost.Event(channelName, "news", "bob")
		in.Destinations = []contract.Destination{{Channel: channelName, Address: "team"}}
		return h.Log(in)
	}

	t.Run("dispatches a failed event once its cause is mended", func(t *testing.T) {
		h := shared.For(t)
		id := h.Log(testhost.Raw(`{"recipients":[{"userId":"bob"}]}`))
		h.Drain()
		testhost.Equal(t, replay(h, contract.ReplayInput{}), contract.ReplayResult{Events: 1})
		testhost.Equal(t, h.RequireStatus(id, contract.EventPending, "").Attempts, 0)
		h.Process(2, testhost.MultiTenant, func(c *belfry.Config) { c.Catalog[0].Events[0].Title = "mended" }).Drain()
		h.RequireInbox("bob", "mended")
	})

	t.Run("sends a failed message again under the same id, and repeats nothing else", func(t *testing.T) {
		h := shared.For(t)
		id := post(h, "chat")
		h.Drain()
		testhost.Equal(t, replay(h, contract.ReplayInput{}), contract.ReplayResult{Messages: 1})
		h.Drain()
		delivery := h.Trace(id, "").Destinations[0]
		testhost.Equal(t, delivery.Status, contract.DeliverySent)
		testhost.Equal(t, attempts[len(attempts)-2:], []string{delivery.MessageID, delivery.MessageID})
		testhost.Equal(t, replay(h, contract.ReplayInput{}), contract.ReplayResult{})
		h.RequireInbox("bob", "news")
	})

	t.Run("picks failures by event, type, code and channel", func(t *testing.T) {
		h := shared.For(t)
		untitled, posted := h.Log(testhost.Raw(`{}`)), post(h, "chat")
		h.Log(testhost.Envelope("task.unknown", "42", contract.NotificationEventPayload{}))
		h.Drain()
		for in, want := range map[contract.ReplayInput]contract.ReplayResult{
			{}:                                       {Events: 2, Messages: 1},
			{EventID: untitled}:                      {Events: 1},
			{EventID: posted}:                        {Messages: 1},
			{EventType: "task.changed"}:              {Events: 1, Messages: 1},
			{EventType: "task.unknown"}:              {Events: 1},
			{ErrorCode: contract.CodeTemplateFailed}: {Events: 1},
			{ErrorCode: contract.CodeSendRejected}:   {Messages: 1},
			{Channel: "chat"}:                        {Messages: 1},
			{Channel: "email"}:                       {},
		} {
			tx := h.Begin()
			if got := testhost.CallIn(h, h.System(), tx, h.ReplayNotificationFailures, in); got != want {
				t.Errorf("%+v replayed %+v, want %+v", in, got, want)
			}
			h.Check(tx.Rollback(t.Context()))
		}
	})

	t.Run("leaves a message failed until its channel has an adapter", func(t *testing.T) {
		h := shared.For(t)
		post(h, "fax")
		h.Drain()
		h.PassDeadline()
		testhost.Equal(t, replay(h, contract.ReplayInput{}), contract.ReplayResult{})
		withFax := h.Process(2, testhost.MultiTenant, func(c *belfry.Config) { c.Channels["fax"] = nil })
		testhost.Equal(t, replay(withFax, contract.ReplayInput{}), contract.ReplayResult{Messages: 1})
		withFax.Drain()
		testhost.Equal(t, withFax.Sent(), []string{"team"})
	})

	t.Run("refuses an unknown event or channel", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{EventID: "123456"}, contract.CodeNotFound, "eventId")
		testhost.Refuses(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{Channel: "fax"}, contract.CodeInvalidField, "channel")
	})
}
