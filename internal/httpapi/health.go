package httpapi

import (
	"errors"
	"net/http"

	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/upkeep"
)

// serveHealth needs no principal, so it names the kind of trouble and no more.
func (a *API) serveHealth(w http.ResponseWriter, r *http.Request) {
	status, text := http.StatusServiceUnavailable, "the database cannot be reached"
	switch err := a.Upkeep.Health(r.Context()); {
	case err == nil:
		status, text = http.StatusOK, "ok"
	case errors.Is(err, queue.ErrSchema):
		text = queue.ErrSchema.Error()
	case errors.Is(err, upkeep.ErrChannelFailing):
		text = upkeep.ErrChannelFailing.Error()
	case errors.Is(err, upkeep.ErrStuck):
		text = upkeep.ErrStuck.Error()
	}
	respond(w, status, "text/plain; charset=utf-8", []byte(text+"\n"))
}
