package config

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.yaml.in/yaml/v4"
)

// The secrets that belong to no channel have fixed names.
const (
	envJWTKey         variable = "BELFRY_JWT_KEY"
	envCallbackSecret variable = "BELFRY_CALLBACK_SECRET"
	envLinkSecret     variable = "BELFRY_LINK_SECRET"
	envOldLinkSecrets variable = "BELFRY_OLD_LINK_SECRETS"
)

// standIn has the form of any secret. It takes the place of one that is missing
// or not asked for, so that checking can go on. No host that holds it ever sends.
const standIn = "whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

// variable is the name of an environment variable.
type variable string

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

func (v *variable) UnmarshalYAML(node *yaml.Node) error {
	if !variableName.MatchString(node.Value) { // not quoted: it may be the secret itself
		return errors.New("must be the name of an environment variable, such as SMTP_PASSWORD; secrets stay out of this file")
	}
	*v = variable(node.Value)
	return nil
}

// lookup returns the value of the variable that key names, or "" if there is none to check.
func (b *builder) lookup(key string, name variable) string {
	b.when(name == "", "%s is required", key)
	if name == "" || b.getenv == nil {
		return ""
	}
	value := b.getenv(string(name))
	b.when(value == "", "the environment variable %s is not set", name)
	return value
}

func (b *builder) secret(key string, name variable) string {
	return cmp.Or(b.lookup(key, name), standIn)
}

func (b *builder) secretURL(name variable, allowPrivate bool) string {
	value := b.lookup("urlEnv", name)
	scheme := webScheme(value)
	b.when(scheme == "" && value != "", "%s must hold an https URL", name)
	b.when(scheme == "http" && !allowPrivate, "%s holds an http URL, which needs allowPrivate: true", name)
	return value
}

// signingSecrets returns Standard Webhooks secrets. There are two while one is rotated.
func (b *builder) signingSecrets(key string, name variable) []string {
	const shortest = len("whsec_") + 32 // 24 bytes in base64, as the standard asks
	secrets := strings.Fields(b.secret(key, name))
	wrong := len(secrets) == 0
	for _, secret := range secrets {
		_, err := standardwebhooks.NewWebhook(secret)
		wrong = wrong || err != nil || len(secret) < shortest || !strings.HasPrefix(secret, "whsec_")
	}
	b.when(wrong, `%s must hold "whsec_" and at least 24 bytes in base64`, name)
	return secrets
}

// webScheme returns "http" or "https", or "" if text is not such a URL.
func webScheme(text string) string {
	if u, err := url.Parse(text); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return u.Scheme
	}
	return ""
}
