package ui

import (
	"context"
	"net/http"
	"regexp"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/host"
)

// session is who a request is from. It is empty outside "/as/".
type session struct {
	Me projects.User
	// Root starts every path of theirs, as in "/as/bob".
	Root     string
	Everyone []projects.User
}

type sessionKey struct{}

func sessionOf(r *http.Request) session {
	s, _ := r.Context().Value(sessionKey{}).(session)
	return s
}

// signIn is NOT AUTHENTICATION: whoever asks for /as/bob/ is Bob, so that one
// browser can be several users at once. Replace the lookup with your own
// sessions, and keep the call to [host.WithPrincipal], which is all Belfry needs.
func (s *Site) signIn(next http.Handler) http.Handler {
	return page(func(w http.ResponseWriter, r *http.Request) error {
		everyone, err := s.People.All(r.Context())
		if err != nil {
			return err
		}
		i := slices.IndexFunc(everyone, func(u projects.User) bool { return u.ID == r.PathValue("user") })
		if i < 0 {
			return check.ErrNotFound
		}
		me, root := everyone[i], "/as/"+everyone[i].ID

		principal := host.Principal{ActorID: me.ID, Scopes: contract.UserScopes()}
		if me.IsAdmin {
			principal.Scopes = append(principal.Scopes, contract.ScopeOperate) // opens the console
		}
		ctx := host.WithPrincipal(r.Context(), principal)
		ctx = context.WithValue(ctx, sessionKey{}, session{me, root, everyone})
		http.StripPrefix(root, next).ServeHTTP(w, r.WithContext(ctx))
		return nil
	})
}

var rootOfPage = regexp.MustCompile(`/as/\w+`)

// askWho serves the links in notifications, which name no user. It goes on as
// the user of the page that had the link, or else asks.
func (s *Site) askWho(w http.ResponseWriter, r *http.Request) error {
	if root := rootOfPage.FindString(r.Referer()); root != "" {
		http.Redirect(w, r, root+r.URL.EscapedPath(), http.StatusFound)
		return nil
	}
	everyone, err := s.People.All(r.Context())
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "who.html", "Who are you?", map[string]any{"Users": everyone, "Path": r.URL.Path})
}
