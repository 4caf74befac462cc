package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

//go:embed unsubscribe.html
var unsubscribeHTML string

var unsubscribeTemplate = template.Must(template.New("unsubscribe").Parse(unsubscribeHTML))

// maxFormBytes is ample for the one field of RFC 8058, in either encoding.
const maxFormBytes = 16 << 10

// unsubscribePage is what the template shows.
type unsubscribePage struct {
	// State is "ask", "off", "on", "locked", "nothing", "invalid" or "failed".
	State      string
	Channel    string
	Categories []string
	// SwitchedOff is the user's switch for the whole channel, which no link can undo.
	SwitchedOff bool
	CanUndo     bool
	// Locked is the categories that the tenant has locked on.
	Locked []string
	Nonce  string

	// Name is the tenant's, or else its application's host name.
	Name, LogoURL, SettingsURL string
	Color, TextColor           string

	Language                          string
	Dir                               locale.Direction
	Words                             unsubscribeWords
	Heading, Sentence, LockedSentence string
}

// brand says whose page it is.
func (p *unsubscribePage) brand(site content.Site, requestHost string) {
	p.Name, p.LogoURL, p.SettingsURL = site.Tenant.Name, site.Tenant.LogoURL, site.Absolute(cmp.Or(site.SettingsURL, "/"))
	p.Name = cmp.Or(p.Name, cmp.Or(site.AppURL, site.BaseURL, &url.URL{Host: requestHost}).Hostname())
	p.Color, p.TextColor = site.Tenant.Colors()
}

// word puts the page into the browser's language, or else the catalog's, or else English.
func (p *unsubscribePage) word(acceptLanguage string, catalogLanguage language.Tag) {
	p.Language = cmp.Or(
		locale.BestOf(unsubscribeLanguages, locale.Of(acceptLanguage, catalogLanguage)),
		locale.BestOf(unsubscribeLanguages, locale.Of(catalogLanguage.String(), language.English)), "en")
	p.Dir, p.Words = locale.DirectionOf(language.Make(p.Language)), unsubscribeLanguages[p.Language]
	p.Heading, p.Sentence = p.Words.ByState[p.State][0], p.Words.ByState[p.State][1]
	if p.State == "on" && p.SwitchedOff {
		p.Sentence = p.Words.SwitchedOff
	}
	p.Sentence = strings.Replace(p.Sentence, "%s", p.Dir.Isolate(p.Channel), 1)
	p.LockedSentence = strings.Replace(p.Words.LockedBy, "%s", p.Dir.Isolate(p.Name), 1)
}

// serveUnsubscribe needs no principal and no origin: the token is the proof. A
// GET only asks, because mail scanners follow links. A POST is never redirected.
func (a *API) serveUnsubscribe(w http.ResponseWriter, r *http.Request) {
	page, status := unsubscribePage{State: "invalid"}, http.StatusNotFound
	if link, ok := a.Signer.Verify(r.PathValue("token")); ok {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		var err error
		if page, err = a.applyLink(r, link); err != nil {
			a.logError(r, err)
			page.State, status = "failed", http.StatusInternalServerError
		} else {
			status = http.StatusOK
		}
		site, _ := a.Handlers.SiteOf(r.Context(), link.TenantID) // last, so that a slow host cannot stop an unsubscription
		if page.brand(site, r.Host); link.UserID == "" {
			page.SettingsURL = "" // a guest has no account
		}
	}

	page.Nonce = rand.Text()
	page.word(r.Header.Get("Accept-Language"), a.Handlers.Catalog.Language)
	var body bytes.Buffer
	_ = unsubscribeTemplate.Execute(&body, page) // cannot fail: it prints strings into memory
	w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src 'self' https:; style-src 'nonce-"+page.Nonce+"'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Add("Vary", "Accept-Language")
	w.Header().Set("Referrer-Policy", "no-referrer")
	respond(w, status, "text/html; charset=utf-8", body.Bytes())
}

func (a *API) applyLink(r *http.Request, link token.Unsubscribe) (unsubscribePage, error) {
	ctx := commands.WithAcceptLanguage(asLinkOwner(r.Context(), link), r.Header.Get("Accept-Language"))
	if link.UserID == "" {
		return a.applyGuestLink(ctx, r, link)
	}
	var action commands.LinkAction
	if r.Method == http.MethodPost {
		if action = (*policy.Settings).Unsubscribe; r.PostFormValue("undo") != "" {
			action = (*policy.Settings).Undo
		}
	}
	state, err := a.Handlers.VisitLink(ctx, a.Pool, policy.Link{Channel: link.Channel, Categories: link.Categories}, action)
	page := unsubscribePage{Channel: link.Channel, Categories: state.On, Locked: state.LockedByTenant, CanUndo: state.CanUndo, SwitchedOff: state.SwitchedOff}
	switch {
	case len(state.On) > 0 && action == nil:
		page.State = "ask"
	case len(state.On) > 0:
		page.State = "on"
	case len(state.Off) > 0:
		page.State, page.Categories = "off", state.Off
	case len(state.LockedByTenant) > 0:
		page.State = "locked"
	default:
		page.State = "nothing"
	}
	return page, err
}

// applyGuestLink has one category, since a guest gets no digest.
func (a *API) applyGuestLink(ctx context.Context, r *http.Request, link token.Unsubscribe) (unsubscribePage, error) {
	stop := commands.GuestStop{TenantID: link.TenantID, Channel: link.Channel, Address: link.Address, Category: link.Categories[0]}
	name, stopped, err := a.Handlers.ReadGuestStop(ctx, a.Pool, stop)
	page := unsubscribePage{State: "off", Channel: link.Channel, Categories: []string{name}, CanUndo: true}
	switch {
	case err != nil:
	case r.Method == http.MethodPost:
		if stopped = r.PostFormValue("undo") == ""; !stopped {
			page.State = "on"
		}
		err = commands.SetGuestStop(ctx, a.Pool, stop, stopped)
	case !stopped:
		page.State = "ask"
	}
	return page, err
}

func asLinkOwner(ctx context.Context, link token.Unsubscribe) context.Context {
	return host.WithPrincipal(ctx, host.Principal{TenantID: link.TenantID, ActorID: link.UserID, Scopes: []string{contract.ScopePreferenceSelf}})
}
