package content

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/belfry/belfry/channel"
)

// Site is the application as its readers meet it.
type Site struct {
	// AppURL is the application's root, and BaseURL is where Belfry's handler is. Either may be nil.
	AppURL, BaseURL *url.URL
	// SettingsURL is a link to the page where users change their preferences. It may be empty.
	SettingsURL string
	// Tenant is what adapters are told. [Site.For] fills it in.
	Tenant channel.Tenant
}

// maxNameBytes bounds a tenant's name.
const maxNameBytes = 200

// For returns a tenant's own site. A logo or a color that cannot be used is left out, since
// customers type them in, and neither is worth holding up a message. A wrong link is an error.
func (s Site) For(t channel.Tenant) (Site, error) {
	app, appErr := ParseRoot("AppURL", t.AppURL, "https://acme.example.com")
	base, baseErr := ParseRoot("BaseURL", t.BaseURL, "https://acme.example.com/notifications")
	if err := cmp.Or(appErr, baseErr); err != nil {
		return s, err
	}
	s.Tenant = channel.Tenant{Name: Clip(strings.Join(strings.Fields(t.Name), " "), maxNameBytes)}
	if s.AppURL = cmp.Or(app, s.AppURL); s.AppURL != nil {
		s.Tenant.AppURL = s.AppURL.String()
	}
	if s.BaseURL = cmp.Or(base, s.BaseURL); s.BaseURL != nil {
		s.Tenant.BaseURL = s.BaseURL.String()
	}
	if logo := SafeURL(t.LogoURL); logo != "" {
		s.Tenant.LogoURL = s.Absolute(logo)
	}
	s.Tenant.Color, _ = t.Colors()
	return s, nil
}

// ParseRoot reads the URL below which links lie. It returns nil if raw is empty.
func ParseRoot(field, raw, example string) (root *url.URL, err error) {
	if raw == "" {
		return root, nil
	}
	root, err = url.Parse(raw)
	if err != nil || root.Host == "" || root.Scheme != "http" && root.Scheme != "https" || root.RawQuery+root.Fragment != "" {
		return nil, fmt.Errorf("%s must look like %q", field, example)
	}
	return root, nil
}

// InApp returns a link for the application's own pages, where it may stay relative.
func (s Site) InApp(link string) string {
	if s.AppURL == nil {
		return link
	}
	return s.Absolute(link)
}

// Absolute returns "" for a link that would lead nowhere from outside the application.
func (s Site) Absolute(link string) string {
	u, err := url.Parse(link)
	switch {
	case err != nil:
		return ""
	case u.Scheme != "":
	case s.AppURL != nil:
		if u.Host == "" {
			u.Path, u.RawPath = strings.TrimLeft(u.Path, "/"), strings.TrimLeft(u.RawPath, "/")
		}
		u = withEnding(s.AppURL, "/").ResolveReference(u)
	case s.BaseURL != nil:
		u = withEnding(s.BaseURL, "").ResolveReference(u)
	}
	if u.Scheme == "" || u.Host == "" {
		return ""
	}
	return u.String()
}

// withEnding returns u with this in place of its final slashes.
func withEnding(u *url.URL, ending string) *url.URL {
	out := *u
	out.Path, out.RawPath = strings.TrimRight(u.Path, "/")+ending, strings.TrimRight(u.EscapedPath(), "/")+ending
	return &out
}
