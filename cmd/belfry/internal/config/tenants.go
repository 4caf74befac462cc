package config

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/belfry/belfry/channel/apns"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/fcm"
	"github.com/belfry/belfry/channel/twilio"
	"github.com/belfry/belfry/channel/webhook"
	"github.com/belfry/belfry/cmd/belfry/internal/application"
)

// The application's replies to the question "secrets", by type of channel.
type (
	slackSecrets struct {
		Token string `json:"token"`
	}
	chatSecrets struct {
		URL string `json:"url"`
	}
	webhookSecrets struct {
		URL     string   `json:"url"`
		Secrets []string `json:"secrets"`
	}
	emailSecrets struct {
		Username string `json:"username"`
		Password string `json:"password"`
		Token    string `json:"token"`
	}
	fcmSecrets struct {
		ServiceAccount string `json:"serviceAccount"`
		ProjectID      string `json:"projectId"`
	}
	apnsSecrets struct {
		TeamID  string `json:"teamId"`
		KeyID   string `json:"keyId"`
		Key     string `json:"key"`
		Topic   string `json:"topic"`
		Sandbox bool   `json:"sandbox"`
	}
	twilioSecrets struct {
		AccountSID   string `json:"accountSid"`
		AuthToken    string `json:"authToken"`
		APIKeySID    string `json:"apiKeySid"`
		APIKeySecret string `json:"apiKeySecret"`
		From         string `json:"from"`
	}
)

func (s slackSecrets) value() string              { return s.Token }
func (s chatSecrets) value() string               { return s.URL }
func (s webhookSecrets) value() webhook.Endpoint  { return webhook.Endpoint(s) }
func (s emailSecrets) value() email.Credentials   { return email.Credentials(s) }
func (s fcmSecrets) value() fcm.Credentials       { return fcm.Credentials(s) }
func (s apnsSecrets) value() apns.Credentials     { return apns.Credentials(s) }
func (s twilioSecrets) value() twilio.Credentials { return twilio.Credentials(s) }

// secretsSource is where the channel that is being built asks for tenants' secrets.
type secretsSource struct {
	channel, url string
	used         bool
}

func (f *File) asksAboutTenants() bool {
	return f.Tenant != "" || slices.ContainsFunc(slices.Collect(maps.Values(f.Channels)), func(e channelEntry) bool {
		return e.channelSettings != nil && e.secretsURL() != ""
	})
}

// askByAddress puts the application's answer before the file's. A failure never falls
// back on the file, which would send a customer's message through another's account.
func askByAddress[Reply, T any](b *builder, value func(Reply) T, inFile application.Lookup[T]) application.Lookup[T] {
	if b.secrets.used = true; b.secrets.url == "" {
		return inFile
	}
	ask := application.Secrets[Reply](b.client, b.secrets.url, b.secrets.channel)
	return func(ctx context.Context, tenant, address string) (T, error) {
		reply, err := ask(ctx, tenant, address)
		if err == nil && reflect.ValueOf(reply).IsZero() {
			return inFile(ctx, tenant, address)
		}
		return value(reply), err
	}
}

// askByTenant is for an account that serves all of a tenant's addresses.
func askByTenant[Reply, T any](b *builder, value func(Reply) T, inFile func(context.Context, string) (T, error)) func(context.Context, string) (T, error) {
	ask := askByAddress(b, value, func(ctx context.Context, tenant, _ string) (T, error) { return inFile(ctx, tenant) })
	return func(ctx context.Context, tenant string) (T, error) { return ask(ctx, tenant, "") }
}
