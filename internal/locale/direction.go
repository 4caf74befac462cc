package locale

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/bidi"
)

// Direction is the way that text runs, as HTML's dir attribute spells it.
type Direction string

// The directions.
const (
	LeftToRight Direction = "ltr"
	RightToLeft Direction = "rtl"
)

// Text between these invisible marks finds its own direction, and has no effect on what is around it.
const (
	OpenIsolate  = "\u2068"
	CloseIsolate = "\u2069"
)

// DirectionOf goes by the script of a language.
func DirectionOf(tag language.Tag) Direction {
	switch script, _ := tag.Script(); script.String() {
	case "Arab", "Aran", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg", "Mand", "Samr":
		return RightToLeft
	}
	return LeftToRight
}

// Direction is that of the reader's first language.
func (l Locale) Direction() Direction {
	if len(l.preferred) == 0 {
		return DirectionOf(l.base)
	}
	return DirectionOf(l.preferred[0])
}

// In reports whether text, outside its isolates, has a character that runs this way.
func (d Direction) In(text string) bool {
	depth := 0
	for _, r := range text {
		if r < utf8.RuneSelf && d == RightToLeft {
			continue
		}
		switch properties, _ := bidi.LookupRune(r); properties.Class() {
		case bidi.LRI, bidi.RLI, bidi.FSI:
			depth++
		case bidi.PDI:
			depth = max(depth-1, 0)
		case bidi.L:
			if depth == 0 && d == LeftToRight {
				return true
			}
		case bidi.R, bidi.AL, bidi.AN:
			if depth == 0 && d == RightToLeft {
				return true
			}
		default:
		}
	}
	return false
}

// DisturbedBy reports whether value could reorder a sentence that runs this way.
func (d Direction) DisturbedBy(value string) bool {
	if d == LeftToRight {
		return RightToLeft.In(value)
	}
	return LeftToRight.In(value)
}

// Isolate returns value, which has been through [WithoutOverrides], such that it cannot
// reorder a sentence that runs this way. Most values need no marks, and get none.
func (d Direction) Isolate(value string) string {
	if !d.DisturbedBy(value) {
		return value
	}
	// A mark would become part of a link that a mail client finds in the text.
	if strings.HasPrefix(value, "http") && strings.Contains(value, "://") && !strings.ContainsAny(value, " \n") && !RightToLeft.In(value) {
		return value
	}
	var out strings.Builder
	for value != "" { // an isolate ends with its line
		end := strings.IndexAny(value, "\n\r\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			end = len(value)
		}
		if line := value[:end]; d.DisturbedBy(line) {
			out.WriteString(OpenIsolate + line + CloseIsolate)
		} else {
			out.WriteString(line)
		}
		_, size := utf8.DecodeRuneInString(value[end:])
		out.WriteString(value[end : end+size])
		value = value[end+size:]
	}
	return out.String()
}

// WithoutOverrides drops the characters whose effect on direction lasts beyond themselves, such as U+202E.
func WithoutOverrides(text string) string {
	if strings.IndexByte(text, 0xE2) < 0 { // the first byte of each
		return text
	}
	return strings.Map(func(r rune) rune {
		if '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069' {
			return -1
		}
		return r
	}, text)
}

// Unclosed returns the marks that end the isolates which a cut has left open in text.
func Unclosed(text string) string {
	return strings.Repeat(CloseIsolate, max(strings.Count(text, OpenIsolate)-strings.Count(text, CloseIsolate), 0))
}
