package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/discord"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/channel/teams"
	"github.com/belfry/belfry/channel/webhook"
)

// channelEntry is one of the file's channels. Its type decides which keys it may have.
type channelEntry struct{ channelSettings }

type channelSettings interface {
	adapter(b *builder) (channel.Adapter, error)
	limits() channel.Limits
	secretsURL() string
}

func (e *channelEntry) UnmarshalYAML(node *yaml.Node) (err error) {
	var head struct {
		Type yaml.Node `yaml:"type"`
	}
	if err := node.Load(&head); err != nil {
		return err
	}
	e.channelSettings, err = choose(&head.Type, map[string]channelSettings{
		"fcm": new(fcmSettings), "apns": new(apnsSettings), "twilio": new(twilioSettings),
		"email": new(emailSettings), "slack": new(slackSettings), "webhook": new(webhookSettings),
		"teams": new(chatSettings), "discord": new(chatSettings), "webpush": new(webPushSettings),
	})
	if err != nil {
		return fmt.Errorf(`a channel needs a "type": %w`, err)
	}
	return node.Load(e.channelSettings, yaml.WithKnownFields())
}

// anyChannel holds the keys that every type has.
type anyChannel struct {
	Type    string `yaml:"type"`
	Secrets string `yaml:"secrets"`
	Limits  struct {
		Concurrency int      `yaml:"concurrency"`
		PerSecond   float64  `yaml:"perSecond"`
		Timeout     duration `yaml:"timeout"`
		Throttle    struct {
			Messages int      `yaml:"messages"`
			Per      duration `yaml:"per"`
		} `yaml:"throttle"`
	} `yaml:"limits"`
}

func (c anyChannel) secretsURL() string { return c.Secrets }

func (c anyChannel) limits() channel.Limits {
	l := c.Limits
	return channel.Limits{
		Concurrency: l.Concurrency, PerSecond: l.PerSecond, Timeout: time.Duration(l.Timeout),
		Throttle: channel.Throttle{Messages: l.Throttle.Messages, Per: time.Duration(l.Throttle.Per)},
	}
}

type slackSettings struct {
	anyChannel     `yaml:",inline"`
	TokenEnv       variable            `yaml:"tokenEnv"`
	TenantTokenEnv map[string]variable `yaml:"tenantTokenEnv"`
	BaseURL        string              `yaml:"baseUrl"`
}

func (s *slackSettings) adapter(b *builder) (channel.Adapter, error) {
	if len(s.TenantTokenEnv) > 0 && !b.file.MultiTenant {
		return nil, errors.New("tenantTokenEnv needs multiTenant: true")
	}
	var shared string
	if s.TokenEnv != "" || len(s.TenantTokenEnv) == 0 && s.Secrets == "" {
		shared = b.secret("tokenEnv", s.TokenEnv)
	}
	tokens := make(map[string]string)
	for _, tenant := range slices.Sorted(maps.Keys(s.TenantTokenEnv)) {
		tokens[tenant] = b.secret("tenantTokenEnv."+tenant, s.TenantTokenEnv[tenant])
	}
	token := askByTenant(b, slackSecrets.value, func(_ context.Context, tenant string) (string, error) { return cmp.Or(tokens[tenant], shared), nil })
	return slack.New(slack.Config{BaseURL: s.BaseURL, Token: func(ctx context.Context, tenant, _ string) (string, error) { return token(ctx, tenant) }})
}

// endpoint gives a name to a URL. Each belongs to one tenant, so that no other can post to it.
type endpoint struct {
	Address string   `yaml:"address"`
	Tenant  string   `yaml:"tenant"`
	URLEnv  variable `yaml:"urlEnv"`
}

// addressBook holds what each tenant's addresses stand for.
type addressBook[T any] map[[2]string]T

func (book addressBook[T]) add(b *builder, e endpoint, value T) {
	key := [2]string{e.Tenant, e.Address}
	_, taken := book[key]
	b.when(e.Address == "", "each endpoint needs an address")
	b.when(taken, "the endpoint %q is listed twice", e.Address)
	b.when(b.file.MultiTenant != (e.Tenant != ""), "the endpoint %q must have a tenant if multiTenant is true, and only then", e.Address)
	book[key] = value
}

func (book addressBook[T]) find(_ context.Context, tenant, address string) (T, error) {
	value, ok := book[[2]string{tenant, address}]
	if !ok {
		return value, channel.Permanent(errors.New("the channel has no endpoint with this address"))
	}
	return value, nil
}

// chatSettings serves Teams and Discord, where a URL is all there is to know.
type chatSettings struct {
	anyChannel          `yaml:",inline"`
	AllowPrivate        bool       `yaml:"allowPrivate"`
	Endpoints           []endpoint `yaml:"endpoints"`
	PostsPerFiveMinutes int        `yaml:"postsPerFiveMinutes"`
}

func (s *chatSettings) adapter(b *builder) (channel.Adapter, error) {
	book := make(addressBook[string])
	for _, e := range s.Endpoints {
		book.add(b, e, b.secretURL(e.URLEnv, s.AllowPrivate))
	}
	find := askByAddress(b, chatSecrets.value, book.find)
	if s.Type == "teams" {
		return teams.New(teams.Config{WebhookURL: find, AllowPrivate: s.AllowPrivate, PostsPerFiveMinutes: s.PostsPerFiveMinutes})
	}
	b.when(s.PostsPerFiveMinutes != 0, "postsPerFiveMinutes is only for teams")
	return discord.New(discord.Config{WebhookURL: find, AllowPrivate: s.AllowPrivate})
}

type webhookSettings struct {
	anyChannel   `yaml:",inline"`
	AllowPrivate bool `yaml:"allowPrivate"`
	Endpoints    []struct {
		endpoint  `yaml:",inline"`
		SecretEnv variable `yaml:"secretEnv"`
	} `yaml:"endpoints"`
}

func (s *webhookSettings) adapter(b *builder) (channel.Adapter, error) {
	book := make(addressBook[webhook.Endpoint])
	for _, e := range s.Endpoints {
		book.add(b, e.endpoint, webhook.Endpoint{URL: b.secretURL(e.URLEnv, s.AllowPrivate), Secrets: b.signingSecrets("secretEnv", e.SecretEnv)})
	}
	return webhook.New(webhook.Config{Endpoint: askByAddress(b, webhookSecrets.value, book.find), AllowPrivate: s.AllowPrivate})
}
