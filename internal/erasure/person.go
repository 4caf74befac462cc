// Package erasure takes people out of stored events. It does no I/O.
package erasure

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
)

// Erased stands where the person stood. It is safe in an id, a URL and JSON.
const Erased = "erased-user"

// maxNames bounds what is remembered of a user who has a new name in every event.
const maxNames = 100

// Person is whom one erasure covers. Its JSON is what the decision stores until its clean-up ends.
// It is for one goroutine.
type Person struct {
	// Number is the decision's. It covers the events whose ids are lower.
	Number int64 `json:"-"`
	// ID is empty for a guest.
	ID string `json:"-"`
	// Names go from the person's own events: those that they caused, were hinted in or are the source of.
	Names []string `json:"names,omitzero"`
	// Addresses are the directory's. An email address goes from every event, and any other as a name does.
	Addresses []string `json:"addresses,omitzero"`
	// Aliases go from every event.
	Aliases []string `json:"aliases,omitzero"`
	// SourceTypes are the types whose source ids are user ids.
	SourceTypes []string `json:"sourceTypes,omitzero"`
	// Searched is set once the clean-up has found all their events.
	Searched bool `json:"searched,omitzero"`

	foundEmails emails
}

// Encode is how a person is stored, beside their number and id.
func (p *Person) Encode() string {
	stored, _ := json.Marshal(p, jsontext.AllowInvalidUTF8(true)) // cannot fail, since bad UTF-8 is replaced
	return string(stored)
}

// DecodePerson reverses [Person.Encode].
func DecodePerson(number int64, id, stored string) (*Person, error) {
	p := &Person{Number: number, ID: id}
	return p, json.Unmarshal([]byte(stored), p)
}

// AlsoCalled remembers one more name.
func (p *Person) AlsoCalled(name string) {
	if name != "" && len(p.Names) < maxNames && !slices.Contains(p.Names, name) {
		p.Names = append(p.Names, name)
	}
}

// Sources returns the records that are the person.
func (p *Person) Sources() (sources []contract.Source) {
	for i := 0; p.ID != "" && p.ID != Erased && i < len(p.SourceTypes); i++ {
		sources = append(sources, contract.Source{Type: p.SourceTypes[i], ID: p.ID})
	}
	return sources
}

func (p *Person) isSource(s contract.Source) bool {
	return s.ID == p.ID && slices.Contains(p.SourceTypes, s.Type)
}

// IsInSource reports whether a source's id holds one of the person's email addresses.
func (p *Person) IsInSource(s contract.Source) bool { return p.emails().occurIn(s.ID) }

// IsEverywhere reports whether anything of the person is looked for in events that are not their own.
func (p *Person) IsEverywhere() bool { return len(p.Aliases)+len(p.emails()) > 0 }

// IsInError reports whether an error message has one of the person's addresses or aliases.
func (p *Person) IsInError(message string) bool {
	return rewriter{emails: p.emails(), names: searchable(p.Aliases, p.Addresses)}.prose(message) != message
}

// isGuest reports whether a guest's address is the person's.
func (p *Person) isGuest(address string) bool {
	return slices.Contains(p.Aliases, address) || slices.Contains(p.Addresses, address) || p.emails().occurIn(address)
}

var emailAddress = regexp.MustCompile(`[^\s@<>]+@[^\s@<>]+`)

// emails returns the person's email addresses, as text and a link spell them.
func (p *Person) emails() emails {
	if p.foundEmails != nil {
		return p.foundEmails
	}
	found := emails{}
	for _, term := range slices.Concat([]string{p.ID}, p.Addresses, p.Aliases) {
		if !strings.Contains(term, "@") {
			continue
		}
		if address := emailAddress.FindString(term); address != "" { // also from "Bob <bob@example.com>"
			for _, spelling := range []string{address, strings.ToLower(address), url.QueryEscape(address), unescape(address)} {
				if spelling = lowerASCII(spelling); !slices.Contains(found, spelling) {
					found = append(found, spelling)
				}
			}
		}
	}
	p.foundEmails = found
	return found
}

// searchable leaves out short numbers, which in text would hit record ids and counts.
func searchable(lists ...[]string) (terms []string) {
	const longNumber = 15
	for _, term := range slices.Concat(lists...) {
		if term = strings.TrimSpace(term); len(term) >= longNumber || strings.Trim(term, "0123456789") != "" {
			terms = append(terms, term, unescape(term)) // a term may itself look like an escape
		}
	}
	return slices.Compact(terms)
}
