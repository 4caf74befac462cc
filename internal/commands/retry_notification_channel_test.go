package commands_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestRetryNotificationChannel(t *testing.T) {
	t.Parallel()
	var failure atomic.Pointer[error]
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(context.Context, channel.Message) error { return *failure.Load() })
	})
	retry := func(h *testhost.Host) bool {
		defer h.Drain()
		return testhost.Call(h, h.System(), h.RetryNotificationChannel, contract.RetryChannelInput{Channel: "email"}).WasFailing
	}
	email := func(h *testhost.Host) contract.ChannelBacklog {
		return testhost.Call(h, h.System(), h.GetNotificationStats, contract.StatsInput{}).Channels[1]
	}

	t.Run("releases a held channel once it works, in this tenant alone", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		failure.Store(new(errors.New("connection refused")))
		for _, tenant := range []*testhost.Host{h, other} {
			tenant.Log(testhost.Event("42", "news", testhost.Numbered("user", 30)...))
		}
		h.Drain()
		// However slow this test is, no probe falls due by itself.
		_, err := h.Pool.Exec(t.Context(), "UPDATE belfry.channel_failure SET next_probe_at = next_probe_at + interval '1 day'")
		h.Check(err)
		before := email(h).Failing

		testhost.Equal(t, retry(h), true)
		after := email(h).Failing
		testhost.Equal(t, []any{after.Since, after.LatestAt.After(before.LatestAt), after.NextProbeAt.IsZero()}, []any{before.Since, true, false})

		failure.Store(new(error))
		testhost.Equal(t, retry(h), true)
		testhost.Equal(t, email(h), contract.ChannelBacklog{Channel: "email"})
		testhost.Equal(t, email(other).Due+email(other).Waiting, 30)
		testhost.Equal(t, retry(h), false)
	})

	t.Run("ends a pause that a service asked for", func(t *testing.T) {
		h := shared.For(t)
		failure.Store(new(channel.RetryAfter(errors.New("slow down"), time.Hour)))
		h.Notify("bob", "one", "two")
		failure.Store(new(error))
		testhost.Equal(t, email(h).Waiting, 2)
		retry(h)
		testhost.Equal(t, email(h), contract.ChannelBacklog{Channel: "email"})
	})

	t.Run("refuses a channel with no adapter", func(t *testing.T) {
		h := shared.For(t)
		testhost.Refuses(h, h.System(), h.RetryNotificationChannel, contract.RetryChannelInput{Channel: "fax"}, contract.CodeInvalidField, "channel")
		testhost.Refuses(h, h.System(), h.RetryNotificationChannel, contract.RetryChannelInput{}, contract.CodeMissingRequiredField, "channel")
	})
}
