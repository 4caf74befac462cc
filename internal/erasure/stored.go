package erasure

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

// details is what an erasure's decision stores until its clean-up ends.
type details struct {
	Aliases     []string `json:"aliases"`
	SourceTypes []string `json:"sourceTypes"`
}

// Encode is how a person is stored, beside their id.
func (p Person) Encode() string {
	stored, _ := json.Marshal(details{p.aliases, p.SourceTypes}) // cannot fail: NewPerson has made the strings valid
	return string(stored)
}

// DecodePerson reverses [Person.Encode].
func DecodePerson(id, stored string) (Person, error) {
	var d details
	err := json.Unmarshal([]byte(stored), &d)
	p := NewPerson(id, d.Aliases...)
	p.SourceTypes = d.SourceTypes
	return p, err
}

// AlsoCalled returns the person with the name that they have as an event's actor, if they are.
func (p Person) AlsoCalled(actor contract.Actor) Person {
	if actor.ID != p.id || actor.Name == "" || slices.Contains(p.aliases, actor.Name) {
		return p
	}
	named := NewPerson(p.id, append(slices.Clone(p.aliases), actor.Name)...)
	named.SourceTypes = p.SourceTypes
	return named
}

// DecodeEvent reads a stored event.
func DecodeEvent(row db.GetEventsToEraseRow) (Event, error) {
	parents, parentsErr := input.DecodeList[contract.Source](row.Parents)
	destinations, destinationsErr := input.DecodeList[contract.Destination](row.Destinations)
	texts, textsErr := content.DecodeTexts(cmp.Or(row.Texts, "{}"))
	var payload struct {
		Actor contract.Actor `json:"actor"`
	}
	if err := cmp.Or(parentsErr, destinationsErr, textsErr, json.Unmarshal([]byte(row.Payload), &payload)); err != nil {
		return Event{}, fmt.Errorf("read event %d: %w", row.ID, err)
	}
	return Event{
		Source: contract.Source{Type: row.SourceType, ID: row.SourceID}, Payload: []byte(row.Payload), Actor: payload.Actor,
		Parents: parents, Destinations: destinations, Texts: texts,
	}, nil
}

// StoredActor is the actor as event_content holds them.
func (e Event) StoredActor() contract.Actor {
	return contract.Actor{ID: e.Actor.ID, Name: content.Clip(e.Actor.Name, contract.MaxIDBytes)}
}

// Erase returns e without the person, and whether it named them.
func (p Person) Erase(e Event) (_ Event, changed bool, _ error) {
	mayName := func(needle string) bool {
		return bytes.Contains(e.Payload, []byte(needle)) || slices.ContainsFunc(e.Destinations, func(d contract.Destination) bool { return p.Mentions(d.Address) })
	}
	if p.Source(e.Source) == e.Source && !slices.ContainsFunc(p.needles, mayName) {
		return e, false, nil
	}
	out, err := p.AlsoCalled(e.Actor).event(e)
	if err != nil || bytes.Equal(out.Payload, e.Payload) && out.Source == e.Source && len(out.Destinations) == len(e.Destinations) {
		return e, false, err
	}
	return out, true, nil
}
