package deliver

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/belfry/belfry/channel"
)

var (
	errorWord = regexp.MustCompile(`[^\s:,;()"']+`)
	// harmlessWord is an ordinary word or a status code. A link, a token, or a piece of either is seldom one.
	harmlessWord = regexp.MustCompile(`^(\p{Lu}?\p{Ll}{1,14}|\p{Lu}{1,4}|[2-5]\d\d|[245]\.\d{1,3}\.\d{1,3}|\[address\])[.!?]?$`)
)

// redact takes out of an error all that may quote a Sensitive message, as servers and adapters like to.
func redact(text string, m channel.Message) string {
	var said strings.Builder
	for _, item := range m.Items {
		fmt.Fprintln(&said, item.Title, item.Body, item.URL, item.SourceName, item.HTML, item.Actions, item.Data)
	}
	used := make(map[string]bool)
	for word := range strings.FieldsFuncSeq(strings.ToLower(said.String()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		used[word] = true
	}
	return errorWord.ReplaceAllStringFunc(text, func(word string) string {
		if harmlessWord.MatchString(word) && !used[strings.ToLower(strings.TrimRight(word, ".!?"))] {
			return word
		}
		return "…"
	})
}
