package policy

import (
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
)

// Route is under which reason and category an event reaches a user on one channel.
type Route struct {
	Reason
	Category *content.Category
	// Blocked says why it does not, or is empty.
	Blocked contract.Code
}

// Route picks the most direct of a user's reasons whose category allows the channel. If
// none does, it prefers one that somebody has turned off, since that is worth explaining.
func (s *Settings) Route(kind *content.EventType, c Candidate, channel string) Route {
	route := func(reason Reason) Route {
		category := kind.CategoryFor(reason.Name)
		return Route{reason, category, s.Blocks(category, channel)}
	}
	best := route(c.Reason)
	for _, reason := range c.OtherReasons {
		if best.Blocked == "" {
			break
		}
		if other := route(reason); other.Blocked == "" || best.Blocked == contract.CodeChannelOff && other.Blocked != contract.CodeChannelOff {
			best = other
		}
	}
	return best
}

// Channels returns those that any of a user's reasons' categories offers.
func Channels(kind *content.EventType, c Candidate) []string {
	channels := kind.CategoryFor(c.Reason.Name).Offered
	for _, reason := range c.OtherReasons {
		for _, name := range kind.CategoryFor(reason.Name).Offered {
			if !slices.Contains(channels, name) {
				channels = append(slices.Clip(channels), name)
			}
		}
	}
	return channels
}
