package export

import "testing"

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
