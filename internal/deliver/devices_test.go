package deliver_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// pushService records each call, and answers as reply does.
type pushService struct {
	mu    sync.Mutex
	calls []channel.Message
	reply func(channel.Message) error
}

func (s *pushService) Send(_ context.Context, m channel.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls = append(s.calls, m); s.reply == nil {
		return nil
	}
	return s.reply(m)
}

func (s *pushService) refuse(address string, err error) {
	s.reply = func(m channel.Message) error {
		if m.Address == address {
			return err
		}
		return nil
	}
}

// take returns the calls since it was last asked, as "address: title+title", in order.
func (s *pushService) take() (calls []string) {
	for _, m := range s.calls {
		var titles []string
		for _, item := range m.Items {
			titles = append(titles, item.Title)
		}
		calls = append(calls, m.Address+": "+strings.Join(titles, "+"))
	}
	s.calls = nil
	return slices.Sorted(slices.Values(calls))
}

// bobWithDevices has the devices "Phone" and "Laptop", whose addresses are "phone-token" and "laptop-token".
func bobWithDevices(t *testing.T, timing catalog.Timing, changes ...func(*belfry.Config)) (*testhost.Host, *pushService) {
	t.Helper()
	service := new(pushService)
	h := testhost.New(t, append([]func(*belfry.Config){testhost.WithPush(service, timing)}, changes...)...)
	h.Register("bob", "phone-token", "Phone")
	h.Register("bob", "laptop-token", "Laptop")
	return h, service
}

func pushes(h *testhost.Host, eventID string) (states []string) {
	for _, d := range h.Trace(eventID, "bob").Recipients[0].Deliveries {
		states = append(states, strings.TrimSpace(fmt.Sprint(d.DeviceName, " ", d.Status, " ", d.Code)))
	}
	return slices.Sorted(slices.Values(states))
}

func TestEachDeviceHasItsOwnMessageAndRetries(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{})
	service.refuse("laptop-token", errors.New("laptop-token is busy"))
	id := h.Log(testhost.Event("1", "a", "bob", "cy"))
	h.Drain()
	first := slices.Clone(service.calls)
	testhost.Equal(t, service.take(), []string{"laptop-token: a", "phone-token: a"})
	testhost.Equal(t, pushes(h, id), []string{"Laptop PENDING SEND_FAILED", "Phone SENT"})
	testhost.Equal(t, h.Trace(id, "cy").Recipients[0].Deliveries[0].Code, contract.CodeNoAddress)
	if m := first[0]; m.ID == first[1].ID || m.Unread != 1 || m.Items[0].NotificationID != h.Inbox("bob")[0].ID || m.TimeToLive.Round(time.Hour) != 24*time.Hour {
		t.Errorf("got %+v", first)
	}
	shown, err := json.Marshal(testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "bob"}))
	h.Check(err)
	if strings.Contains(string(shown), "-token") || strings.Count(strings.Join(h.Rows(), "\n"), "-token") != 2 {
		t.Errorf("an address is outside the devices' own rows: %s", shown)
	}

	service.reply = nil
	h.Advance(time.Hour)
	h.Drain()
	if again := service.calls[0]; !slices.ContainsFunc(first, func(m channel.Message) bool { return m.ID == again.ID && m.Address == again.Address }) {
		t.Error("the retry has another id")
	}
	testhost.Equal(t, service.take(), []string{"laptop-token: a"})
}

func TestAWaitingPushIsStopped(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*testhost.Host){
		"by another user's taking the device": func(h *testhost.Host) { h.Register("cy", "laptop-token", "") },
		"by a cancel": func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "1"})
		},
		"by a retraction": func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "1", UserID: "bob"})
		},
		"by an erasure": func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
		},
		"by a day's passing": func(h *testhost.Host) { h.Advance(24 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, service := bobWithDevices(t, catalog.Timing{})
			service.refuse("laptop-token", errors.New("busy"))
			h.Log(testhost.Event("1", "a", "bob"))
			h.Drain()
			testhost.Equal(t, len(service.take()), 2)
			stop(h)
			h.Advance(time.Hour)
			h.Drain()
			testhost.Equal(t, service.take(), nil)
			var waiting int
			h.Check(h.Pool.QueryRow(t.Context(), "SELECT count(*) FROM belfry.message").Scan(&waiting))
			testhost.Equal(t, waiting, 0)
		})
	}
}

func TestTheOwnerIsCheckedJustBeforeEachSend(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{}, func(c *belfry.Config) { c.Limits = map[string]channel.Limits{"push": {Concurrency: 1}} })
	service.reply = func(channel.Message) error {
		h.Register("cy", "phone-token", "")
		h.Register("cy", "laptop-token", "")
		return nil
	}
	h.Log(testhost.Event("1", "a", "bob"))
	h.Drain()
	testhost.Equal(t, len(service.take()), 1)
}

func TestOnlyADeviceThatIsGoneIsForgotten(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{})
	service.reply = func(channel.Message) error { return channel.Permanent(errors.New("wrong key")) }
	id := h.Log(testhost.Event("1", "a", "bob"))
	h.Drain()
	testhost.Equal(t, pushes(h, id), []string{"Laptop FAILED SEND_REJECTED", "Phone FAILED SEND_REJECTED"})

	service.refuse("phone-token", channel.Gone(errors.New("unregistered")))
	testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{})
	h.Drain()
	testhost.Equal(t, pushes(h, id), []string{"Laptop SENT SEND_REJECTED", "SUPPRESSED ADDRESS_GONE"})
	testhost.Equal(t, h.DeviceNames("bob"), []string{"Laptop"})

	service.reply = func(m channel.Message) error {
		h.Register("bob", m.Address, "")
		return channel.Gone(errors.New("was unregistered"))
	}
	h.Log(testhost.Event("1", "b", "bob"))
	h.Drain()
	testhost.Equal(t, h.DeviceNames("bob"), []string{"Laptop"})
}

func TestADeviceThatIsGoneIsNoFailureAndItsMessageCountsInTheThrottle(t *testing.T) {
	t.Parallel()
	for gone, alive := range map[string]string{"phone-token": "laptop-token", "laptop-token": "phone-token"} {
		h, service := bobWithDevices(t, catalog.Timing{}, func(c *belfry.Config) {
			c.Limits = map[string]channel.Limits{"push": {Throttle: channel.Throttle{Messages: 1, Per: time.Hour}}}
		})
		service.refuse(gone, channel.Gone(errors.New("unregistered")))
		for _, title := range []string{"a", "b"} {
			h.Log(testhost.Event("1", title, "bob"))
			h.Drain()
		}
		testhost.Equal(t, service.take(), []string{"laptop-token: a", "phone-token: a"})
		testhost.Equal(t, testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{}).Messages, 0)
		h.Advance(2 * time.Hour)
		h.Drain()
		testhost.Equal(t, service.take(), []string{alive + ": b"})
	}
}

func TestOneUsersDevicesCannotHoldTheChannel(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{})
	for _, address := range testhost.Numbered("broken", 20) {
		h.Register("cy", address, "")
	}
	service.reply = func(channel.Message) error { return errors.New("no answer") }
	h.Log(testhost.Event("1", "a", "cy"))
	h.Drain()
	testhost.Equal(t, len(service.take()), 20)
	service.reply = nil
	h.Log(testhost.Event("1", "b", "bob"))
	h.Drain()
	testhost.Equal(t, service.take(), []string{"laptop-token: b", "phone-token: b"})
}

func TestASlowDevicesBacklogKeepsNobodyBehindIt(t *testing.T) {
	t.Parallel()
	var paused, hanging atomic.Bool
	var sent atomic.Int32
	over := make(chan struct{})
	h := testhost.New(t, testhost.WithPush(channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
		switch {
		case !paused.Swap(true):
			return channel.RetryAfter(errors.New("busy"), time.Minute)
		case m.Items[0].Title == "hangs":
			hanging.Store(true)
			<-over
		default:
			sent.Add(1)
		}
		return nil
	}), catalog.Timing{}))
	h.Register("bob", "phone-token", "")
	h.Register("eve", "slow-token", "")
	h.Log(testhost.Event("1", "refused", "eve"))
	h.Drain()
	h.Advance(2 * time.Minute)
	h.Log(testhost.Event("2", "hangs", "eve"))
	h.Start()
	defer close(over)
	h.Eventually("one hangs", hanging.Load)
	for _, title := range testhost.Numbered("t", 30) {
		h.Log(testhost.Event(title, title, "eve"))
	}
	h.Log(testhost.Event("3", "a", "bob"))
	h.Eventually("her backlog has left the line, and bob has his", func() bool { return sent.Load() == 32 }) // with the one that was refused
}

func TestTheDirectoryGivesNoDeviceItsAddress(t *testing.T) {
	t.Parallel()
	service := new(pushService)
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) { c.Channels["email"] = belfrytest.Devices(service) })
	id := h.Log(testhost.Event("1", "a", "bob"))
	h.Drain()
	testhost.Equal(t, service.take(), nil)
	testhost.Equal(t, pushes(h, id), []string{"SUPPRESSED NO_ADDRESS"})
}

func TestADigestGoesToTheDevicesOfItsOwnTime(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{Delay: 48 * time.Hour, Window: time.Hour})
	h.Log(testhost.Event("1", "a", "bob"))
	h.Log(testhost.Event("2", "b", "bob"))
	h.Drain()
	h.Register("bob", "tablet-token", "")
	h.Advance(50 * time.Hour)
	h.Drain()
	testhost.Equal(t, service.take(), []string{"laptop-token: a+b", "phone-token: a+b", "tablet-token: a+b"})
}

func TestAThrottleCountsAUsersMessagesAndNotTheirDevices(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{}, func(c *belfry.Config) {
		c.Limits = map[string]channel.Limits{"push": {Throttle: channel.Throttle{Messages: 2, Per: time.Hour}}}
	})
	for _, title := range []string{"a", "b", "c"} {
		h.Log(testhost.Event("1", title, "bob"))
		h.Drain()
	}
	testhost.Equal(t, service.take(), []string{"laptop-token: a", "laptop-token: b", "phone-token: a", "phone-token: b"})
}

func TestAPushThatIsADayOldGoesOnlyIfItsTypeSaysSo(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{}, testhost.WithTypes(catalog.EventType{Key: "lasting", Title: "lasting", Expires: 72 * time.Hour}))
	until := h.Now().Add(30 * time.Hour).Format(time.RFC3339)
	testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{PausedUntil: &until})
	stale, lasting := h.Log(testhost.Event("1", "a", "bob")), testhost.Event("2", "", "bob")
	lasting.EventType = "lasting"
	h.Log(lasting)
	h.Drain()
	h.Advance(31 * time.Hour)
	h.Drain()
	testhost.Equal(t, service.take(), []string{"laptop-token: lasting", "phone-token: lasting"})
	testhost.Equal(t, pushes(h, stale), []string{"Laptop SUPPRESSED EXPIRED", "Phone SUPPRESSED EXPIRED"})
}

func TestTwoProcessesSendEachDeviceItsMessageOnce(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{})
	var want []string
	for _, title := range testhost.Numbered("t", 100) {
		h.Log(testhost.Event(title, title, "bob"))
		want = append(want, "laptop-token: "+title, "phone-token: "+title)
	}
	stop, stopOther := h.Start(), h.Process(4, testhost.WithPush(service, catalog.Timing{})).Start()
	h.Eventually("all are sent", func() bool {
		service.mu.Lock()
		defer service.mu.Unlock()
		return len(service.calls) >= len(want)
	})
	stop()
	stopOther()
	testhost.Equal(t, service.take(), slices.Sorted(slices.Values(want)))
}

func TestAnAdapterCanSuppressAnAddress(t *testing.T) {
	t.Parallel()
	service := &pushService{}
	service.refuse("bob@example.com", channel.Suppress(errors.New("no such user"), contract.FeedbackBounced))
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) { c.Channels["email"] = service })
	first := h.Log(testhost.Event("1", "a", "bob"))
	h.Drain()
	h.Advance(time.Hour)
	second := h.Log(testhost.Event("1", "b", "bob"))
	h.Drain()
	testhost.Equal(t, slices.Concat(pushes(h, first), pushes(h, second)), []string{"FAILED ADDRESS_GONE", "SUPPRESSED ADDRESS_SUPPRESSED"})
}

func TestAScheduleHoldsAPushOnlyIfItNamesTheChannel(t *testing.T) {
	t.Parallel()
	h, service := bobWithDevices(t, catalog.Timing{})
	for i, tt := range []struct {
		channel string
		pushes  int
	}{{"", 2}, {"push", 0}} {
		digest := contract.Digest{Category: "tasks", Channel: tt.channel, Frequency: contract.FrequencyDaily, At: h.Now().UTC().Add(6 * time.Hour).Format("15:04")}
		testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{Digests: []contract.Digest{digest}})
		h.Log(testhost.Event("1", []string{"a", "b"}[i], "bob"))
		h.Drain()
		testhost.Equal(t, len(service.take()), tt.pushes)
	}
	h.Advance(7 * time.Hour)
	h.Drain()
	testhost.Equal(t, service.take(), []string{"laptop-token: b", "phone-token: b"})
}
