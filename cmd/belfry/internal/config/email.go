package config

import (
	"context"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/internal/locale"
)

type emailSettings struct {
	anyChannel  `yaml:",inline"`
	Addr        string                  `yaml:"addr"`
	From        string                  `yaml:"from"`
	Security    security                `yaml:"security"`
	Username    string                  `yaml:"username"`
	PasswordEnv variable                `yaml:"passwordEnv"`
	InboxURL    string                  `yaml:"inboxUrl"`
	InboxPath   string                  `yaml:"inboxPath"`
	Strings     map[string]emailStrings `yaml:"strings"`

	ReplyTo         string            `yaml:"replyTo"`
	Headers         map[string]string `yaml:"headers"`
	SubjectBySource []string          `yaml:"subjectBySource"`
	HelloName       string            `yaml:"helloName"`
	OAuth           *oauthSettings    `yaml:"oauth"`
	DKIM            *dkimSettings     `yaml:"dkim"`
	Feedback        *feedbackSettings `yaml:"feedback"`
}

type security email.Security

func (s *security) UnmarshalYAML(node *yaml.Node) error {
	chosen, err := choose(node, map[string]email.Security{"startTls": email.StartTLS, "implicitTls": email.ImplicitTLS, "noTls": email.NoTLS})
	*s = security(chosen)
	return err
}

// emailStrings is [email.Strings], with {n} where a count goes.
type emailStrings struct {
	Open        string `yaml:"open"`
	OpenInbox   string `yaml:"openInbox"`
	Unsubscribe string `yaml:"unsubscribe"`
	Summary     string `yaml:"summary"`
	More        string `yaml:"more"`
	Omitted     string `yaml:"omitted"`
}

func (s *emailSettings) adapter(b *builder) (channel.Adapter, error) {
	config := email.Config{
		Addr: s.Addr, From: s.From, Security: email.Security(s.Security), InboxURL: s.InboxURL, InboxPath: s.InboxPath,
		ReplyTo: s.ReplyTo, Headers: s.Headers, SubjectBySource: s.SubjectBySource, HelloName: s.HelloName,
	}
	if s.DKIM != nil {
		s.DKIM.apply(b, &config)
	}
	if s.Feedback != nil {
		config.Provider = s.Feedback.provider()
	}
	if s.OAuth != nil {
		b.when(s.Username == "" || s.PasswordEnv != "", "oauth needs a username, and no passwordEnv")
		s.OAuth.apply(b, &config, s.Username)
	} else if s.Username != "" || s.PasswordEnv != "" {
		b.when(s.Username == "", "passwordEnv needs a username")
		login := email.Credentials{Username: s.Username, Password: b.secret("passwordEnv", s.PasswordEnv)}
		config.Credentials = func(context.Context, string, string) (email.Credentials, error) { return login, nil }
	}
	if inFile := config.Credentials; s.Secrets != "" {
		login := askByTenant(b, emailSecrets.value, func(ctx context.Context, tenant string) (email.Credentials, error) {
			if inFile == nil {
				return email.Credentials{}, nil
			}
			return inFile(ctx, tenant, "")
		})
		config.Credentials = func(ctx context.Context, tenant, _ string) (email.Credentials, error) { return login(ctx, tenant) }
	}

	byLanguage := make(map[string]email.Strings)
	for _, mistake := range locale.Each(s.Strings, func(tag language.Tag, t emailStrings) {
		byLanguage[tag.String()] = email.Strings{
			Open: t.Open, OpenInbox: t.OpenInbox, Unsubscribe: t.Unsubscribe,
			Summary: counting(t.Summary), More: counting(t.More), Omitted: counting(t.Omitted),
		}
	}) {
		b.when(true, "strings: %v", mistake)
	}
	config.Strings = func(tag string) email.Strings {
		return locale.Pick(byLanguage, locale.Of(tag, language.English))
	}
	return email.New(config)
}

// counting returns nil for an empty text, which leaves the adapter's own.
func counting(text string) func(int) string {
	if text == "" {
		return nil
	}
	return func(n int) string { return strings.ReplaceAll(text, "{n}", strconv.Itoa(n)) }
}
