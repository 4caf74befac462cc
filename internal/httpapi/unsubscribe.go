package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/locale"
)

//go:embed unsubscribe.html
var unsubscribeHTML string

var unsubscribeTemplate = template.Must(template.New("unsubscribe").Parse(unsubscribeHTML))

// maxFormBytes is ample for the one field of RFC 8058, in either encoding.
const maxFormBytes = 16 << 10

// unsubscribePage is what the template shows.
type unsubscribePage struct {
	// State is "ask", "off", "on", "nothing", "invalid" or "failed".
	State      string
	Channel    string
	Categories []string
	// SwitchedOff is the user's switch for the whole channel, which no link can undo.
	SwitchedOff bool
	Nonce       string

	Language          string
	Dir               locale.Direction
	Words             unsubscribeWords
	Heading, Sentence string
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
	}

	page.Nonce = rand.Text()
	page.word(r.Header.Get("Accept-Language"), a.Handlers.Catalog.Language)
	var body bytes.Buffer
	_ = unsubscribeTemplate.Execute(&body, page) // cannot fail: it prints strings into memory
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'nonce-"+page.Nonce+"'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Add("Vary", "Accept-Language")
	w.Header().Set("Referrer-Policy", "no-referrer")
	respond(w, status, "text/html; charset=utf-8", body.Bytes())
}

func (a *API) applyLink(r *http.Request, link token.Unsubscribe) (unsubscribePage, error) {
	ctx := commands.WithAcceptLanguage(asLinkOwner(r.Context(), link), r.Header.Get("Accept-Language"))
	if link.UserID == "" {
		return a.applyGuestLink(ctx, r, link)
	}
	page := unsubscribePage{State: "off", Channel: link.Channel}
	preferences, err := commands.Call[contract.GetPreferencesInput, contract.Preferences](
		ctx, a.Handlers, "getNotificationPreferences", a.Pool, contract.GetPreferencesInput{})
	if err != nil {
		return page, err
	}

	page.SwitchedOff = slices.Contains(preferences.Channels, contract.ChannelSwitch{Channel: link.Channel})

	// The catalog may have changed since the link was made.
	undo := r.Method == http.MethodPost && r.PostFormValue("undo") != ""
	var change contract.SetPreferencesInput
	for _, category := range preferences.Categories {
		for _, cell := range category.Channels {
			if cell.Channel == link.Channel && !cell.Locked && slices.Contains(link.Categories, category.Key) {
				change.Choices = append(change.Choices, contract.Choice{Category: category.Key, Channel: cell.Channel, Enabled: undo})
				page.Categories = append(page.Categories, category.Name)
				if cell.Enabled && r.Method != http.MethodPost {
					page.State = "ask"
				}
			}
		}
	}
	switch {
	case len(change.Choices) == 0:
		page.State = "nothing"
	case r.Method == http.MethodPost:
		if undo {
			page.State = "on"
		}
		_, err = commands.Call[contract.SetPreferencesInput, contract.Preferences](ctx, a.Handlers, "setNotificationPreferences", a.Pool, change)
	}
	return page, err
}

// applyGuestLink has one category, since a guest gets no digest.
func (a *API) applyGuestLink(ctx context.Context, r *http.Request, link token.Unsubscribe) (unsubscribePage, error) {
	stop := commands.GuestStop{TenantID: link.TenantID, Channel: link.Channel, Address: link.Address, Category: link.Categories[0]}
	name, stopped, err := a.Handlers.ReadGuestStop(ctx, a.Pool, stop)
	page := unsubscribePage{State: "off", Channel: link.Channel, Categories: []string{name}}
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
