// Package telemetry is how Belfry is seen from outside: logs, traces and
// metrics. They carry ids and codes, never payloads, addresses or secrets.
package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/belfry/belfry/contract"
)

const scope = "github.com/belfry/belfry"

// Telemetry is safe for concurrent use.
type Telemetry struct {
	Log    *slog.Logger
	Tracer trace.Tracer
	Meter  metric.Meter

	logged, dispatched, sent  metric.Int64Counter
	dispatchDelay, sendLength metric.Float64Histogram
}

// New creates the instruments.
func New(log *slog.Logger, traces trace.TracerProvider, metrics metric.MeterProvider) (*Telemetry, error) {
	t := &Telemetry{Log: log, Tracer: traces.Tracer(scope), Meter: metrics.Meter(scope)}
	var errs []error
	counter := func(name, description string) metric.Int64Counter {
		c, err := t.Meter.Int64Counter(name, metric.WithDescription(description))
		errs = append(errs, err)
		return c
	}
	seconds := func(name, description string) metric.Float64Histogram {
		h, err := t.Meter.Float64Histogram(name, metric.WithDescription(description), metric.WithUnit("s"),
			metric.WithExplicitBucketBoundaries(.001, .005, .025, .1, .5, 2.5, 10, 60, 600, 3600))
		errs = append(errs, err)
		return h
	}
	t.logged = counter("belfry.events.logged", "Events logged, and duplicates, whether or not the caller then committed.")
	t.dispatched = counter("belfry.events.attempts", "Attempts to dispatch an event, by outcome.")
	t.sent = counter("belfry.messages.attempts", "Attempts to send a message, by channel and outcome.")
	t.dispatchDelay = seconds("belfry.dispatch.delay", "Time from an event's emit, or its notBefore, to its dispatch.")
	t.sendLength = seconds("belfry.send.duration", "Time that an adapter took for one send.")
	return t, errors.Join(errs...)
}

var (
	isNew       = metric.WithAttributeSet(attribute.NewSet(attribute.Bool("duplicate", false)))
	isDuplicate = metric.WithAttributeSet(attribute.NewSet(attribute.Bool("duplicate", true)))
)

// Logged counts events as they are logged.
func (t *Telemetry) Logged(ctx context.Context, created, duplicates int) {
	t.logged.Add(ctx, int64(created), isNew)
	if duplicates > 0 {
		t.logged.Add(ctx, int64(duplicates), isDuplicate)
	}
}

// Dispatched counts an attempt that left an event in status, delay after it happened.
func (t *Telemetry) Dispatched(ctx context.Context, status contract.EventStatus, code contract.Code, delay time.Duration) {
	if t.dispatched.Enabled(ctx) {
		t.dispatched.Add(ctx, 1, metric.WithAttributes(attribute.String("status", string(status)), attribute.String("code", string(code))))
	}
	if status == contract.EventDispatched {
		t.dispatchDelay.Record(ctx, delay.Seconds())
	}
}

// Attempted counts an attempt that left a message in status.
func (t *Telemetry) Attempted(ctx context.Context, channel string, status contract.DeliveryStatus, code contract.Code) {
	if t.sent.Enabled(ctx) {
		t.sent.Add(ctx, 1, metric.WithAttributes(
			attribute.String("channel", channel), attribute.String("status", string(status)), attribute.String("code", string(code))))
	}
}

// SendTook records how long an adapter took.
func (t *Telemetry) SendTook(ctx context.Context, channel string, took time.Duration) {
	if t.sendLength.Enabled(ctx) {
		t.sendLength.Record(ctx, took.Seconds(), metric.WithAttributes(attribute.String("channel", channel)))
	}
}

// TraceParent returns the trace that ctx is in, to be stored with an event, or
// "" if none is being recorded.
func TraceParent(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier.Get("traceparent")
}

// Resume starts a span in the trace of an event's emit. It starts none, and
// returns a span that does nothing, if the emit was not traced.
func (t *Telemetry) Resume(ctx context.Context, traceParent, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	if traceParent == "" {
		return ctx, trace.SpanFromContext(context.Background())
	}
	return t.Tracer.Start(propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceParent}), name, options...)
}

// End ends a span, as failed if there is a code.
func End(span trace.Span, code contract.Code) {
	if code != "" {
		span.SetStatus(codes.Error, string(code))
	}
	span.End()
}
