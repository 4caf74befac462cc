package belfry

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/google/wire"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// Ingest has the commands of the scope "ingest", which are all that an emitter needs. They need no
// catalog and no callback, so a service can hold an emitter and also supply a [catalog.Part].
// It is safe for concurrent use.
type Ingest struct {
	config   IngestConfig
	handlers *commands.Handlers
}

// IngestConfig configures an [Ingest]. Its fields mean what [Config]'s do, and
// a module that is given the ingest in [Config.Ingest] shares them.
type IngestConfig struct {
	MultiTenant    bool
	Logger         *slog.Logger
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// NewIngest does no I/O. A [Module] must migrate the database, and dispatch what is logged.
func NewIngest(config IngestConfig) (*Ingest, error) {
	t, err := config.telemetry()
	if err != nil {
		return nil, fmt.Errorf("belfry: invalid configuration: MeterProvider: %w", err)
	}
	return &Ingest{config, &commands.Handlers{MultiTenant: commands.MultiTenant(config.MultiTenant), Telemetry: t, Wakeups: queue.NewWakeups()}}, nil
}

// The provider sets for Wire.
var (
	// IngestSet provides [emitter.Commands], given an [IngestConfig].
	IngestSet = wire.NewSet(NewIngest, wire.Bind(new(emitter.Commands), new(*Ingest)))
	// ModuleSet provides a [*Module], given a pool and a [Config].
	ModuleSet = wire.NewSet(New)
)

func (c IngestConfig) telemetry() (*telemetry.Telemetry, error) {
	return telemetry.New(cmp.Or(c.Logger, slog.Default()), cmp.Or(c.TracerProvider, otel.GetTracerProvider()), cmp.Or(c.MeterProvider, otel.GetMeterProvider()))
}
