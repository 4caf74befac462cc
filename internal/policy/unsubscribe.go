package policy

import (
	"strings"

	"github.com/belfry/belfry/internal/content"
)

// Link is what an unsubscribe link may turn off.
type Link struct {
	Channel    string
	Categories []string
}

func (l Link) key() string { return strings.Join(l.Categories, "\n") }

// Unsubscription is what it takes to undo a link's change to one choice.
type Unsubscription struct {
	Link string `json:"link"`
	// Chosen says that the user had turned it on themselves, and not inherited it.
	Chosen bool `json:"chosen,omitzero"`
}

// Unsubscribe turns one of a link's categories off, unless it is locked on, or the user has done so already.
func (s *Settings) Unsubscribe(link Link, category *content.Category) {
	enabled, chosen := s.Choices[category.Key][link.Channel]
	if (enabled || !chosen) && !s.Cell(category, link.Channel).LockedOn() {
		s.Choices.set(category.Key, link.Channel, false)
		s.Unsubscribed.set(category.Key, link.Channel, Unsubscription{Link: link.key(), Chosen: chosen})
	}
}

// CanUndo reports whether it is this link that has turned a category off.
func (s *Settings) CanUndo(link Link, category *content.Category) bool {
	return s.Unsubscribed[category.Key][link.Channel].Link == link.key()
}

// Undo puts a category back as it was before this link turned it off.
func (s *Settings) Undo(link Link, category *content.Category) {
	if !s.CanUndo(link, category) {
		return
	}
	if s.Choices.remove(category.Key, link.Channel); s.Unsubscribed[category.Key][link.Channel].Chosen {
		s.Choices.set(category.Key, link.Channel, true)
	}
	s.Unsubscribed.remove(category.Key, link.Channel)
}
