//go:build prometheus

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// startPrometheus returns a function that waits until a query has a result.
func startPrometheus(t *testing.T, sh *shell, target, rules string) (await func(query string)) {
	t.Helper()
	config := fmt.Sprintf("global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [%q]\nscrape_configs: [{job_name: belfry, static_configs: [{targets: [%q]}]}]",
		sh.file("rules.yml", rules), target)
	address := "127.0.0.1:" + freePort(t)
	server := exec.CommandContext(t.Context(), "prometheus", "--config.file", sh.file("prometheus.yml", config),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", address, "--log.level", "warn")
	server.Stderr = t.Output()
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test kills it

	return func(query string) {
		t.Helper()
		var answer []byte
		for deadline := time.Now().Add(45 * time.Second); !strings.Contains(string(answer), `"value"`); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s: %s", query, answer)
			}
			if response, err := http.PostForm("http://"+address+"/api/v1/query", url.Values{"query": {query}}); err == nil {
				answer, _ = io.ReadAll(response.Body)
				response.Body.Close()
			}
		}
	}
}

func TestPrometheusHasEveryMetricOfTheManualAndRaisesItsAlert(t *testing.T) {
	manual, err := os.ReadFile("../../docs/operations.md")
	must(t, err)
	rules := regexp.MustCompile("(?s)```yaml\n(groups:.*?)```").FindStringSubmatch(string(manual))[1]

	sh, port := withFailingWebhook(t), freePort(t)
	sh.export("OTEL_METRICS_EXPORTER", "prometheus")
	sh.export("OTEL_EXPORTER_PROMETHEUS_HOST", "127.0.0.1")
	sh.export("OTEL_EXPORTER_PROMETHEUS_PORT", port)
	s := sh.serve()
	await := startPrometheus(t, sh, "127.0.0.1:"+port, rules)

	backend := sh.ok("token", "backend", "-s", "ingest")
	for range 2 {
		s.call(backend, "logNotificationEvent", toCRM, http.StatusOK)
	}
	await(`belfry_events_logged_total{duplicate="false"} == 1`)
	await(`belfry_events_logged_total{duplicate="true"} == 1`)
	await(`belfry_messages_attempts_total{channel="webhook", code!=""} > 0`)
	await(`http_server_request_duration_seconds_count{http_route="/v1/logNotificationEvent", http_response_status_code="200", server_address=""} == 2`)

	belfrytest.SetClock(t, testdb.Pool(t, sh.env["DATABASE_URL"]), time.Now().Add(10*time.Minute))
	await(`ALERTS{alertname="BelfryChannelFailing", channel="webhook", alertstate="firing"}`)
	for _, name := range regexp.MustCompile(`\b(belfry|http_server)_\w+_(total|seconds|size)\b`).FindAllString(string(manual), -1) {
		await(fmt.Sprintf(`{__name__=~"%s(_count)?"}`, name))
	}

	if got := s.send(http.MethodGet, "/metrics", "").status; got != http.StatusNotFound {
		t.Errorf("the public port answers %d for /metrics", got)
	}
}
