// Package erasure takes a person out of stored text. It does no I/O.
package erasure

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
)

// Erased stands where the person stood. It is safe in an id, a URL and JSON.
const Erased = "erased-user"

// unmistakable is the length from which an id, such as a UUID, is surely no other record's too.
const unmistakable = 15

// Person is what identifies one user.
type Person struct {
	// SourceTypes are the types whose source ids are made from user ids.
	SourceTypes []string

	id      string
	aliases []string
	// needles are the terms as text or JSON may spell them.
	needles []string
	// terms are looked for in any text, longest first, so that a full name goes before a part of it.
	terms []string
}

// NewPerson takes a user's id, and their names and addresses. A short number is
// not looked for in text, where it would hit record ids and counts: as the id,
// it is still erased where it stands for an actor or a recipient.
func NewPerson(id string, aliases ...string) Person {
	p := Person{id: id}
	for _, alias := range aliases {
		p.aliases = append(p.aliases, strings.ToValidUTF8(alias, "\uFFFD"))
	}
	for _, term := range append([]string{id}, p.aliases...) {
		if term = strings.TrimSpace(term); len(term) >= unmistakable || strings.Trim(term, "0123456789") != "" {
			p.terms = append(p.terms, term)
			if strings.Contains(term, "@") {
				p.terms = append(p.terms, strings.ToLower(term))
			}
		}
	}
	for _, term := range slices.Clone(p.terms) {
		p.terms = append(p.terms, url.QueryEscape(term), url.PathEscape(term))
	}
	p.terms = slices.DeleteFunc(p.terms, func(term string) bool { return term == Erased || strings.ContainsRune(term, 0) })
	slices.SortFunc(p.terms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	p.terms = slices.Compact(p.terms)
	p.needles = append([]string{quote(p.id)}, p.terms...)
	for _, term := range p.terms {
		quoted := quote(term)
		p.needles = append(p.needles, quoted[1:len(quoted)-1])
	}
	return p
}

// Patterns returns LIKE patterns, one of which matches any text or JSON that mentions the person.
func (p Person) Patterns() []string {
	escape := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	needles := slices.Clone(p.needles)
	for i, needle := range needles {
		needles[i] = "%" + escape.Replace(needle) + "%"
	}
	needles = append(needles, escape.Replace(p.id)) // a source id that is just the user's
	slices.Sort(needles)
	return slices.Compact(needles)
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced, which is all that can go wrong
	return string(quoted)
}

// Text replaces each term that stands as a whole word, so "bob" leaves "bobsleigh" alone.
func (p Person) Text(text string) string {
	if !slices.ContainsFunc(p.terms, func(term string) bool { return strings.Contains(text, term) }) {
		return text
	}
	var out strings.Builder
	for at := 0; at < len(text); {
		if n := p.termAt(text, at); n > 0 {
			out.WriteString(Erased)
			at += n
			continue
		}
		n := 1
		if strings.HasPrefix(text[at:], Erased) { // an earlier erasure's, which the id "user" must not hit
			n = len(Erased)
		}
		out.WriteString(text[at : at+n])
		at += n
	}
	return out.String()
}

// Source takes the person out of a source's id. Another record whose id only looks
// like theirs, as task 7 does like user 7, must keep its followers and its history.
func (p Person) Source(s contract.Source) contract.Source {
	theirType := slices.Contains(p.SourceTypes, s.Type)
	if theirType && s.ID == p.id {
		s.ID = Erased
		return s
	}
	p.terms = slices.DeleteFunc(slices.Clone(p.terms), func(term string) bool {
		return !strings.Contains(term, "@") && (term != p.id || !theirType && len(term) < unmistakable)
	})
	s.ID = p.Text(s.ID)
	return s
}

// Mentions reports whether Text would change text.
func (p Person) Mentions(text string) bool { return p.Text(text) != text }

// termAt returns the length of the term that starts at text[at], or 0.
func (p Person) termAt(text string, at int) int {
	for _, term := range p.terms {
		if strings.HasPrefix(text[at:], term) && !joined(text[:at], term) && !joined(term, text[at+len(term):]) {
			return len(term)
		}
	}
	return 0
}

// joined reports whether a word runs on from left into right. Scripts that are
// written without spaces have no such thing, and nor has a URL's %20.
func joined(left, right string) bool {
	inWord := func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	afterEscape := len(left) >= 3 && left[len(left)-3] == '%'
	return inWord(last) && inWord(first) && !afterEscape
}

// besides returns the person without a name that somebody else has too.
func (p Person) besides(other ...string) Person {
	p.terms = slices.DeleteFunc(slices.Clone(p.terms), func(term string) bool { return term != p.id && slices.Contains(other, term) })
	return p
}
