package erasure

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// emails are addresses in lower case. Nothing else looks like one, so they go even from links and keys.
type emails []string

func (e emails) occurIn(text string) bool { return e.replace(text) != text }

func (e emails) replace(text string) string {
	if len(e) == 0 || !strings.ContainsAny(text, "@%&") {
		return text
	}
	lower := lowerASCII(unescape(text))
	if e = within(lower, e); len(e) == 0 {
		return text
	}
	return replace(text, func(at int) (int, bool) { return longestAt(lower, at, e, joiners), true })
}

// rewriter takes people out of one event's words.
type rewriter struct {
	emails     emails
	ids, names []string
	// others are the names and ids of the event's other people, which stay: "Bob Stone" when "Bob" goes.
	others []string
}

// link matches a link within prose: absolute, a path from the root, or Markdown's.
var link = regexp.MustCompile(`(?:://|\bwww\.|(?:^|[\s("'<=])\.{0,2}/|\]\()[!-~]+`)

// prose replaces each term that stands as a whole word outside a link.
func (r rewriter) prose(written string) string {
	written = r.emails.replace(written)
	text := unescape(written)
	ids, names := within(text, r.ids), within(text, r.names)
	if len(ids)+len(names) == 0 {
		return written
	}
	links, others := link.FindAllStringIndex(text, -1), within(text, r.others)
	return replace(written, func(at int) (int, bool) {
		for len(links) > 0 && links[0][1] <= at {
			links = links[1:]
		}
		if len(links) > 0 && links[0][0] <= at {
			return links[0][1] - at, false
		}
		id, name, other := longestAt(text, at, ids, joiners+"/"), longestAt(text, at, names, joiners), longestAt(text, at, others, joiners)
		return max(id, name, other), id >= other || name > other
	})
}

// replace asks about each place in unescape(text). A match of n bytes is erased, or passed over and left as it was written.
func replace(text string, match func(at int) (n int, erase bool)) string {
	var out strings.Builder
	for at, shownSoFar := 0, 0; at < len(text); {
		n, erase := match(shownSoFar)
		from := at
		for end := shownSoFar + max(n, 1); shownSoFar < end; {
			shown, written := shownAt(text, at)
			at, shownSoFar = at+written, shownSoFar+len(shown)
		}
		if n > 0 && erase {
			out.WriteString(Erased)
		} else {
			out.WriteString(text[from:at])
		}
	}
	return out.String()
}

// joiners make one word of two, as in "admin-alerts", "bob.smith" and "bob@example.com".
const joiners = "-_.@"

// longestAt returns the length of the longest term that is a whole word at text[at], or 0.
// Only a term of one word can be part of a joined one.
func longestAt(text string, at int, terms []string, joiners string) (longest int) {
	for _, term := range terms {
		if len(term) <= longest || !strings.HasPrefix(text[at:], term) {
			continue
		}
		before, after := text[:at], text[at+len(term):]
		if !strings.Contains(term, " ") {
			if last := len(before) - 1; last >= 0 && strings.IndexByte(joiners, before[last]) >= 0 {
				before = before[:last]
			}
			if after != "" && strings.IndexByte(joiners, after[0]) >= 0 {
				after = after[1:]
			}
		}
		if !runsOn(before, term) && !runsOn(term, after) {
			longest = len(term)
		}
	}
	return longest
}

// runsOn reports whether a word runs on from left into right. Scripts that are
// written without spaces have no such thing, and nor has a URL's %20.
func runsOn(left, right string) bool {
	inWord := func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	afterEscape := len(left) >= 3 && left[len(left)-3] == '%'
	return inWord(last) && inWord(first) && !afterEscape
}

// within returns those of the terms that text contains.
func within(text string, terms []string) (found []string) {
	for _, term := range terms {
		if strings.Contains(text, term) {
			found = append(found, term)
		}
	}
	return found
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}
