package outline

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/belfry/belfry/internal/locale"
)

// Text returns s as valid UTF-8 whose only control characters are tab and LF.
func Text(s string) string { return strings.TrimSpace(withoutControls(s)) }

func withoutControls(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\u0085', r == '\u2028', r == '\u2029':
			return '\n'
		case r != '\t' && unicode.IsControl(r):
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line returns s on one line, with a space for each run of breaks and tabs.
func Line(s string) string {
	return strings.Join(strings.FieldsFunc(Text(s), func(r rune) bool { return r == '\n' || r == '\t' }), " ")
}

// Cut shortens s to at most limit runes, and ends it with an ellipsis. It cuts between characters as a
// reader sees them, never inside an emoji or an accent, and leaves no isolate open to take in what follows.
func Cut(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	end, room, state := 0, limit-1, -1
	for {
		var char string
		char, _, _, state = uniseg.FirstGraphemeClusterInString(s[end:], state)
		// The mark that closes an isolate is paid for where it opens.
		room -= utf8.RuneCountInString(char) + strings.Count(char, locale.OpenIsolate) - strings.Count(char, locale.CloseIsolate)
		if room < 0 || char == "" {
			return s[:end] + locale.Unclosed(s[:end]) + "…"
		}
		end += len(char)
	}
}

// Length counts s in UTF-16 units, the strictest reading of a limit in "characters".
func Length(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// Link returns raw in a form that cannot break out of a header, an attribute or
// chat markup. It is empty unless raw is an absolute http or https URL.
func Link(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return ""
	}
	var link strings.Builder
	for _, b := range []byte(u.String()) {
		if b <= ' ' || b > '~' || strings.IndexByte("<>\"|\\^`{}", b) >= 0 {
			fmt.Fprintf(&link, "%%%02X", b)
		} else {
			link.WriteByte(b)
		}
	}
	return link.String()
}
