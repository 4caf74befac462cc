package erasure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

// Event is the parts of a stored event that can name a person.
type Event struct {
	Source       contract.Source
	Payload      []byte
	Parents      []contract.Source
	Destinations []contract.Destination
	Texts        content.Texts
	Actor        contract.Actor
	// CurrentParents are Parents after the source's later moves.
	CurrentParents []contract.Source
	// Version is 1 if the payload's members groups, guests and tag mean nothing.
	Version int16
	Tag     string
	// Error says why its dispatch has failed.
	Error string

	// What [Erase] has changed that has copies in other tables.
	Renamed                                         []Renamed
	DroppedAddresses, DroppedGuests, DroppedReasons []string
}

// Renamed is a source whose id named a person.
type Renamed struct {
	contract.Source
	NewID string
}

// DecodeEvent reads a stored event.
func DecodeEvent(row db.GetEventsToEraseRow) (Event, error) {
	parents, parentsErr := input.DecodeList[contract.Source](row.Parents)
	current, currentErr := input.DecodeList[contract.Source](row.CurrentParents)
	destinations, destinationsErr := input.DecodeList[contract.Destination](row.Destinations)
	texts, textsErr := content.DecodeTexts(cmp.Or(row.Texts, "{}"))
	var payload struct {
		Actor contract.Actor `json:"actor"`
		Tag   *value         `json:"tag"`
	}
	if err := cmp.Or(parentsErr, currentErr, destinationsErr, textsErr, json.Unmarshal([]byte(row.Payload), &payload)); err != nil {
		return Event{}, fmt.Errorf("read event %d: %w", row.ID, err)
	}
	return Event{
		Source: contract.Source{Type: row.SourceType, ID: row.SourceID}, Payload: []byte(row.Payload), Actor: payload.Actor,
		Parents: parents, CurrentParents: current, Destinations: destinations, Texts: texts, Error: row.ErrorMessage,
		Version: row.Version, Tag: as[string](payload.Tag),
	}, nil
}

// StoredActor is the actor as event_content holds them.
func (e Event) StoredActor() contract.Actor {
	return contract.Actor{ID: e.Actor.ID, Name: content.Clip(e.Actor.Name, contract.MaxIDBytes)}
}

// Erase returns e without some people, and whether it named any of them. Its payload is still
// canonical and valid, so that an event that is waiting can be dispatched to everybody else.
func Erase(e Event, people ...*Person) (_ Event, changed bool, _ error) {
	if len(people) == 0 {
		return e, false, nil
	}
	x := eraser{people: people, out: e}
	if err := json.Unmarshal(e.Payload, &x.payload); err != nil {
		return e, false, err
	}
	x.removePeople()
	x.rewriteRest()

	out := &x.out
	out.Source, out.Parents, out.CurrentParents = x.source(e.Source), x.sources(e.Parents), x.sources(e.CurrentParents)
	out.Tag, out.Destinations, out.Error = x.payload.text("tag"), nil, x.words.prose(e.Error)
	for _, source := range append([]contract.Source{e.Source}, e.Parents...) {
		if newID := x.source(source).ID; newID != source.ID {
			out.Renamed = append(out.Renamed, Renamed{source, newID})
		}
	}
	for _, d := range e.Destinations {
		if x.words.emails.occurIn(d.Address) {
			out.DroppedAddresses = append(out.DroppedAddresses, d.Address)
		} else {
			out.Destinations = append(out.Destinations, d)
		}
	}
	if !x.changed && len(out.Renamed)+len(out.DroppedAddresses) == 0 && slices.Equal(out.CurrentParents, e.CurrentParents) && out.Error == e.Error {
		return e, false, nil
	}
	out.Texts = e.Texts.MapProse(x.words.prose, x.words.emails.occurIn)
	payload, err := json.Marshal(x.payload)
	if err == nil {
		out.Payload, err = input.Canonicalize(payload)
	}
	if err != nil {
		return e, false, err
	}
	return *out, true, nil
}

// SplitByGuests parts people into those who are some of an event's guests, and the rest.
// A guest's unsent message still goes, as it was written, so the first must wait for it.
func SplitByGuests(people []*Person, addresses []string) (guests, rest []*Person) {
	for _, p := range people {
		if slices.ContainsFunc(addresses, p.isGuest) {
			guests = append(guests, p)
		} else {
			rest = append(rest, p)
		}
	}
	return guests, rest
}
