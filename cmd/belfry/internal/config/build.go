package config

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/cmd/belfry/internal/application"
	"github.com/belfry/belfry/cmd/belfry/internal/auth"
)

// Everyone is the value of access, or of readers, that says that no record is private.
const Everyone = "everyone"

// Host is what a file describes.
type Host struct {
	Module *belfry.Module
	// Authority is nil if the host was built without secrets.
	Authority *auth.Authority

	closers []io.Closer
	// feedback holds the handlers of providers' webhooks, by path.
	feedback map[string]http.Handler
}

// Close drops the connections that the host keeps open. The pool is the caller's.
func (h *Host) Close() {
	for _, c := range h.closers {
		_ = c.Close() // all that was sent has been answered
	}
}

// Build checks the file and the secrets that it needs, and does no I/O. Its error
// is an [*Error]. With a nil getenv no secret is read: the module then answers
// commands, but cannot ask the application and must not be run.
func (f *File) Build(pool *pgxpool.Pool, getenv func(string) string, log *slog.Logger) (*Host, error) {
	return (&builder{file: f, getenv: getenv}).build(pool, log)
}

// BuildToAsk is for a command that asks the application. It reads only the
// secret that signs the questions, so the module must not be run.
func (f *File) BuildToAsk(pool *pgxpool.Pool, getenv func(string) string, log *slog.Logger) (*Host, error) {
	return (&builder{file: f, getenv: getenv, only: envCallbackSecret}).build(pool, log)
}

func (b *builder) build(pool *pgxpool.Pool, log *slog.Logger) (*Host, error) {
	f := b.file
	b.checkServer()
	b.host.Authority = b.authority()
	config := belfry.Config{
		Catalog: f.Catalog(), Language: f.Language, MultiTenant: f.MultiTenant, Retention: time.Duration(f.Retention),
		AppURL: f.AppURL, BaseURL: f.BaseURL, SettingsURL: f.SettingsURL, TrustedOrigins: f.TrustedOrigins, Logger: log,
	}
	b.addCallbacks(&config)
	b.addChannels(&config)

	var err error
	b.host.Module, err = belfry.New(pool, config)
	b.add(errors.Unwrap(err)) // the list of mistakes, without its heading
	b.addFeedback(pool, log)
	b.addTwilioCallbacks(config.Channels, pool, log)
	if err != nil || len(b.mistakes) > 0 {
		return nil, &Error{b.mistakes}
	}
	return &b.host, nil
}

// Authority builds only what verifies and signs tokens. Its error is an [*Error].
func (f *File) Authority(getenv func(string) string) (*auth.Authority, error) {
	b := &builder{file: f, getenv: getenv}
	if authority := b.authority(); authority != nil {
		return authority, nil
	}
	return nil, &Error{b.mistakes}
}

type builder struct {
	file   *File
	getenv func(string) string
	// only, if set, is the one variable that is read.
	only variable
	host Host
	// client is nil if the file has no callback.
	client  *application.Client
	secrets secretsSource
	// within leads each mistake while a channel is built.
	within   string
	mistakes []string
}

func (b *builder) when(wrong bool, format string, args ...any) {
	if wrong {
		b.mistakes = append(b.mistakes, b.file.path+": "+b.within+fmt.Sprintf(format, args...))
	}
}

// fileTerms turns the names of Go settings into those of the file and the environment.
var fileTerms = strings.NewReplacer(
	"Config.Channels", "channels", "Config.Addr", "addr", "Config.From", "from", "Config.InboxURL", "inboxUrl",
	"Config.Credentials", "a login", "NoTLS", "noTls", "Config.BaseURL", "baseUrl", "BaseURL", "baseUrl", "AppURL", "appUrl", "SettingsURL", "settingsUrl",
	"Parts:", "sources:", "Directory", "directory", "TrustedOrigins", "trustedOrigins", "Retention", "retention", "Language:", "language:",
	"Config.PostsPerFiveMinutes", "postsPerFiveMinutes",
	"Config.ReplyTo", "replyTo", "Config.Headers", "headers", "Config.HelloName", "helloName", "Config.Domain", "domain", "Config.Selector", "selector",
	"dkim: Config.Key", "dkim: the variable of keyEnv", "postmark: Config.Password", "postmark: the variable of passwordEnv",
	"Config.TopicARNs", "topicArns", "sendgrid: Config.PublicKey", "sendgrid: publicKey",
	"Secret and each of OldSecrets", string(envLinkSecret+" and each of "+envOldLinkSecrets),
)

// add takes the mistakes that the library has found, one a line.
func (b *builder) add(err error) {
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			b.when(true, "%s", fileTerms.Replace(line))
		}
	}
}

func (b *builder) checkServer() {
	_, _, err := net.SplitHostPort(b.file.Listen)
	b.when(err != nil, `listen must be a host and a port, such as "127.0.0.1:8080"`)
	for _, origin := range b.file.TrustedOrigins {
		// Browsers send an origin in exactly one spelling, and any other would never match.
		u, err := url.Parse(origin)
		b.when(err == nil && (strings.Contains(origin, "*") || origin != strings.ToLower(origin) || u.Scheme == "https" && u.Port() == "443"),
			"trustedOrigins: %q must be in lower case, with no wildcard and no default port", origin)
	}
}

func (b *builder) authority() *auth.Authority {
	rules := auth.Rules(b.file.Auth)
	if err := rules.Check(); err != nil {
		b.when(true, "%v", err)
		return nil
	}
	var key string
	if rules.JWKSURL == "" {
		if key = b.lookup("", envJWTKey); key == "" {
			return nil
		}
	}
	authority, err := auth.New(rules, key)
	b.when(err != nil, "%s %v", envJWTKey, err)
	return authority
}

func (b *builder) addCallbacks(config *belfry.Config) {
	f := b.file
	var client *application.Client
	if f.asksApplication() {
		client = application.New(b.signingSecrets("", envCallbackSecret))
		b.host.closers = append(b.host.closers, client)
	}
	b.client = client
	b.when(f.Tenant != "" && !isURL(f.Tenant), "tenant must be an http or https URL")
	if f.Tenant != "" {
		config.Tenant = client.Tenant(f.Tenant)
	}
	b.addAccess(config, client)
	b.addSources(config, client)
	b.when(f.Directory != "" && !isURL(f.Directory), "directory must be an http or https URL")
	if f.Directory != "" {
		config.Directory, config.Secret = client.Directory(f.Directory), []byte(b.secret("", envLinkSecret))
		if b.reads(envOldLinkSecrets) {
			config.OldSecrets = bytes.Fields([]byte(b.getenv(string(envOldLinkSecrets))))
		}
	}
}

func (b *builder) addChannels(config *belfry.Config) {
	config.Channels, config.Limits = make(map[string]channel.Adapter), make(map[string]channel.Limits)
	for _, name := range slices.Sorted(maps.Keys(b.file.Channels)) {
		b.within = "channels." + name + ": "
		config.Channels[name] = Elsewhere // so that the catalog is still checked if the channel is wrong
		entry := b.file.Channels[name]
		if entry.channelSettings == nil {
			b.when(true, `a channel needs a "type"`)
			continue
		}
		b.secrets = secretsSource{channel: name, url: entry.secretsURL()}
		adapter, err := entry.adapter(b)
		b.when(b.secrets.url != "" && !isURL(b.secrets.url), "secrets must be an http or https URL")
		b.when(b.secrets.url != "" && !b.secrets.used && err == nil, "this type of channel cannot ask for secrets")
		if b.add(err); err != nil {
			continue
		}
		config.Channels[name], config.Limits[name] = adapter, entry.limits()
		if closer, ok := adapter.(io.Closer); ok {
			b.host.closers = append(b.host.closers, closer)
		}
	}
	b.within = ""
}

// Elsewhere stands for a channel whose messages this process does not send.
var Elsewhere = channel.AdapterFunc(func(context.Context, channel.Message) error {
	return errors.New("this process has no adapter for the channel")
})
