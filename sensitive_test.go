package belfry_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const resetToken = "quietotter"

func withReset(c *belfry.Config) {
	c.Catalog = append(c.Catalog, catalog.Category{
		Key: "account", Channels: []string{catalog.Inbox, "email"}, OptIn: []string{"chat"}, Timing: map[string]catalog.Timing{"email": {Window: time.Hour}},
		Events: []catalog.EventType{
			{Key: "reset", Sensitive: true, Title: "Your code is {{.Data.token}}", URL: "/reset?t={{.Data.token}}", Expose: []string{"token"}},
			{Key: "broken", Sensitive: true, Title: "{{datetime .Data.token}}"},
		},
	})
}

// reset is Bob's own request, which also names a group and a room.
func reset(eventType string) contract.Envelope {
	e := testhost.Envelope(eventType, "42", contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "bob"}, Recipients: []contract.Recipient{{UserID: "bob"}}, Groups: []contract.RecipientGroup{{SourceType: "role", SourceID: "admin"}},
		Occurrence: resetToken, Data: map[string]any{"token": resetToken},
	})
	e.Destinations = []contract.Destination{{Channel: "chat", Address: "#general"}}
	return e
}

// shown is all that commands say of an event and of Bob.
func shown(h *testhost.Host, id string) string {
	h.T.Helper()
	all := []any{
		h.Trace(id, ""), h.Events(), h.Inbox("bob"),
		testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "bob"}),
		testhost.Call(h, h.System(), h.GetNotificationStats, contract.StatsInput{}),
		testhost.Call(h, h.System(), h.GetNotificationUser, contract.GetUserInput{UserID: "bob"}),
		testhost.Call(h, h.System(), h.ListNotificationEvents, contract.ListEventsInput{Summarize: true}),
		testhost.Call(h, h.System(), h.ListNotificationEvents, contract.ListEventsInput{ExplainFor: "bob"}),
	}
	preview, err := h.PreviewNotification(h.System(), h.Pool, contract.PreviewInput{EventType: "reset"})
	text, _ := json.Marshal(append(all, preview, fmt.Sprint(err)))
	return string(text)
}

func requireNone(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%s: %q is in %s", where, secret, text)
		}
	}
}

func TestASecretGoesToItsOwnerAlone(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withReset, func(c *belfry.Config) {
		c.Access = func(context.Context, contract.Source, []string) ([]string, error) { return nil, nil }
	})
	h.Follow("task", "42", "eve")
	testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{
		Choices:     []contract.Choice{{Category: "account", Channel: "email"}, {Category: "account", Channel: "chat", Enabled: true}},
		Digests:     []contract.Digest{{Category: "account", Frequency: contract.FrequencyWeekly}},
		PausedUntil: new("2999-01-01T00:00:00Z"),
	})
	testhost.Call(h, h.System(), h.ReportNotificationFeedback, contract.FeedbackInput{Channel: "email", Address: "bob@example.com", Kind: contract.FeedbackBounced})
	h.Log(reset("reset"))
	h.Drain()
	testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
	m := h.Messages()[0]
	testhost.Equal(t, []string{m.Channel, m.Items[0].Title, m.UnsubscribeURL}, []string{"email", "Your code is " + resetToken, ""})
	testhost.Equal(t, []int{h.Counts("bob").Unread, h.Counts("eve").Unread}, []int{0, 0})
}

func TestASecretIsNowhereElse(t *testing.T) {
	t.Parallel()
	quoting := func(mark func(error) error) channel.Adapter {
		return channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			return mark(fmt.Errorf("554 5.7.1 refused %q, with %s and %v", m.Items[0].Title, m.Items[0].URL, m.Items[0].Data))
		})
	}
	task := contract.Source{Type: "task", ID: "42"}
	for name, c := range map[string]struct {
		eventType string
		email     channel.Adapter
		before    func(*testhost.Host)
		// kept says that it may be stored until it expires.
		kept bool
	}{
		"when it is sent":             {eventType: "reset"},
		"when the relay refuses it":   {eventType: "reset", email: quoting(channel.Permanent), kept: true},
		"when the relay is down":      {eventType: "reset", email: quoting(func(err error) error { return err }), kept: true},
		"when the adapter panics":     {eventType: "reset", email: quoting(func(err error) error { panic(err) }), kept: true},
		"when its template fails":     {eventType: "broken", kept: true},
		"when an old process took it": {eventType: "reset", before: func(h *testhost.Host) { h.Process(2).Drain() }},
		"when it is cancelled": {eventType: "reset", before: func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: task.Type, SourceID: task.ID})
		}},
		"when it is retracted": {eventType: "reset", before: func(h *testhost.Host) {
			testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: task.Type, SourceID: task.ID})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log bytes.Buffer
			spans, metrics := tracetest.NewInMemoryExporter(), sdkmetric.NewManualReader()
			h := testhost.New(t, withReset, func(config *belfry.Config) {
				config.Channels["email"] = c.email
				config.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
				config.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))
				config.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(metrics))
			})
			old := h.Process(2)
			first := testhost.Call(h, h.System(), h.LogNotificationEvent, reset(c.eventType)).Event
			requireNotShown := func(when string) {
				requireNone(t, when, shown(h, first.ID)+shown(old, first.ID), resetToken, first.PayloadHash)
			}
			requireNotShown("before dispatch")
			if c.before != nil {
				c.before(h)
			}
			h.Drain()
			if requireNotShown("after dispatch"); c.kept {
				h.Advance(time.Hour)
				h.Drain()
			}
			requireNone(t, "the tables", strings.Join(h.Rows(), "\n"), resetToken)
			requireNotShown("at the end")
			var collected metricdata.ResourceMetrics
			h.Check(metrics.Collect(t.Context(), &collected))
			requireNone(t, "telemetry", fmt.Sprint(log.String(), spans.GetSpans(), collected), resetToken)

			testhost.Equal(t, testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{}), contract.ReplayResult{})
			again := testhost.Call(h, h.System(), h.LogNotificationEvent, reset(c.eventType))
			testhost.Equal(t, []any{again.Duplicate, again.Event.PayloadHash, again.Event.Payload}, []any{true, first.PayloadHash, first.Payload})
		})
	}
}

func TestTheErrorOfASecretKeepsItsCause(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withReset, func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			return errors.New("554 5.7.1 Spam found: " + m.Items[0].URL)
		})
	})
	id := h.Log(reset("reset"))
	h.Drain()
	if got := h.Trace(id, "bob").Recipients[0].Deliveries[0].Explanation; !strings.HasPrefix(got, "554 5.7.1 Spam found: ") {
		t.Errorf("the trace says %q", got)
	}
}

func TestASensitiveTypeNeedsAnOutsideChannel(t *testing.T) {
	t.Parallel()
	h, config := testhost.New(t), testhost.Config()
	config.Channels, config.Catalog[0].Events[0].Sensitive = nil, true
	if _, err := belfry.New(h.Pool, config); err == nil || !strings.Contains(err.Error(), "needs an outside channel") {
		t.Errorf("New gave %v", err)
	}
}

func TestATypeThatBecomesSensitiveKeepsNoEarlierSecret(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withReset)
	old := h.Process(2, withReset, func(c *belfry.Config) { c.Catalog[len(c.Catalog)-1].Events[0].Sensitive = false })
	old.Follow("task", "42", "eve")
	old.Notify("eve", "Kept")
	for _, occurrence := range []string{"before the deploy", "during the deploy"} {
		id := old.Log(testhost.Envelope("reset", "42", contract.NotificationEventPayload{
			Actor: &contract.Actor{ID: "bob"}, Occurrence: occurrence, Data: map[string]any{"token": resetToken},
		}))
		old.Drain()
		requireNone(t, "the commands", shown(h, id), resetToken)
		h.Drain()
		testhost.Equal(t, []any{h.Titles("eve"), h.Counts("eve").Unread}, []any{[]string{"Kept"}, 1})
	}
	h.Advance(2 * time.Hour)
	h.Drain()
	requireNone(t, "the tables", strings.Join(h.Rows(), "\n"), resetToken)
}

func TestATypeThatWasSensitiveByMistakeKeepsItsHistory(t *testing.T) {
	t.Parallel()
	marked := testhost.New(t, withReset)
	plain := marked.Process(2, withReset, func(c *belfry.Config) { c.Catalog[len(c.Catalog)-1].Events[0].Sensitive = false })
	plain.Log(testhost.Envelope("reset", "42", contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "eve"}}, Data: map[string]any{"token": resetToken},
	}))
	plain.Drain()
	// The mistake, its rollback, and the mark once more, whose day starts afresh.
	for _, process := range []*testhost.Host{marked, marked, plain, marked, marked} {
		marked.Advance(20 * time.Hour)
		process.Drain()
		testhost.Equal(t, plain.Titles("eve"), []string{"Your code is " + resetToken})
	}
	marked.Advance(5 * time.Hour)
	marked.Drain()
	testhost.Equal(t, plain.Counts("eve").Unread, 0)
	requireNone(t, "the tables", strings.Join(marked.Rows(), "\n"), resetToken)
}

func TestALockedSecretHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withReset)
	for _, task := range []string{"locked", "free"} {
		h.Log(testhost.Envelope("broken", task, contract.NotificationEventPayload{Data: map[string]any{"token": resetToken + task}}))
	}
	h.Drain()
	tx := h.Begin()
	testhost.CallIn(h, h.System(), tx, h.ReplayNotificationFailures, contract.ReplayInput{EventID: h.Events()[1].ID})
	h.Advance(2 * time.Hour)
	h.Drain()
	requireNone(t, "the tables", strings.Join(h.Rows(), "\n"), resetToken+"free")
	h.Check(tx.Rollback(t.Context()))
	h.Drain()
	requireNone(t, "the tables", strings.Join(h.Rows(), "\n"), resetToken)
}

func TestAnEventMustNotExpireBeforeItIsDue(t *testing.T) {
	t.Parallel()
	h, event := testhost.New(t), testhost.Event("42", "Soon", "bob")
	event.NotBefore, event.ExpiresAt = h.Now().Add(time.Hour), h.Now()
	testhost.Refuses(h, h.System(), h.LogNotificationEvent, event, contract.CodeInvalidField, "expiresAt")
}

func TestASecretThatExpiredUndispatchedCanBeReplacedByItself(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withReset)
	event := testhost.Envelope("reset", "42", contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "bob"}}, Tag: "reset", Data: map[string]any{"token": resetToken},
	})
	id := testhost.Call(h, h.System(), h.ReplaceNotificationEvent, event).Event.ID
	h.Advance(2 * time.Hour)
	stop := h.StartExecutor("maintain-notifications")
	h.Eventually("it has expired", func() bool { return h.Trace(id, "").Event.Status == contract.EventCancelled })
	stop()
	testhost.Call(h, h.System(), h.ReplaceNotificationEvent, event)
	h.Drain()
	testhost.Equal(t, h.Sent(), []string{"bob@example.com"})
}

func TestASensitiveGoodbyeOutlastsAnErasureAndAFailedSend(t *testing.T) {
	t.Parallel()
	var titles []string
	h := testhost.New(t, withReset, func(c *belfry.Config) {
		c.Channels["email"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			if titles = append(titles, m.Items[0].Title); len(titles) == 1 {
				return errors.New("451 try " + m.Address + " later")
			}
			return nil
		})
	})
	tx := h.Begin()
	testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, contract.Envelope{EventType: "reset", SourceType: "user", SourceID: "bob", Payload: []byte(
		`{"actor":{"id":"bob"},"recipients":[{"userId":"bob"}],"guests":[{"channel":"email","address":"bob@example.com"}],"data":{"token":"` + resetToken + `"}}`)})
	testhost.CallIn(h, h.System(), tx, h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
	h.Check(tx.Commit(t.Context()))
	for range 3 {
		h.Drain()
		h.Advance(5 * time.Minute)
	}
	testhost.Equal(t, titles, []string{"Your code is " + resetToken, "Your code is " + resetToken})
	requireNone(t, "the tables", strings.Join(h.Rows(), "\n"), resetToken, "bob")
}

func TestTheCatalogSaysWhatIsSensitive(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, withReset)
	reset := testhost.Call(h, h.System(), h.GetNotificationCatalog, contract.Empty{}).Categories[1].Events[0]
	testhost.Equal(t, []any{reset.Sensitive, reset.ExpiresSeconds}, []any{true, 3600.0})
}
