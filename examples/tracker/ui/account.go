package ui

import "net/http"

func (s *Site) requestReset(w http.ResponseWriter, r *http.Request) error {
	return seeOther(w, r, "/mail", s.Projects.RequestReset(r.Context()))
}

func (s *Site) showReset(w http.ResponseWriter, r *http.Request) error {
	name, err := s.Projects.ResetOwner(r.Context(), r.PathValue("token"))
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "reset.html", "Reset your password", name)
}
