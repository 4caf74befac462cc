package ui

import (
	"net/http"
	"slices"

	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/outbox"
)

// emailPolicy allows the inline styles that mail is made of, and nothing else.
const emailPolicy = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// showSideBySide frames two users' pages beside all that has been sent.
func (s *Site) showSideBySide(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, http.StatusOK, "side-by-side.html", "Belfry demo", s.Outbox.Messages())
}

func (s *Site) showMailbox(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, http.StatusOK, "mail.html", "Mail", s.mailbox(r))
}

func (s *Site) showEmail(w http.ResponseWriter, r *http.Request) error {
	for _, m := range s.mailbox(r) {
		if m.ID == r.PathValue("id") && m.Email != nil {
			writeHTML(w, http.StatusOK, emailPolicy, []byte(m.Email.HTML))
			return nil
		}
	}
	return check.ErrNotFound
}

func (s *Site) mailbox(r *http.Request) []outbox.Message {
	me := sessionOf(r).Me
	return slices.DeleteFunc(s.Outbox.Messages(), func(m outbox.Message) bool { return m.UserID != me.ID })
}
