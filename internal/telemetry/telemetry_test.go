package telemetry_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestOneTraceRunsFromEmitToSend(t *testing.T) {
	t.Parallel()
	spans := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) { c.TracerProvider = provider })
	ctx, request := provider.Tracer("host").Start(h.System(), "request")
	testhost.Call(h, ctx, h.LogNotificationEvent, testhost.Event("1", "t", "bob"))
	request.End()
	h.Drain()

	var names []string
	for _, span := range spans.Ended() {
		if span.SpanContext().TraceID() == request.SpanContext().TraceID() {
			names = append(names, span.Name())
		}
	}
	testhost.Equal(t, names, []string{"belfry logNotificationEvent", "request", "belfry dispatch", "belfry send"})
}

func TestLogsCarryCodesAndNoContent(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		c.Channels["email"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
			return errors.New("refused " + m.Items[0].Title + " for " + m.Address)
		})
	})
	h.Log(testhost.Raw(`{"data":{"note":"confidential"}}`))
	h.Notify("bob", "confidential")
	for text, want := range map[string]bool{"TEMPLATE_FAILED": true, "SEND_FAILED": true, "confidential": false, "example.com": false} {
		if strings.Contains(log.String(), text) != want {
			t.Errorf("that the log holds %q is %t:\n%s", text, !want, &log)
		}
	}
}
