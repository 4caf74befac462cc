// Package ui is the tracker's pages, rendered on the server. The bell, the
// follow buttons and the settings page are Belfry's web components.
package ui

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"

	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/invoices"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/host"
)

//go:embed static templates
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"due": describeDue}).ParseFS(files, "templates/*.html"))

// contentPolicy allows nothing inline, and nothing from another site.
const contentPolicy = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'self'"

// Site is the web application.
type Site struct {
	App      *host.App
	Projects *projects.Module
	Invoices *invoices.Module
	People   projects.People
	Outbox   *outbox.Outbox
}

// Handler returns the routes.
func (s *Site) Handler() http.Handler {
	modules := s.App.Handler()

	signedIn := http.NewServeMux()
	signedIn.Handle("/notifications/", modules)
	signedIn.Handle("GET /{$}", page(s.showProjects))
	signedIn.Handle("GET /tasks/{id}", page(s.showTask))
	signedIn.Handle("GET /settings", page(showSettings))
	signedIn.Handle("POST /reset", page(s.requestReset))
	signedIn.Handle("GET /mail", page(s.showMailbox))
	signedIn.Handle("GET /mail/{id}", page(s.showEmail))
	signedIn.Handle("POST /tasks", page(s.createTask))
	signedIn.Handle("POST /tasks/{id}/{action}", page(s.changeTask))
	signedIn.Handle("GET /projects/{id}", page(s.showProjects))
	signedIn.Handle("POST /projects/{id}/{action}", page(s.changeMembers))
	signedIn.Handle("GET /invoices", page(s.showInvoices))
	signedIn.Handle("GET /invoices/{id}", page(s.showInvoice))
	signedIn.Handle("POST /invoices", page(s.submitInvoice))
	signedIn.Handle("POST /invoices/{id}/{action}", page(s.decideInvoice))

	mux := http.NewServeMux()
	mux.Handle("/as/{user}/", s.signIn(http.NewCrossOriginProtection().Handler(signedIn)))
	// With no principal, Belfry refuses commands but honours unsubscribe links.
	mux.Handle("/notifications/", modules)
	mux.Handle("GET /notifications/console/{$}", http.RedirectHandler("/as/ada/notifications/console/", http.StatusFound))
	mux.Handle("GET /{$}", page(s.showSideBySide))
	for _, records := range []string{"tasks", "projects", "invoices"} {
		mux.Handle("GET /"+records+"/{id}", page(s.askWho))
	}
	mux.Handle("GET /reset/{token}", page(s.showReset))
	mux.Handle("GET /mail/{id}", page(s.showEmail)) // a guest's
	mux.Handle("GET /static/", http.FileServerFS(files))
	return mux
}

// page is a handler whose error becomes a page.
type page func(http.ResponseWriter, *http.Request) error

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := p(w, r)
	status, message := http.StatusInternalServerError, "Something went wrong. The server's log says what."
	switch {
	case err == nil, r.Context().Err() != nil:
		return
	case errors.Is(err, check.ErrInvalid):
		status, message = http.StatusBadRequest, err.Error()
	case errors.Is(err, check.ErrNotFound):
		status, message = http.StatusNotFound, "It has been deleted, or it is not yours to see."
	default:
		slog.ErrorContext(r.Context(), "page failed", "route", r.Pattern, "error", err)
	}
	if err := render(w, r, status, "error.html", http.StatusText(status), message); err != nil {
		http.Error(w, message, status)
	}
}

// seeOther ends a form's request: with its error, or else on the user's page at path.
func seeOther(w http.ResponseWriter, r *http.Request, path string, err error) error {
	if err == nil {
		http.Redirect(w, r, sessionOf(r).Root+path, http.StatusSeeOther)
	}
	return err
}

// render executes a template with the session, the page's Title, and its Data.
func render(w http.ResponseWriter, r *http.Request, status int, name, title string, data any) error {
	var body bytes.Buffer
	err := templates.ExecuteTemplate(&body, name, struct {
		session
		Title string
		Data  any
	}{sessionOf(r), title, data})
	if err == nil {
		writeHTML(w, status, contentPolicy, body.Bytes())
	}
	return err
}

func writeHTML(w http.ResponseWriter, status int, policy string, body []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone cannot be told
}
