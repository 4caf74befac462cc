package main

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// export sets a variable for the whole process, where OpenTelemetry reads it. Such a test cannot be parallel.
func (sh *shell) export(name, value string) {
	sh.t.Setenv(name, value)
	sh.env[name] = value
}

func TestServeExportsToACollector(t *testing.T) {
	var mu sync.Mutex
	received := map[string]string{} // protobuf, in which names and ids stand as they are
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		received[r.URL.Path] += r.Header.Get("X-Key") + string(body)
	}))
	defer collector.Close()
	sh := migrated(t)
	sh.configure(string(starter))
	sh.export("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	sh.export("OTEL_EXPORTER_OTLP_HEADERS", "x-key=of-the-collector")
	sh.export("OTEL_SERVICE_NAME", "our-notifications")
	s := sh.serve("--listen", "127.0.0.1:0")

	const traceID = "the caller's own"
	s.send(http.MethodPost, "/v1/logNotificationEvent", assigned("42"), "Authorization", "Bearer "+sh.ok("token", "backend", "-s", "ingest"),
		"Traceparent", "00-"+hex.EncodeToString([]byte(traceID))+"-00f067aa0ba902b7-01")
	s.awaitUnread(sh.ok("token", "bob"))
	s.send(http.MethodPost, "/unsubscribe/a-secret-link", "")
	s.stop()

	mu.Lock()
	defer mu.Unlock()
	for path, parts := range map[string][]string{
		"/v1/traces":  {"POST /v1/logNotificationEvent", "belfry logNotificationEvent", "belfry dispatch"},
		"/v1/metrics": {"belfry.events.logged", "belfry.dispatch.delay", "http.server.request.duration", "/v1/logNotificationEvent"},
	} {
		contains(t, received[path], append(parts, "of-the-collector", "our-notifications")...)
		for _, private := range []string{"a-secret-link", "Café", "Bearer"} {
			if strings.Contains(received[path], private) {
				t.Errorf("%s holds %q", path, private)
			}
		}
	}
	if spans := strings.Count(received["/v1/traces"], traceID); spans != 3 {
		t.Errorf("the caller's trace has %d spans, want the request, the command and the dispatch", spans)
	}
}

func TestServeRefusesAnUnknownExporter(t *testing.T) {
	sh := migrated(t)
	sh.configure(string(starter))
	sh.export("OTEL_METRICS_EXPORTER", "statsd")
	sh.fails(exitConfig, "OTEL_METRICS_EXPORTER", "serve", "--listen", "127.0.0.1:0")
}
