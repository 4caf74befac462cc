package config

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/apns"
	"github.com/belfry/belfry/channel/fcm"
	"github.com/belfry/belfry/channel/twilio"
	"github.com/belfry/belfry/host"
)

// phoneTerms is like fileTerms, for the adapters of this file.
var phoneTerms = strings.NewReplacer(
	"fcm: ", "", "apns: ", "", "twilio: ", "", "Config.TokenURL", "tokenUrl", "Config.CallbackURL", "callbackUrl", "Config.Segments", "segments",
	"Credentials.ServiceAccount", "the variable of serviceAccountEnv",
	"Credentials.TeamID", "teamId", "Credentials.KeyID", "keyId", "Credentials.Key", "the variable of keyEnv", "Credentials.Topic", "topic",
	"Credentials.AccountSID", "accountSid", "Credentials.AuthToken", "authTokenEnv", "Credentials.From", "from",
	"Credentials.APIKeySID", "apiKeySid", "Credentials.APIKeySecret", "apiKeySecretEnv",
)

func inPhoneTerms(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(phoneTerms.Replace(err.Error()))
}

// byTenant reads a channel's own account and those of its tenants. A tenant's is
// whole: it takes nothing from the channel's, which serves those who have none.
func byTenant[A comparable, C any](b *builder, shared A, tenants map[string]A, read func(A) (C, error)) func(context.Context, string) (C, error) {
	b.when(len(tenants) > 0 && !b.file.MultiTenant, "tenants needs multiTenant: true")
	within := b.within
	defer func() { b.within = within }()
	checked := func(account A) C {
		credentials, err := read(account)
		b.add(inPhoneTerms(err))
		return credentials
	}
	var none A
	var fallback C
	if shared != none || len(tenants) == 0 && b.secrets.url == "" {
		fallback = checked(shared)
	}
	own := make(map[string]C)
	for _, tenant := range slices.Sorted(maps.Keys(tenants)) {
		b.within = within + "tenants." + tenant + ": "
		own[tenant] = checked(tenants[tenant])
	}
	return func(_ context.Context, tenant string) (C, error) {
		if credentials, ok := own[tenant]; ok {
			return credentials, nil
		}
		return fallback, nil
	}
}

type fcmAccount struct {
	ServiceAccountEnv variable `yaml:"serviceAccountEnv"`
	ProjectID         string   `yaml:"projectId"`
}

type fcmSettings struct {
	anyChannel `yaml:",inline"`
	Account    fcmAccount            `yaml:",inline"`
	Tenants    map[string]fcmAccount `yaml:"tenants"`
	BaseURL    string                `yaml:"baseUrl"`
	TokenURL   string                `yaml:"tokenUrl"`
}

func (s *fcmSettings) adapter(b *builder) (channel.Adapter, error) {
	lookup := byTenant(b, s.Account, s.Tenants, func(a fcmAccount) (fcm.Credentials, error) {
		c := fcm.Credentials{ServiceAccount: b.lookup("serviceAccountEnv", a.ServiceAccountEnv), ProjectID: a.ProjectID}
		if c.ServiceAccount == "" {
			return c, nil
		}
		return c, c.Check()
	})
	adapter, err := fcm.New(fcm.Config{Credentials: askByTenant(b, fcmSecrets.value, lookup), BaseURL: s.BaseURL, TokenURL: s.TokenURL})
	return adapter, inPhoneTerms(err)
}

type apnsAccount struct {
	TeamID  string   `yaml:"teamId"`
	KeyID   string   `yaml:"keyId"`
	KeyEnv  variable `yaml:"keyEnv"`
	Topic   string   `yaml:"topic"`
	Sandbox bool     `yaml:"sandbox"`
}

type apnsSettings struct {
	anyChannel `yaml:",inline"`
	Account    apnsAccount            `yaml:",inline"`
	Tenants    map[string]apnsAccount `yaml:"tenants"`
	BaseURL    string                 `yaml:"baseUrl"`
}

func (s *apnsSettings) adapter(b *builder) (channel.Adapter, error) {
	lookup := byTenant(b, s.Account, s.Tenants, func(a apnsAccount) (apns.Credentials, error) {
		c := apns.Credentials{TeamID: a.TeamID, KeyID: a.KeyID, Key: b.lookup("keyEnv", a.KeyEnv), Topic: a.Topic, Sandbox: a.Sandbox}
		if c.Key == "" {
			c.Key = standInAppleKey()
		}
		return c, c.Check()
	})
	adapter, err := apns.New(apns.Config{Credentials: askByTenant(b, apnsSecrets.value, lookup), BaseURL: s.BaseURL})
	return adapter, inPhoneTerms(err)
}

// standInAppleKey is like standIn, in the shape that the check wants.
func standInAppleKey() string {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // neither call fails on this curve
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

type twilioAccount struct {
	AccountSID      string   `yaml:"accountSid"`
	AuthTokenEnv    variable `yaml:"authTokenEnv"`
	APIKeySID       string   `yaml:"apiKeySid"`
	APIKeySecretEnv variable `yaml:"apiKeySecretEnv"`
	From            string   `yaml:"from"`
}

type twilioSettings struct {
	anyChannel  `yaml:",inline"`
	Account     twilioAccount            `yaml:",inline"`
	Tenants     map[string]twilioAccount `yaml:"tenants"`
	Segments    int                      `yaml:"segments"`
	CallbackURL string                   `yaml:"callbackUrl"`
	BaseURL     string                   `yaml:"baseUrl"`
}

func (s *twilioSettings) adapter(b *builder) (channel.Adapter, error) {
	lookup := byTenant(b, s.Account, s.Tenants, func(a twilioAccount) (twilio.Credentials, error) {
		c := twilio.Credentials{AccountSID: a.AccountSID, APIKeySID: a.APIKeySID, From: a.From}
		if a.AuthTokenEnv != "" || a.APIKeySID == "" || s.CallbackURL != "" {
			c.AuthToken = b.secret("authTokenEnv", a.AuthTokenEnv)
		}
		if a.APIKeySecretEnv != "" {
			c.APIKeySecret = b.secret("apiKeySecretEnv", a.APIKeySecretEnv)
		}
		return c, c.Check()
	})
	adapter, err := twilio.New(twilio.Config{Credentials: askByTenant(b, twilioSecrets.value, lookup), Segments: s.Segments, CallbackURL: s.CallbackURL, BaseURL: s.BaseURL})
	return adapter, inPhoneTerms(err)
}

// addTwilioCallbacks mounts each beside the mail providers' webhooks.
func (b *builder) addTwilioCallbacks(channels map[string]channel.Adapter, db host.DB, log *slog.Logger) {
	for name, adapter := range channels {
		if texts, ok := adapter.(*twilio.Adapter); ok {
			b.host.feedback["/feedback/"+name] = texts.Callback(b.host.Module, db, log)
		}
	}
}
