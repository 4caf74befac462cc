package erasure

import (
	"slices"
	"sort"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/internal/db"
)

// Index finds which of a tenant's erasures a text concerns. It reads a text once, however many they are.
type Index struct {
	needles []needle // in order
	// starts has a bit for the first two bytes of each needle.
	starts [1 << 16 / 64]uint64
}

// needle is text, in lower case, without which an event cannot name a person.
type needle struct {
	text   string
	person *Person
}

// NewIndex indexes the ids, addresses and aliases of some people.
func NewIndex(people ...*Person) *Index {
	x := new(Index)
	add := func(p *Person, text string) {
		x.needles = append(x.needles, needle{lowerASCII(text), p})
	}
	for _, p := range people {
		if p.ID != "" {
			add(p, asMember(p.ID))
		}
		for _, term := range slices.Concat(p.emails(), p.Aliases, p.Addresses) {
			if term = strings.TrimSpace(term); term == "" {
				continue
			}
			add(p, term)
			if inJSON := quote(term); len(inJSON) != len(term)+2 {
				add(p, inJSON[1:len(inJSON)-1])
			}
		}
	}
	slices.SortFunc(x.needles, func(a, b needle) int { return strings.Compare(a.text, b.text) })
	x.needles = slices.Compact(x.needles)
	for _, n := range x.needles {
		first, last := start(n.text), start(n.text)
		if len(n.text) == 1 { // any byte may follow
			last |= 0xff
		}
		for bit := first; bit <= last; bit++ {
			x.starts[bit/64] |= 1 << (bit % 64)
		}
	}
	return x
}

func start(text string) uint {
	if len(text) == 1 {
		return uint(text[0]) << 8
	}
	return uint(text[0])<<8 | uint(text[1])
}

// asMember is an id as the value of a member of canonical JSON. So the user "ren" is not found in "parents".
func asMember(id string) string { return ":" + quote(id) }

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced, which is all that can go wrong
	return string(quoted)
}

// In returns those whom some texts may name. It errs only towards too many.
func (x *Index) In(texts ...string) (found []*Person) {
	for _, text := range texts {
		// The first round undoes JSON's escapes, and the second Markdown's.
		for round, before := 0, ""; round <= 2 && text != before; round++ {
			found = x.appendWithin(found, lowerASCII(text))
			before, text = text, unescape(text)
		}
	}
	return found
}

func (x *Index) appendWithin(found []*Person, text string) []*Person {
	for ; text != ""; text = text[1:] {
		if bit := start(text); x.starts[bit/64]&(1<<(bit%64)) != 0 {
			found = x.appendStarting(found, text)
		}
	}
	return found
}

// appendStarting adds the people with a needle that text starts with. The last needle that
// sorts no later than text shares the most with it, and no other prefix is longer than what they share.
func (x *Index) appendStarting(found []*Person, text string) []*Person {
	for rest := x.needles; text != ""; {
		last := sort.Search(len(rest), func(i int) bool { return rest[i].text > text }) - 1
		if last < 0 {
			break
		}
		n, shared := rest[last], 0
		for shared < min(len(n.text), len(text)) && n.text[shared] == text[shared] {
			shared++
		}
		if shared == len(n.text) && !slices.Contains(found, n.person) {
			found = append(found, n.person)
		}
		rest, text = rest[:last], text[:shared]
	}
	return found
}

// InRow returns those whose erasures cover an event, and whom it may name.
func (x *Index) InRow(row db.GetEventsToEraseRow) []*Person {
	// PostgreSQL writes the parents of a source that has moved with spaces.
	found := x.In(row.Payload, strings.ReplaceAll(row.CurrentParents, `" : "`, `":"`), row.Destinations, row.ErrorMessage, row.SourceID, asMember(row.SourceID))
	return slices.DeleteFunc(found, func(p *Person) bool { return p.Number < row.ID })
}

// InScanned is [Index.InRow] for a scan, which reads less of each event.
func (x *Index) InScanned(row db.ScanEventsRow) []*Person {
	return x.InRow(db.GetEventsToEraseRow{ID: row.ID, SourceID: row.SourceID, Payload: row.Payload, Destinations: row.Destinations})
}
