package erasure

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
)

// eraser takes people out of one payload.
type eraser struct {
	people  []*Person
	payload object
	out     Event
	words   rewriter
	changed bool
}

// removePeople removes them as actor, hint and guest, and so learns which words must go.
func (x *eraser) removePeople() {
	var names, others []string
	erased := make(map[string]bool, len(x.people))
	for _, p := range x.people {
		erased[p.ID] = p.ID != ""
	}
	named := make(map[string]bool)
	if actor := x.out.Actor; erased[actor.ID] {
		x.out.Actor = contract.Actor{ID: Erased, Name: Erased}
		x.payload["actor"] = &value{object{"id": {Erased}, "name": {Erased}}}
		x.changed, named[actor.ID], names = true, true, append(names, actor.Name)
	} else {
		others = append(others, actor.ID, actor.Name)
	}
	x.removeFrom("recipients", func(hint object) bool {
		id := hint.text("userId")
		if named[id] = erased[id]; !named[id] {
			others = append(others, id)
		}
		return named[id]
	})
	x.removeFrom("guests", func(guest object) bool {
		address, name := guest.text("address"), guest.text("name")
		if !slices.ContainsFunc(x.people, func(p *Person) bool { return p.isGuest(address) }) {
			others = append(others, address, name)
			return false
		}
		x.out.DroppedGuests, names = append(x.out.DroppedGuests, address), append(names, name)
		return true
	})

	var ids []string
	for _, p := range x.people {
		x.words.emails, names = append(x.words.emails, p.emails()...), append(names, p.Aliases...)
		if named[p.ID] || p.isSource(x.out.Source) || slices.ContainsFunc(x.out.DroppedGuests, p.isGuest) {
			ids, names = append(ids, p.ID), append(append(names, p.Names...), p.Addresses...)
		}
	}
	x.words.ids, x.words.names, x.words.others = searchable(ids), searchable(names), searchable(others, []string{Erased})
}

// source returns a source without the people. Another record whose id only looks
// like theirs, as task 7 does like user 7, must keep its followers and its history.
func (x *eraser) source(s contract.Source) contract.Source {
	if slices.ContainsFunc(x.people, func(p *Person) bool { return p.isSource(s) }) {
		s.ID = Erased
	}
	s.ID = x.words.emails.replace(s.ID)
	return s
}

func (x *eraser) sources(list []contract.Source) (out []contract.Source) {
	for _, s := range list {
		if s = x.source(s); !slices.Contains(out, s) {
			out = append(out, s)
		}
	}
	return out
}

// isFree reports whether a member had no meaning yet when the event was logged.
func (x *eraser) isFree(key string) bool {
	return x.out.Version == 1 && (key == "groups" || key == "guests" || key == "tag")
}

func (x *eraser) removeFrom(key string, isPerson func(object) bool) {
	if x.isFree(key) {
		return
	}
	items := x.payload[key].items()
	if left := slices.DeleteFunc(items, func(item *value) bool { return isPerson(item.object()) }); len(left) < len(items) {
		x.payload[key].held, x.changed = left, true
	}
}

// rewriteRest goes through the members that Belfry reads by what each means. In the others all text is prose.
func (x *eraser) rewriteRest() {
	x.object(x.payload, func(key string, member *value) {
		if x.isFree(key) {
			key = ""
		}
		switch key {
		case "actor":
			x.record(member, "id", "name")
			x.out.Actor.Name = member.object().text("name")
		case "recipients":
			x.records(member, "userId", "reason")
		case "guests":
			x.records(member, "address", "channel", "name", "locale")
		case "parents", "groups":
			x.records(member, "sourceId", "sourceType", "reason")
		case "tag":
			x.value(member, x.words.emails.replace)
		default:
			x.value(member, x.words.prose)
		}
	})
}

func (x *eraser) records(list *value, id string, keys ...string) {
	for _, item := range list.items() {
		x.record(item, id, keys...)
	}
}

// record rewrites somebody else, or a source. Their id stays unless it is a source that is the person's, and keys lose only email addresses.
func (x *eraser) record(v *value, id string, keys ...string) {
	record := v.object()
	x.object(record, func(key string, member *value) {
		switch {
		case key == id && id == "sourceId":
			x.value(member, func(id string) string {
				return x.source(contract.Source{Type: record.text("sourceType"), ID: id}).ID
			})
		case key == id:
		case !slices.Contains(keys, key):
			x.value(member, x.words.prose)
		case key == "reason" && x.words.emails.occurIn(record.text(key)):
			x.out.DroppedReasons, x.changed = append(x.out.DroppedReasons, record.text(key)), true
			delete(record, key)
		case key != "sourceType":
			x.value(member, x.words.emails.replace)
		}
	})
}

// object drops the members that are filed under an email address of the person, and visits the others.
func (x *eraser) object(members object, visit func(key string, member *value)) {
	for key, member := range members {
		if x.words.emails.occurIn(key) {
			delete(members, key)
			x.changed = true
		} else if member != nil {
			visit(key, member)
		}
	}
}

// value rewrites every string within v.
func (x *eraser) value(v *value, rewrite func(string) string) {
	if v == nil {
		return
	}
	switch held := v.held.(type) {
	case object:
		x.object(held, func(_ string, member *value) { x.value(member, rewrite) })
	case []*value:
		for _, item := range held {
			x.value(item, rewrite)
		}
	case string:
		if text := rewrite(held); text != held {
			v.held, x.changed = text, true
		}
	case jsontext.Value:
		if held.Kind() == '0' && rewrite(string(held)) == Erased { // a long id, written as a number
			v.held, x.changed = Erased, true
		}
	}
}
