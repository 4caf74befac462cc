package upkeep_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func emailFailure(h *testhost.Host) *contract.ChannelFailure {
	h.T.Helper()
	for _, c := range testhost.Call(h, h.System(), h.GetNotificationStats, contract.StatsInput{}).Channels {
		if c.Channel == "email" {
			return c.Failing
		}
	}
	return nil
}

func TestAChannelOnWhichEverySendFailsSaysSinceWhenAndWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		users int
		held  bool
	}{"at one address": {1, false}, "at many addresses": {30, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const cause = "the relay is down"
			var mended atomic.Bool
			reader := sdkmetric.NewManualReader()
			shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
				c.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
				c.Channels["email"] = channel.AdapterFunc(func(context.Context, channel.Message) error {
					if mended.Load() {
						return nil
					}
					return errors.New(cause)
				})
			})
			h := shared.Tenant("a")
			began := h.Now()
			h.Log(testhost.Event("1", "t", testhost.Numbered("u", c.users)...))
			h.Drain()
			h.Check(h.Health(t.Context())) // a moment's trouble wakes nobody
			for range 4 {
				h.Advance(30 * time.Minute)
				h.Drain()
			}

			// A process that has sent nothing knows it too.
			err := h.Process(2, testhost.MultiTenant).Health(t.Context())
			if text := fmt.Sprint(err); !errors.Is(err, belfry.ErrChannelFailing) || !strings.Contains(text, "email") || !strings.Contains(text, cause) {
				t.Errorf("Health gave %v, want ErrChannelFailing with the channel and the cause", err)
			}
			if f := emailFailure(h); f == nil || f.Since.Sub(began).Abs() > time.Minute || !strings.Contains(f.Error, cause) || f.NextProbeAt.IsZero() == c.held {
				t.Errorf("the stats say %+v, want the cause, since %v, and a probe only if the channel is held", f, began)
			}
			testhost.Equal(t, emailFailure(shared.Tenant("b")), nil)

			h.StartExecutor("maintain-notifications")
			h.Eventually("the gauges are registered", func() bool {
				_, ok := collect(h, reader)["belfry.backlog.size queue=dispatch"]
				return ok
			})
			const gauge = "belfry.channel.failing channel=email"
			if minutes := collect(h, reader)[gauge]; minutes < 119 || minutes > 121 {
				t.Errorf("the gauge says %d minutes, want 120", minutes)
			}

			mended.Store(true)
			h.Advance(90 * time.Minute)
			h.Drain()
			h.Check(h.Health(t.Context()))
			testhost.Equal(t, emailFailure(h), nil)
			testhost.Equal(t, collect(h, reader)[gauge], 0)
		})
	}
}
