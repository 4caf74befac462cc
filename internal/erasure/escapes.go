package erasure

import (
	"html"
	"regexp"
	"strings"
	"unicode/utf8"
)

// escape matches Markdown's two ways to spell a character: `\_`, and an entity such as `&#95;`.
var escape = regexp.MustCompile(`^(?:\\[[:punct:]]|&#?[[:alnum:]]{1,32};)`)

// unescape returns a text as Markdown shows it. Any value may be Markdown, so terms are looked for in that.
func unescape(text string) string {
	if !strings.ContainsAny(text, `\&`) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for at := 0; at < len(text); {
		shown, n := shownAt(text, at)
		out.WriteString(shown)
		at += n
	}
	return out.String()
}

// shownAt returns what the n bytes at text[at] stand for.
func shownAt(text string, at int) (shown string, n int) {
	if text[at] == '\\' || text[at] == '&' {
		found := escape.FindString(text[at:])
		if shown = html.UnescapeString(strings.TrimPrefix(found, `\`)); utf8.RuneCountInString(shown) == 1 {
			return shown, len(found)
		}
	}
	return text[at : at+1], 1
}
