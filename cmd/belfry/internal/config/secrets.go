package config

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry/belfry/internal/signature"
)

// The secrets that belong to no channel have fixed names.
const (
	envJWTKey         variable = "BELFRY_JWT_KEY"
	envCallbackSecret variable = "BELFRY_CALLBACK_SECRET"
	envLinkSecret     variable = "BELFRY_LINK_SECRET"
	envOldLinkSecrets variable = "BELFRY_OLD_LINK_SECRETS"
)

// standIn takes the place of a secret that is missing or not asked for, so that
// checking can go on. A host that holds it is never run, and it signs no request.
const standIn = "a stand-in, which is no secret"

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

func (b *builder) reads(name variable) bool {
	return b.getenv != nil && (b.only == "" || b.only == name)
}

// lookup returns the value of the variable that key names, or "" if there is none to check.
func (b *builder) lookup(key string, name variable) string {
	b.when(name == "", "%s is required", key)
	if name == "" || !b.reads(name) {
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

// signingSecrets returns Standard Webhooks secrets. There are two while one is
// rotated, and none if the variable is not read: nothing can then be sent.
func (b *builder) signingSecrets(key string, name variable) []string {
	value := b.lookup(key, name)
	secrets := strings.Fields(value)
	wrong := len(secrets) == 0 || slices.ContainsFunc(secrets, func(secret string) bool { return !signature.Valid(secret) })
	b.when(value != "" && wrong, "%s must hold %s", name, signature.SecretForm)
	return secrets
}

// webScheme returns "http" or "https", or "" if text is not such a URL.
func webScheme(text string) string {
	if u, err := url.Parse(text); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return u.Scheme
	}
	return ""
}
