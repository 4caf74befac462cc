// Package policy decides who is told of an event, by which channel, and when.
// It is pure functions over plain values; the executors read and write for it.
package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

// Audience is what is known about who might hear of an event.
type Audience struct {
	// Silent is the actor, or empty if they should hear of it too.
	Silent string
	// Hints is in the producer's order.
	Hints []contract.Recipient
	// Followers holds those of the source, then those of each parent, nearest first.
	Followers []Followers
	// RetractedFrom lists users who lost the source while the event waited.
	RetractedFrom []string
	// AllReasons asks for each candidate's other reasons too. They matter only if reasons have categories of their own.
	AllReasons bool
}

// Followers is the users who follow or have muted one source, sorted by id.
type Followers struct {
	UserIDs []string
	Muted   []bool
}

// Reason is why a user is in an audience.
type Reason struct {
	Name string
	// Hinted says that the event names them or their group, so that no mute stops it.
	Hinted bool
}

// Candidate is a user whom an event was considered for.
type Candidate struct {
	UserID string
	// Reason is their most direct, and OtherReasons follow it in order.
	Reason       Reason
	OtherReasons []Reason
	// Withheld says why they are not told, or is empty.
	Withheld contract.Code
}

// Next returns up to limit candidates whose ids follow after, in order, and
// whether more remain. Each of Followers must hold its first limit+1 users
// that follow after, or all that it has.
//
// The audience is hints ∪ (followers − muted) − actor. A hint beats a mute, and
// otherwise the nearest source that the user has a say on decides.
func (a Audience) Next(after string, limit int) (candidates []Candidate, more bool) {
	hints := slices.DeleteFunc(slices.Clone(a.Hints), func(r contract.Recipient) bool { return r.UserID <= after })
	slices.SortStableFunc(hints, func(a, b contract.Recipient) int { return strings.Compare(a.UserID, b.UserID) })
	sources := slices.Clone(a.Followers)
	size := len(hints)
	for _, f := range sources {
		size += len(f.UserIDs)
	}
	candidates = make([]Candidate, 0, min(size, limit))

	for {
		// Merge the sorted lists, by taking the lowest id from each that starts with it.
		var c Candidate
		if len(hints) > 0 {
			c.UserID = hints[0].UserID
		}
		for _, f := range sources {
			if len(f.UserIDs) > 0 && (c.UserID == "" || f.UserIDs[0] < c.UserID) {
				c.UserID = f.UserIDs[0]
			}
		}
		if c.UserID == "" || len(candidates) == limit {
			return candidates, c.UserID != ""
		}
		for ; len(hints) > 0 && hints[0].UserID == c.UserID; hints = hints[1:] {
			a.addReason(&c, Reason{Name: cmp.Or(hints[0].Reason, contract.ReasonDirect), Hinted: true})
		}
		nearest := true
		for distance, f := range sources {
			if len(f.UserIDs) == 0 || f.UserIDs[0] != c.UserID {
				continue
			}
			if nearest && (!f.Muted[0] || !c.Reason.Hinted) {
				if a.addReason(&c, following(distance)); f.Muted[0] {
					c.Withheld = contract.CodeMuted
				}
			}
			sources[distance], nearest = Followers{f.UserIDs[1:], f.Muted[1:]}, false
		}
		candidates = append(candidates, a.withhold(c))
	}
}

// Members returns the candidates of one page of a group.
func (a Audience) Members(userIDs []string, reason string) []Candidate {
	candidates := make([]Candidate, len(userIDs))
	for i, id := range userIDs {
		candidates[i] = a.withhold(Candidate{UserID: id, Reason: Reason{Name: reason, Hinted: true}})
	}
	return candidates
}

func (a Audience) addReason(c *Candidate, reason Reason) {
	if c.Reason.Name == "" {
		c.Reason = reason
	} else if a.AllReasons {
		c.OtherReasons = append(c.OtherReasons, reason)
	}
}

func (a Audience) withhold(c Candidate) Candidate {
	if c.UserID == a.Silent {
		c.Withheld = contract.CodeIsActor
	} else if slices.Contains(a.RetractedFrom, c.UserID) {
		c.Withheld = contract.CodeRetracted
	}
	return c
}

// Muted reports whether a user's subscriptions withhold an event that does not name them.
// Each of subscriptions holds that user or nobody, for the source and then each parent.
func Muted(subscriptions []Followers) bool {
	candidates, _ := Audience{Followers: subscriptions}.Next("", 1)
	return len(candidates) > 0 && candidates[0].Withheld == contract.CodeMuted
}

func following(distance int) Reason {
	if distance > 0 {
		return Reason{Name: contract.ReasonFollowingParent}
	}
	return Reason{Name: contract.ReasonFollowing}
}

// ReachesFollowers reports whether an audience is more than the hinted recipients.
func ReachesFollowers(audience catalog.Audience) bool {
	return audience != catalog.HintedOnly && audience != catalog.HintedReaders
}

// SourceToCheck returns the source that a user must be able to read to hear of an
// event, given the event's source and then its parents. With no parent to ask
// about, ParentReaders falls back on the source, which errs towards silence.
func SourceToCheck(audience catalog.Audience, sources []contract.Source) (source contract.Source, checked bool) {
	if audience == catalog.ParentReaders && len(sources) > 1 {
		return sources[1], true
	}
	return sources[0], audience != catalog.HintedOnly
}
