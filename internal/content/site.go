package content

import (
	"net/url"
	"strings"
)

// Site is the application as its readers meet it.
type Site struct {
	// AppURL is the application's root, and BaseURL is where Belfry's handler is. Either may be nil.
	AppURL, BaseURL *url.URL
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
