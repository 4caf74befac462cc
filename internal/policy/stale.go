package policy

import (
	"time"

	"github.com/belfry/belfry/internal/content"
)

// StaleAfter is how long a push or a text is worth sending, if its event has no expiry of its own.
const StaleAfter = 24 * time.Hour

// StaleAt returns when an event is too old for an immediate channel. A delay or a digest
// that somebody has asked for does not count toward its age. A pause or an outage does.
func (s *Settings) StaleAt(category *content.Category, channel string, happened time.Time) time.Time {
	unheld := *s
	unheld.PausedUntil, unheld.QuietFrom, unheld.QuietTo = time.Time{}, 0, 0
	return unheld.Schedule(category, channel, happened, happened).Due.Add(StaleAfter)
}
