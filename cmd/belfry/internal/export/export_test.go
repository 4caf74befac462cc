package export

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

func TestASignalIsOnOnlyIfAVariableAsksForIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		env             map[string]string
		traces, metrics bool
	}{
		{env: map[string]string{"OTEL_SERVICE_NAME": "notifications"}},
		{env: map[string]string{"OTEL_METRICS_EXPORTER": "prometheus"}, metrics: true},
		{env: map[string]string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "set"}, traces: true},
		{env: map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "set"}, traces: true, metrics: true},
		{env: map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "set", "OTEL_TRACES_EXPORTER": "none"}, metrics: true},
		{env: map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "set", "OTEL_SDK_DISABLED": "TRUE"}},
	} {
		getenv := func(name string) string { return c.env[name] }
		if traces, metrics := wanted(getenv, "TRACES"), wanted(getenv, "METRICS"); traces != c.traces || metrics != c.metrics {
			t.Errorf("%v: traces %t, metrics %t", c.env, traces, metrics)
		}
	}
}

func TestATraceSaysNothingOfTheUser(t *testing.T) {
	t.Parallel()
	spans := tracetest.NewInMemoryExporter()
	ctx, _ := trace.NewTracerProvider(trace.WithSyncer(spans)).Tracer("test").Start(t.Context(), "caller")
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/listNotifications", nil)
	r.RemoteAddr = "192.0.2.7:1234"
	r.Header = http.Header{"X-Forwarded-For": {"192.0.2.8"}, "User-Agent": {"Firefox"}, "Authorization": {"Bearer quietotter"}}
	Measure(http.NotFoundHandler()).ServeHTTP(httptest.NewRecorder(), r)

	var exported string
	for _, span := range spans.GetSpans() {
		for _, a := range span.Attributes {
			exported += fmt.Sprintln(a.Key, a.Value.AsInterface())
		}
	}
	for text, want := range map[string]bool{"listNotifications": true, "192.0.2.": false, "Firefox": false, "quietotter": false} {
		if strings.Contains(exported, text) != want {
			t.Errorf("want %q: %t, in\n%s", text, want, exported)
		}
	}
}
