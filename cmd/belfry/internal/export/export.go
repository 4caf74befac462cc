// Package export sends the server's metrics and traces where the standard OTEL_ variables say.
package export

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/belfry/belfry/internal/commands"
)

// flushTimeout keeps a collector that is down from holding up a shutdown.
const flushTimeout = 3 * time.Second

// Start sets OpenTelemetry's global providers. Call stop to send what is still buffered.
// getenv decides only which signals are on: the exporters read the process's environment.
func Start(ctx context.Context, getenv func(string) string, version string, log *slog.Logger) (stop func(), err error) {
	traces, metrics := wanted(getenv, "TRACES"), wanted(getenv, "METRICS")
	if !traces && !metrics {
		return func() {}, nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("cannot export telemetry", "error", err) }))
	// Without an instance id, the counters of two servers would overwrite each other in a collector.
	service, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "belfry"), attribute.String("service.version", version), attribute.String("service.instance.id", rand.Text()),
	), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}

	tracers, meters := []trace.TracerProviderOption{trace.WithResource(service)}, []metric.Option{metric.WithResource(service), metric.WithView(withoutHost)}
	if traces {
		exporter, err := autoexport.NewSpanExporter(ctx)
		if err != nil {
			return nil, fmt.Errorf("OTEL_TRACES_EXPORTER: %w", err)
		}
		tracers = append(tracers, trace.WithBatcher(exporter))
	}
	if metrics {
		reader, err := autoexport.NewMetricReader(ctx)
		if err != nil {
			return nil, fmt.Errorf("OTEL_METRICS_EXPORTER: %w", err)
		}
		meters = append(meters, metric.WithReader(reader))
	}
	tracerProvider, meterProvider := trace.NewTracerProvider(tracers...), metric.NewMeterProvider(meters...)
	if traces {
		otel.SetTracerProvider(tracerProvider)
	}
	if metrics {
		otel.SetMeterProvider(meterProvider)
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := errors.Join(tracerProvider.Shutdown(ctx), meterProvider.Shutdown(ctx)); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// wanted departs from the standard in one way: with no variable set, nothing is sent to a collector on localhost.
func wanted(getenv func(string) string, signal string) bool {
	exporter := getenv("OTEL_" + signal + "_EXPORTER")
	if exporter == "none" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") {
		return false
	}
	return exporter != "" || getenv("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || getenv("OTEL_EXPORTER_OTLP_"+signal+"_ENDPOINT") != ""
}

// withoutHost drops the labels that come from the Host header, with which any caller could add series.
var withoutHost = metric.NewView(metric.Instrument{Name: "http.server.*"}, metric.Stream{AttributeFilter: attribute.NewDenyKeysFilter("server.address", "server.port")})

// Measure times and traces the requests for commands, and continues a caller's trace. It leaves
// the rest alone: a stream lasts for minutes, and the path of an unsubscribe link is a secret.
func Measure(next http.Handler) http.Handler {
	measured := anonymous(otelhttp.NewHandler(next, "", otelhttp.WithPropagators(propagation.TraceContext{})))
	mux := http.NewServeMux()
	mux.Handle("/", next)
	for _, command := range commands.Table {
		mux.Handle("POST /v1/"+command.Name, measured)
	}
	return mux
}

// anonymous keeps a user's network address and browser out of the trace, where no erasure would reach them.
func anonymous(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.RemoteAddr = ""
		r.Header.Del("X-Forwarded-For")
		r.Header.Del("User-Agent")
		next.ServeHTTP(w, r)
	})
}
