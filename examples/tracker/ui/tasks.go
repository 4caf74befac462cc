package ui

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/projects"
)

func (s *Site) showProjects(w http.ResponseWriter, r *http.Request) error {
	mine, err := s.Projects.Projects(r.Context())
	if err != nil {
		return err
	}
	tasks, err := s.Projects.Tasks(r.Context())
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "projects.html", "Projects", map[string]any{"Projects": mine, "Tasks": tasks})
}

func (s *Site) showTask(w http.ResponseWriter, r *http.Request) error {
	thread, err := s.Projects.Thread(r.Context(), projects.ParseTaskID(r.PathValue("id")))
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "task.html", thread.Title, thread)
}

func showSettings(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, http.StatusOK, "settings.html", "Settings", nil)
}

func (s *Site) createTask(w http.ResponseWriter, r *http.Request) error {
	in := projects.NewTask{ProjectID: r.PostFormValue("project"), Title: r.PostFormValue("title"), AssigneeID: r.PostFormValue("assignee")}
	if text := r.PostFormValue("due"); text != "" {
		wait, err := time.ParseDuration(text)
		if err != nil {
			return fmt.Errorf("%w: due must be a span of time, such as 24h", check.ErrInvalid)
		}
		in.Due = new(time.Now().Add(wait))
	}
	_, err := s.Projects.CreateTask(r.Context(), in)
	return seeOther(w, r, "/", err)
}

func (s *Site) changeTask(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, id := r.Context(), projects.ParseTaskID(r.PathValue("id"))
	next := fmt.Sprintf("/tasks/%d", id)
	switch r.PathValue("action") {
	case "assign":
		err = s.Projects.Assign(ctx, id, r.PostFormValue("assignee"))
	case "comment":
		// A browser counts a line break as one character, and sends it as two.
		err = s.Projects.Comment(ctx, id, strings.ReplaceAll(r.PostFormValue("body"), "\r\n", "\n"))
	case "complete":
		err = s.Projects.Complete(ctx, id)
	case "delete":
		next, err = "/", s.Projects.Delete(ctx, id)
	default:
		err = check.ErrNotFound
	}
	return seeOther(w, r, next, err)
}

// describeDue says how far off a due date is, which needs no time zone.
func describeDue(due *time.Time) string {
	switch left := time.Until(*due); {
	case left <= 0:
		return "Overdue"
	case left < time.Minute:
		return "Due any moment"
	case left < time.Hour:
		return fmt.Sprintf("Due in %.0f min", left.Minutes())
	case left < 48*time.Hour:
		return fmt.Sprintf("Due in %.0f h", left.Hours())
	default:
		return fmt.Sprintf("Due in %.0f days", left.Hours()/24)
	}
}
