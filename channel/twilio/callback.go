package twilio

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/feedback"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/host"
)

// Module is a *belfry.Module.
type Module = feedback.Module

// Callback returns the handler of Twilio's status callbacks, which suppresses numbers that have
// sent STOP or cannot be texted. Mount it at [Config.CallbackURL], outside your own
// authentication. A nil logger is [slog.Default].
//
// The tenant is part of the URL that Twilio signs, and the signature must be by that tenant's auth token.
func (a *Adapter) Callback(module Module, db host.DB, logger *slog.Logger) http.Handler {
	return feedback.Handler{Provider: "twilio", Module: module, DB: db, AllTenants: true, Log: logger, Read: a.readCallback}
}

func (a *Adapter) readCallback(r *http.Request, body []byte) ([]feedback.Report, error) {
	named := r.URL.Query().Get(reference.Key)
	message, ok := reference.Parse(named)
	if !ok || !utf8.ValidString(message.TenantID) || a.config.CallbackURL == "" {
		return nil, feedback.ErrUnproven
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, feedback.ErrMalformed
	}
	credentials, err := a.credentials(r.Context(), message.TenantID)
	if channel.IsPermanent(err) {
		return nil, feedback.ErrUnproven
	}
	if err != nil {
		return nil, err
	}
	// The configured URL is what was signed. Behind a proxy, the request has another.
	if !slices.ContainsFunc(spellings(a.config.CallbackURL), func(public string) bool {
		return hmac.Equal([]byte(r.Header.Get("X-Twilio-Signature")), sign(credentials.AuthToken, public+"?"+r.URL.RawQuery, form))
	}) {
		return nil, feedback.ErrUnproven
	}
	kind, ok := suppressing[form.Get("ErrorCode")]
	if status := form.Get("MessageStatus"); !ok || (status != "failed" && status != "undelivered") || !numberShape.MatchString(form.Get("To")) {
		return nil, nil
	}
	return []feedback.Report{{Kind: kind, Address: form.Get("To"), Reference: named}}, nil
}

func sign(authToken, publicURL string, form url.Values) []byte {
	mac := hmac.New(sha1.New, []byte(authToken))
	_, _ = io.WriteString(mac, publicURL)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			_, _ = io.WriteString(mac, name+value)
		}
	}
	return base64.StdEncoding.AppendEncode(nil, mac.Sum(nil))
}

// spellings returns a URL without its port and with it. Twilio may sign either.
func spellings(callbackURL string) []string {
	u, _ := url.Parse(callbackURL) // New has checked it
	bare := u.Scheme + "://" + strings.TrimSuffix(u.Host, ":"+u.Port())
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return []string{bare + u.EscapedPath(), bare + ":" + port + u.EscapedPath()}
}

// isCallbackURL takes only a URL that Twilio accepts, and signs as it is written.
func isCallbackURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && outline.Link(text) == text && u.User == nil && u.Path != "" && !strings.ContainsAny(text, "?#") && !strings.Contains(u.Host, "_")
}
