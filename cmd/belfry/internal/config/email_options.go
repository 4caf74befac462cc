package config

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/email/dkim"
	"github.com/belfry/belfry/channel/email/oauth"
)

type dkimSettings struct {
	Domain   string   `yaml:"domain"`
	Selector string   `yaml:"selector"`
	KeyEnv   variable `yaml:"keyEnv"`
}

func (s *dkimSettings) apply(b *builder, config *email.Config) {
	b.when(s.Domain == "" || s.Selector == "", "dkim needs a domain and a selector")
	if key := b.lookup("dkim.keyEnv", s.KeyEnv); key != "" {
		signer, err := dkim.New(dkim.Config{Domain: s.Domain, Selector: s.Selector, Key: []byte(key)})
		if b.add(err); err == nil {
			config.Sign = signer.Sign
		}
	}
}

type oauthSettings struct {
	TokenURL        string   `yaml:"tokenUrl"`
	ClientID        string   `yaml:"clientId"`
	ClientSecretEnv variable `yaml:"clientSecretEnv"`
	RefreshTokenEnv variable `yaml:"refreshTokenEnv"`
	Scopes          []string `yaml:"scopes"`
}

func (s *oauthSettings) apply(b *builder, config *email.Config, username string) {
	b.when(webScheme(s.TokenURL) != "https", "oauth.tokenUrl must be an https URL")
	b.when(s.ClientID == "", "oauth.clientId is required")
	secret := b.secret("oauth.clientSecretEnv", s.ClientSecretEnv)

	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{
		Timeout: 20 * time.Second,
		// A redirect would take the secret elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	source := (&clientcredentials.Config{ClientID: s.ClientID, ClientSecret: secret, TokenURL: s.TokenURL, Scopes: s.Scopes}).TokenSource(ctx)
	if s.RefreshTokenEnv != "" {
		client := oauth2.Config{ClientID: s.ClientID, ClientSecret: secret, Endpoint: oauth2.Endpoint{TokenURL: s.TokenURL}}
		source = client.TokenSource(ctx, &oauth2.Token{RefreshToken: b.secret("oauth.refreshTokenEnv", s.RefreshTokenEnv)})
	}
	config.Credentials = oauth.Credentials(username, source)
}
