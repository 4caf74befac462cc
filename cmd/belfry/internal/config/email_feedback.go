package config

import (
	"log/slog"
	"maps"
	"net/http"
	"slices"

	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/email/postmark"
	"github.com/belfry/belfry/channel/email/sendgrid"
	"github.com/belfry/belfry/channel/email/ses"
	"github.com/belfry/belfry/host"
)

// feedbackSettings names the provider that reports an email channel's bounces, and its proof.
type feedbackSettings struct {
	// With multiTenant, one of these two says whose account at the provider it is.
	Tenant     string `yaml:"tenant"`
	AllTenants bool   `yaml:"allTenants"`

	SES *struct {
		TopicARNs []string `yaml:"topicArns"`
	} `yaml:"ses"`
	Postmark *struct {
		PasswordEnv variable `yaml:"passwordEnv"`
	} `yaml:"postmark"`
	SendGrid *struct {
		PublicKey string `yaml:"publicKey"`
	} `yaml:"sendgrid"`
}

// provider is zero unless exactly one is named.
func (s *feedbackSettings) provider() email.Provider {
	return map[[3]bool]email.Provider{
		{true, false, false}: email.SES, {false, true, false}: email.Postmark, {false, false, true}: email.SendGrid,
	}[[3]bool{s.SES != nil, s.Postmark != nil, s.SendGrid != nil}]
}

// addFeedback builds the handlers, which need the module.
func (b *builder) addFeedback(db host.DB, log *slog.Logger) {
	b.host.feedback = make(map[string]http.Handler)
	for _, name := range slices.Sorted(maps.Keys(b.file.Channels)) {
		settings, ok := b.file.Channels[name].channelSettings.(*emailSettings)
		if !ok || settings.Feedback == nil {
			continue
		}
		b.within = "channels." + name + ": feedback: "
		s, module := settings.Feedback, b.host.Module
		b.when(b.file.MultiTenant && (s.Tenant != "") == s.AllTenants, "must have either tenant or allTenants, since multiTenant is true")
		b.when(!b.file.MultiTenant && s.Tenant != "", "tenant needs multiTenant")
		var handler http.Handler
		var err error
		switch s.provider() {
		case email.SES:
			handler, err = ses.New(module, db, ses.Config{TopicARNs: s.SES.TopicARNs, TenantID: s.Tenant, AllTenants: s.AllTenants, Logger: log})
		case email.Postmark:
			password := b.secret("postmark.passwordEnv", s.Postmark.PasswordEnv)
			handler, err = postmark.New(module, db, postmark.Config{Password: password, TenantID: s.Tenant, AllTenants: s.AllTenants, Logger: log})
		case email.SendGrid:
			handler, err = sendgrid.New(module, db, sendgrid.Config{PublicKey: s.SendGrid.PublicKey, TenantID: s.Tenant, AllTenants: s.AllTenants, Logger: log})
		default:
			b.when(true, "must have exactly one of ses, postmark and sendgrid")
		}
		b.add(err)
		b.host.feedback["/feedback/"+name] = handler
	}
	b.within = ""
}

// Handler serves the module behind its tokens, and the mail providers' webhooks,
// which bring a proof of their own.
func (h *Host) Handler() http.Handler {
	api := h.Authority.Middleware(h.Module.Handler())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, ok := h.feedback[r.URL.Path]
		if !ok {
			handler = api
		}
		handler.ServeHTTP(w, r)
	})
}
