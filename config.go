package belfry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/telemetry"
	"github.com/belfry/belfry/internal/upkeep"
)

// Config configures a [Module]. It needs Parts, or else Catalog and Access.
type Config struct {
	// Parts holds what each of the application's modules brings.
	Parts []catalog.Part
	// Catalog is the short form of a part, for an application of one module.
	Catalog catalog.Catalog
	// Language is the BCP 47 tag of the catalog's own texts: "en" unless set.
	Language string
	// Access answers for the source types that have no Readers. Use [EveryoneMayRead] if none is private.
	Access Access
	// MultiTenant requires a tenant of every principal. Without it, none may have one.
	MultiTenant bool
	// Ingest is the one that the application's emitters use, if any. The module then
	// takes MultiTenant from it, and the logger and providers that are not set here.
	Ingest *Ingest

	// Directory is required once a category uses an outside channel.
	Directory Directory
	// Channels holds the adapter of each outside channel, by name.
	Channels map[string]channel.Adapter
	// Limits paces channels, by name.
	Limits map[string]channel.Limits
	// AppURL is the application's root, such as "https://example.com/tracker". A link such
	// as "/tasks/1" lies below it. Without it, messages resolve links against BaseURL.
	AppURL string
	// BaseURL is where [Module.Handler] is mounted. Unsubscribe links start with
	// it. It is required with Directory.
	BaseURL string
	// SettingsURL is the page that holds <belfry-preferences>, such as "/settings". The
	// unsubscribe page links to it, or else to the application's root.
	SettingsURL string
	// Tenant returns a tenant's name, links and look. Empty fields fall back on Config's. It is asked
	// before each batch of sends, as [Access] is, and when an inbox is listed, so it should be quick.
	// After an error the tenant's messages wait, and are tried again. Without MultiTenant, tenantID is "".
	Tenant func(ctx context.Context, tenantID string) (Tenant, error)
	// Secret signs unsubscribe links. It is required with Directory, and should be
	// 32 random bytes.
	Secret []byte
	// OldSecrets keep the links of earlier mail working after Secret has changed.
	OldSecrets [][]byte

	// Retention, if set, deletes events that have been finished for this long,
	// with their notifications and deliveries. It also ends their idempotency.
	Retention time.Duration

	// TrustedOrigins are other sites, such as "https://app.example.com", whose
	// pages may send commands. The host still answers for CORS.
	TrustedOrigins []string

	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// TracerProvider and MeterProvider default to OpenTelemetry's global ones.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// Access returns those of userIDs who may read source now. It is asked at
// dispatch, before each send and when an inbox is listed, from several goroutines, with the tenant
// in ctx's principal and ten seconds to answer. It may use the module's pool.
//
// For a record that is gone, return nobody: an error means "ask again later".
type Access func(ctx context.Context, source contract.Source, userIDs []string) (allowed []string, err error)

// EveryoneMayRead is the [Access] of an application with no private records.
func EveryoneMayRead(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
	return userIDs, nil
}

// Directory returns how to reach users, by id. It is asked before each send, as
// [Access] is. Leave out a user who is gone.
type Directory func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error)

// Tenant is one customer's name, links and look. Adapters find it on each message.
type Tenant = channel.Tenant

// minSecretBytes is the least that cannot be guessed.
const minSecretBytes = 16

// settings is a Config that has been checked, in the parts that Wire hands out.
type settings struct {
	Catalog         *content.Catalog
	Host            *hostcall.Host
	Channels        hostcall.Channels
	Composer        content.Composer
	UnsubscribeLink deliver.UnsubscribeLink
	Signer          token.Signer
	MultiTenant     commands.MultiTenant
	Retention       upkeep.Retention
	CrossOrigin     *http.CrossOriginProtection
	Telemetry       *telemetry.Telemetry
}

// check reports every mistake at once.
func (c Config) check() (settings, error) {
	var m mistakes
	if c.Ingest != nil {
		shared := c.Ingest.config
		m.when(c.MultiTenant && !shared.MultiTenant, "MultiTenant is set, but not on the IngestConfig; set it there alone")
		c.MultiTenant, c.Logger = shared.MultiTenant, cmp.Or(c.Logger, shared.Logger)
		c.TracerProvider, c.MeterProvider = cmp.Or(c.TracerProvider, shared.TracerProvider), cmp.Or(c.MeterProvider, shared.MeterProvider)
	}
	s := settings{
		Host:        &hostcall.Host{Access: c.Access, Directory: c.Directory, Tenant: c.Tenant},
		MultiTenant: commands.MultiTenant(c.MultiTenant),
		Retention:   upkeep.Retention(c.Retention),
		CrossOrigin: http.NewCrossOriginProtection(),
	}
	all := mergeParts(append([]catalog.Part{{Catalog: c.Catalog}}, c.Parts...), &m)
	s.Host.Sources = all.Sources
	m.when(c.Access == nil && len(c.Parts) == 0, "Access is required without Parts; belfry.EveryoneMayRead says that no record is private")
	m.when(c.Retention != 0 && c.Retention < time.Minute, "Retention is %v; it must be zero, or at least a minute", c.Retention)
	s.Channels = c.checkChannels(&m)
	s.Composer.BaseURL, s.Signer = c.checkLinks(&m)
	s.Composer.AppURL = m.url("AppURL", c.AppURL, "https://app.example.com")
	s.Composer.SettingsURL, s.UnsubscribeLink = c.SettingsURL, s.Signer.Link
	m.when(c.SettingsURL != "" && content.SafeURL(c.SettingsURL) == "", `SettingsURL must look like "/settings"`)
	for _, origin := range c.TrustedOrigins {
		m.add("TrustedOrigins", s.CrossOrigin.AddTrustedOrigin(origin))
	}

	lang, err := language.Parse(cmp.Or(c.Language, "en"))
	m.add("Language", err)
	s.Catalog, err = content.Compile(all.Catalog, s.Channels.Names(), lang, s.Channels.Immediate()...)
	m, s.Composer.Catalog = append(m, err), s.Catalog
	outside := slices.ContainsFunc(s.Catalog.Channels(), func(name string) bool { return name != catalog.Inbox })
	m.when(outside && c.Directory == nil, "Directory is required, since a category uses an outside channel")

	s.Telemetry, err = IngestConfig{Logger: c.Logger, TracerProvider: c.TracerProvider, MeterProvider: c.MeterProvider}.telemetry()
	m.add("MeterProvider", err)
	return s, errors.Join(m...)
}

func (c Config) checkChannels(m *mistakes) hostcall.Channels {
	channels := make(hostcall.Channels)
	for _, name := range slices.Sorted(maps.Keys(c.Channels)) {
		m.when(name == catalog.Inbox || input.Required("", name) != nil, "Channels: %q cannot name a channel", name)
		m.when(c.Channels[name] == nil, "Channels[%q] is nil", name)
		channels[name] = hostcall.Channel{Adapter: c.Channels[name], Limits: c.Limits[name]}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Limits)) {
		l := c.Limits[name]
		_, known := channels[name]
		m.when(!known, "Limits[%q] is for a channel that has no adapter", name)
		m.when(l.Concurrency < 0 || l.PerSecond < 0 || l.Timeout < 0, "Limits[%q] has a negative value", name)
		m.when(l.Throttle != channel.Throttle{} && (l.Throttle.Messages <= 0 || l.Throttle.Per <= 0),
			"Limits[%q].Throttle needs a positive Messages and Per", name)
	}
	return channels
}

func (c Config) checkLinks(m *mistakes) (base *url.URL, signer token.Signer) {
	m.when(c.Directory != nil && c.BaseURL == "", "BaseURL is required with Directory, for the links in messages")
	m.when(c.Directory != nil && len(c.Secret) == 0, "Secret is required with Directory, to sign unsubscribe links")
	base = m.url("BaseURL", c.BaseURL, "https://app.example.com/notifications")
	if len(c.Secret) > 0 {
		signer.Secrets = append([][]byte{c.Secret}, c.OldSecrets...)
	}
	m.when(slices.ContainsFunc(signer.Secrets, func(secret []byte) bool { return len(secret) < minSecretBytes }),
		"Secret and each of OldSecrets must be at least %d bytes", minSecretBytes)
	return base, signer
}

type mistakes []error

func (m *mistakes) when(wrong bool, format string, args ...any) {
	if wrong {
		*m = append(*m, fmt.Errorf(format, args...))
	}
}

func (m *mistakes) add(field string, err error) {
	m.when(err != nil, "%s: %w", field, err)
}

// url returns nil if raw is empty.
func (m *mistakes) url(field, raw, example string) *url.URL {
	u, err := content.ParseRoot(field, raw, example)
	m.when(err != nil, "%w", err)
	return u
}
