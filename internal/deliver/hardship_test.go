package deliver_test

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

// gate holds the first caller of pass until the test has had its turn.
type gate struct {
	entered, open chan struct{}
	taken         atomic.Bool
}

func newGate() *gate { return &gate{entered: make(chan struct{}), open: make(chan struct{})} }

func (g *gate) pass() (first bool) {
	if first = !g.taken.Swap(true); first {
		close(g.entered)
		<-g.open
	}
	return first
}

// drainAround drains, and runs meanwhile while the gate holds somebody.
func (g *gate) drainAround(h *testhost.Host, meanwhile func()) {
	h.T.Helper()
	done := make(chan error, 1)
	go func() { done <- h.Module.Drain(h.T.Context()) }()
	<-g.entered
	meanwhile()
	close(g.open)
	h.Check(<-done)
}

func (g *gate) inDirectory(c *belfry.Config) {
	directory := c.Directory
	c.Directory = func(ctx context.Context, ids []string) (map[string]channel.Contact, error) {
		g.pass()
		return directory(ctx, ids)
	}
}

func emailOf(h *testhost.Host, eventID string) contract.DeliveryTrace {
	h.T.Helper()
	return h.Trace(eventID, "bob").Recipients[0].Deliveries[0]
}

var atOnce = testhost.WithEmail(catalog.Timing{})

func TestWhatChangesWhileTheDirectoryIsSlowStillStopsASend(t *testing.T) {
	t.Parallel()
	g := newGate()
	var revoked atomic.Bool
	h := testhost.New(t, atOnce, g.inDirectory, func(c *belfry.Config) {
		c.Access = func(_ context.Context, source contract.Source, ids []string) ([]string, error) {
			if source.ID == "revoked" && revoked.Load() {
				return nil, nil
			}
			return ids, nil
		}
	})
	lost, retracted := h.Log(testhost.Event("revoked", "t", "bob")), h.Log(testhost.Event("retracted", "t", "bob"))
	kept := h.Log(testhost.Event("kept", "t", "bob"))
	g.drainAround(h, func() {
		revoked.Store(true)
		testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "retracted"})
		time.Sleep(1100 * time.Millisecond) // a check lasts a second of real time
	})
	testhost.Equal(t, len(h.Sent()), 1)
	testhost.Equal(t, emailOf(h, kept).Status, contract.DeliverySent)
	testhost.Equal(t, emailOf(h, lost).Code, contract.CodeNoAccess)
	testhost.Equal(t, emailOf(h, retracted).Code, contract.CodeRetracted)
}

func TestAnOpenRetractionHoldsUpNoSender(t *testing.T) {
	t.Parallel()
	g := newGate()
	h := testhost.New(t, atOnce, func(c *belfry.Config) {
		c.Directory = func(context.Context, []string) (map[string]channel.Contact, error) {
			g.pass()
			return nil, nil // so that both deliveries are to be suppressed
		}
	})
	h.LogMany(2, time.Time{})
	tx := h.Begin()
	retract := func(id string) int {
		return testhost.CallIn(h, h.System(), tx, h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: id}).Deliveries
	}
	g.drainAround(h, func() { retract("1") }) // it returns while the caller's transaction is open
	testhost.Equal(t, retract("0"), 0)
	h.Check(tx.Commit(t.Context()))
}

func TestASendThatACancelCameTooLateForIsNotRetried(t *testing.T) {
	t.Parallel()
	g := newGate()
	h := testhost.New(t, atOnce, func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(context.Context, channel.Message) error {
			if !g.pass() {
				t.Error("the message was tried again")
			}
			return errors.New("try later")
		})
	})
	id := h.Log(testhost.Event("1", "t", "bob"))
	g.drainAround(h, func() {
		testhost.Equal(t, testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "1"}), contract.CancelResult{TooLate: 1, Partial: true})
	})
	h.Advance(time.Hour)
	h.Drain()
	testhost.Equal(t, emailOf(h, id).Status, contract.DeliveryCancelled)
}

func TestAChangeOfScheduleDuringDispatchCounts(t *testing.T) {
	t.Parallel()
	g := newGate()
	h := testhost.New(t, atOnce, func(c *belfry.Config) {
		c.Access = func(_ context.Context, _ contract.Source, ids []string) ([]string, error) {
			g.pass()
			return ids, nil
		}
	})
	choose := func(f contract.Frequency) {
		testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{Digests: []contract.Digest{{Category: "tasks", Frequency: f}}})
	}
	choose(contract.FrequencyWeekly)
	h.Log(testhost.Event("1", "t", "bob"))
	g.drainAround(h, func() { choose(contract.FrequencyImmediate) })
	testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
}

func TestWorkOnARemovedChannelEndsVisibly(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{Delay: time.Hour}), func(c *belfry.Config) {
		c.Channels["chat"] = channel.AdapterFunc(func(context.Context, channel.Message) error { return errors.New("down") })
	})
	event := testhost.Event("1", "t", "bob")
	event.Destinations = []contract.Destination{{Channel: "chat", Address: "team"}}
	id := h.Log(event)
	h.Drain()
	testhost.Equal(t, emailOf(h, id).Explanation, "It waits out its category's delay.")

	without := h.Process(4, func(c *belfry.Config) { c.Channels = nil })
	h.Advance(30 * time.Minute)
	without.Drain()
	if err := without.Health(t.Context()); !errors.Is(err, belfry.ErrStuck) {
		t.Fatalf("Health gave %v, want the channel stuck", err)
	}
	h.Advance(time.Hour)
	without.PassDeadline()
	h.Check(without.Health(t.Context()))
	testhost.Equal(t, emailOf(h, id).Code, contract.CodeChannelNotFound)
	post := h.Trace(id, "").Destinations[0]
	testhost.Equal(t, []any{post.Status, post.Code}, []any{contract.DeliveryFailed, contract.CodeChannelNotFound})
}

func TestATenantWhoseEndpointHangsStopsNoOther(t *testing.T) {
	t.Parallel()
	var hanging, sent atomic.Int32
	release := make(chan struct{})
	h := testhost.New(t, atOnce, testhost.MultiTenant, func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			if m.TenantID == "a" {
				hanging.Add(1)
				<-release
			}
			sent.Add(1)
			return nil
		})
	})
	h.Tenant("a").LogMany(100, time.Time{})
	h.Start()
	h.Eventually("one tenant holds all that it may", func() bool { return hanging.Load() == 12 })
	h.Tenant("b").LogMany(30, time.Time{})
	h.Eventually("the other's mail is sent", func() bool { return sent.Load() == 30 })
	close(release)
	h.Eventually("all is sent", func() bool { return sent.Load() == 130 })
}
