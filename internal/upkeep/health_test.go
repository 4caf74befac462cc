package upkeep_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func requireHealth(h *testhost.Host, status int, text string) {
	h.T.Helper()
	w := httptest.NewRecorder()
	h.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/healthz", nil))
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		h.T.Fatalf("/healthz gave %d %q, want %d %q", w.Code, w.Body, status, text)
	}
}

func TestHealthTurnsRedWhileWorkIsStuck(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{Delay: time.Hour}))
	reminder := testhost.Event("2", "next year", "bob")
	reminder.NotBefore = h.Now().AddDate(1, 0, 0)
	h.Log(reminder)
	h.Log(testhost.Event("1", "now", "bob"))
	requireHealth(h, http.StatusOK, "ok")

	for _, stuck := range []struct {
		after time.Duration
		queue string
	}{{6 * time.Minute, "dispatch has 2 due"}, {66 * time.Minute, "deliver:email has 1 due"}} {
		h.Advance(stuck.after)
		requireHealth(h, http.StatusServiceUnavailable, "stuck")
		if err := h.Health(t.Context()); !strings.Contains(fmt.Sprint(err), stuck.queue) {
			t.Fatalf("Health gave %v, want it to say %q", err, stuck.queue)
		}
		h.Drain()
		requireHealth(h, http.StatusOK, "ok")
	}
}

func TestAMissingOrOldSchemaIsNamed(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	h := testhost.On(t, db, testdb.Pool(t, db.URL), func(c *belfry.Config) { c.Logger = slog.New(slog.DiscardHandler) })
	requireNamed := func(errs ...error) {
		t.Helper()
		requireHealth(h, http.StatusServiceUnavailable, "run Migrate")
		for _, err := range append(errs, h.Run(t.Context()), h.Module.Drain(t.Context()), h.Health(t.Context())) {
			if !strings.Contains(fmt.Sprint(err), "missing or too old; run Migrate") {
				t.Fatalf("got %v, want the schema named", err)
			}
		}
	}
	_, err := h.LogNotificationEvent(h.System(), h.Pool, testhost.Event("1", "t"))
	requireNamed(err)

	h.Check(h.Migrate(t.Context()))
	requireHealth(h, http.StatusOK, "ok")
	testdb.Exec(t, db.URL, "CREATE OR REPLACE FUNCTION belfry.schema_version() RETURNS integer LANGUAGE sql RETURN 0")
	requireNamed()
}

func TestMetricsShowOutcomesAndBacklog(t *testing.T) {
	t.Parallel()
	reader := sdkmetric.NewManualReader()
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	})
	for _, payload := range []string{`{}`, `{"recipients":[{"userId":"bob"}],"data":{"title":"t"}}`, `{}`} {
		h.Log(testhost.Raw(payload))
	}
	h.Drain()
	h.Log(testhost.Event("2", "waits"))
	h.Advance(time.Minute + time.Second)

	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	for _, executor := range h.Executors() {
		if executor.Name == "maintain-notifications" {
			go func() { done <- executor.Run(ctx) }()
		}
	}
	var got map[string]int64
	h.Eventually("the gauges are registered", func() bool {
		got = collect(h, reader)
		return got["belfry.backlog.size queue=dispatch"] > 0
	})
	stop()
	h.Check(<-done)
	testhost.Equal(t, got, map[string]int64{
		"belfry.events.logged duplicate=false":                      3,
		"belfry.events.logged duplicate=true":                       1,
		"belfry.events.attempts code=,status=DISPATCHED":            1,
		"belfry.events.attempts code=TEMPLATE_FAILED,status=FAILED": 1,
		"belfry.messages.attempts channel=email,code=,status=SENT":  1,
		"belfry.dispatch.delay ":                                    1,
		"belfry.send.duration channel=email":                        1,
		"belfry.backlog.size queue=clean-up":                        0,
		"belfry.backlog.age queue=clean-up":                         0,
		"belfry.channel.failing channel=chat":                       0,
		"belfry.channel.failing channel=email":                      0,
		"belfry.backlog.size queue=dispatch":                        1,
		"belfry.backlog.size queue=deliver:chat":                    0,
		"belfry.backlog.size queue=deliver:email":                   0,
		"belfry.backlog.age queue=dispatch":                         1,
		"belfry.backlog.age queue=deliver:chat":                     0,
		"belfry.backlog.age queue=deliver:email":                    0,
	})
}

// collect gives a counter's sum, a histogram's count, and an age in whole minutes.
func collect(h *testhost.Host, reader sdkmetric.Reader) map[string]int64 {
	var data metricdata.ResourceMetrics
	h.Check(reader.Collect(h.T.Context(), &data))
	values := make(map[string]int64)
	for _, m := range data.ScopeMetrics[0].Metrics {
		put := func(set attribute.Set, value int64) {
			values[m.Name+" "+set.Encoded(attribute.DefaultEncoder())] = value
		}
		switch d := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, p := range d.DataPoints {
				put(p.Attributes, p.Value)
			}
		case metricdata.Gauge[int64]:
			for _, p := range d.DataPoints {
				put(p.Attributes, p.Value)
			}
		case metricdata.Gauge[float64]:
			for _, p := range d.DataPoints {
				put(p.Attributes, int64(p.Value/60))
			}
		case metricdata.Histogram[float64]:
			for _, p := range d.DataPoints {
				put(p.Attributes, int64(p.Count))
			}
		}
	}
	return values
}
