package ui

import (
	"net/http"

	"github.com/belfry/belfry/examples/tracker/check"
)

func (s *Site) changeMembers(w http.ResponseWriter, r *http.Request) error {
	switch ctx, project := r.Context(), r.PathValue("id"); r.PathValue("action") {
	case "add":
		return seeOther(w, r, "/", s.Projects.AddMember(ctx, project, r.PostFormValue("user")))
	case "invite":
		return seeOther(w, r, "/", s.Projects.Invite(ctx, project, r.PostFormValue("email")))
	case "remove":
		return seeOther(w, r, "/", s.Projects.RemoveMember(ctx, project, r.PostFormValue("user")))
	}
	return check.ErrNotFound
}
