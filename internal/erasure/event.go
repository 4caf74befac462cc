package erasure

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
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

	// What erasures have dropped from it. These have copies in other tables.
	DroppedParents                   []contract.Source
	DroppedAddresses, DroppedReasons []string
}

// event returns e without the person. Its payload is still canonical and valid,
// so that an event that is waiting can be dispatched to everybody else.
func (p Person) event(e Event) (out Event, err error) {
	out.Actor, out.DroppedAddresses = e.Actor, slices.Clone(e.DroppedAddresses)
	if out.Actor.ID == p.id {
		out.Actor = contract.Actor{ID: Erased, Name: Erased}
	} else {
		p = p.besides(out.Actor.Name)
	}
	out.Source = p.Source(e.Source)
	for _, parent := range e.Parents {
		if p.Source(parent) != parent {
			out.DroppedParents = append(out.DroppedParents, parent)
		}
		if parent = p.Source(parent); !slices.Contains(out.Parents, parent) {
			out.Parents = append(out.Parents, parent)
		}
	}
	for _, d := range e.Destinations {
		if p.Mentions(d.Address) {
			out.DroppedAddresses = append(out.DroppedAddresses, d.Address)
		} else {
			out.Destinations = append(out.Destinations, d)
		}
	}
	out.Texts = e.Texts.MapProse(p.Text, p.Mentions)
	out.Payload, err = p.payload(e.Payload, &out)
	return out, err
}

// payload leaves other users' ids as they are, even "bob.smith" when "bob" is erased.
func (p Person) payload(payload []byte, out *Event) ([]byte, error) {
	var known struct {
		Actor *struct {
			contract.Actor
			Rest map[string]value `json:",embed"`
		} `json:"actor,omitzero"`
		Recipients []recipient      `json:"recipients,omitzero"`
		Parents    []parent         `json:"parents,omitzero"`
		Data       *value           `json:"data,omitzero"`
		Occurrence *value           `json:"occurrence,omitzero"`
		Rest       map[string]value `json:",embed"`
	}
	if err := json.Unmarshal(payload, &known); err != nil {
		return nil, err
	}
	if actor := known.Actor; actor != nil {
		if actor.ID == p.id {
			actor.Actor, actor.Rest = out.Actor, nil
		}
		p.object(actor.Rest)
	}
	known.Recipients = slices.DeleteFunc(known.Recipients, func(r recipient) bool { return r.UserID == p.id })
	for i := range known.Recipients {
		r := &known.Recipients[i]
		if p.object(r.Rest); p.Mentions(r.Reason) {
			out.DroppedReasons, r.Reason = append(out.DroppedReasons, r.Reason), ""
		}
	}
	for i := range known.Parents {
		known.Parents[i].Source = p.Source(known.Parents[i].Source)
		p.object(known.Parents[i].Rest)
	}
	p.value(known.Data)
	p.value(known.Occurrence)
	p.object(known.Rest)

	text, err := json.Marshal(known)
	if err != nil {
		return nil, err
	}
	return input.Canonicalize(text)
}

type recipient struct {
	contract.Recipient
	Rest map[string]value `json:",embed"`
}

type parent struct {
	contract.Source
	Rest map[string]value `json:",embed"`
}

// value is any JSON, with numbers kept as they were written.
type value struct {
	held any // map[string]value, []value, string or jsontext.Value
}

func (v *value) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '{':
		return hold[map[string]value](v, dec)
	case '[':
		return hold[[]value](v, dec)
	case '"':
		return hold[string](v, dec)
	default:
		return hold[jsontext.Value](v, dec)
	}
}

func hold[T any](v *value, dec *jsontext.Decoder) error {
	var held T
	err := json.UnmarshalDecode(dec, &held)
	v.held = held
	return err
}

func (v value) MarshalJSONTo(enc *jsontext.Encoder) error { return json.MarshalEncode(enc, v.held) }

func (p Person) value(v *value) {
	switch held := cmp.Or(v, new(value)).held.(type) {
	case map[string]value:
		p.object(held)
	case []value:
		for i := range held {
			p.value(&held[i])
		}
	case string:
		v.held = p.Text(held)
	case jsontext.Value:
		if p.Mentions(string(held)) && held.Kind() == '0' { // a long id, written as a number
			v.held = Erased
		}
	}
}

// object drops the members that are filed under the person, as in {"votes": {"bob": 1}}.
func (p Person) object(members map[string]value) {
	for name, member := range members {
		if p.Mentions(name) {
			delete(members, name)
		} else {
			p.value(&member)
			members[name] = member
		}
	}
}
