// Package locale knows what differs between readers: which translation suits
// them, which way their script runs, and how they write a time.
package locale

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
)

// Locale is a reader's languages. The zero value asks for the default.
type Locale struct {
	preferred []language.Tag // best first
	base      language.Tag   // the language of the default texts
}

// Of reads a tag, or a list of them as in Accept-Language. What cannot be read
// asks for base, the default language.
func Of(preferred string, base language.Tag) Locale {
	const longest = 255
	if len(preferred) > longest {
		preferred = preferred[:max(strings.LastIndexByte(preferred[:longest], ','), 0)]
	}
	l := Locale{base: base}
	if preferred != "" {
		l.preferred, _, _ = language.ParseAcceptLanguage(preferred)
	}
	return l
}

// Best returns the one of tags that suits the reader, or "" for the default.
func (l Locale) Best(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	for _, want := range l.preferred {
		if tag, ok := l.nearest(want, tags); ok {
			return tag
		}
	}
	return ""
}

// nearest prefers a wider tag, such as de for de-AT. Next comes a near one, such
// as zh-TW for zh-HK or no for nb, and last the language in another script.
func (l Locale) nearest(want language.Tag, tags []string) (string, bool) {
	for _, tag := range wider(want) {
		if slices.Contains(tags, tag) {
			return tag, true
		}
		if tag == l.base.String() {
			return "", true
		}
	}
	offered := append([]string{l.base.String()}, tags...)
	_, at, confidence := matcherOf(offered).Match(want)
	lang, sure := want.Base()
	if confidence >= language.High && !strings.HasPrefix(offered[at]+"-", lang.String()+"-") {
		// The matcher also offers what a reader is likely to understand, such as Russian for
		// Belarusian. Two tags are one language only if each would do for the other.
		_, _, confidence = matcherOf([]string{lang.String()}).Match(language.Make(offered[at]))
	}
	if confidence < language.High {
		at = slices.IndexFunc(offered, func(tag string) bool { return strings.HasPrefix(tag+"-", lang.String()+"-") })
		if at < 0 || sure != language.Exact {
			return "", false
		}
	}
	if at == 0 && !slices.Contains(tags, offered[0]) {
		return "", true
	}
	return offered[at], true
}

// wider returns tag, and then those that cover it in the same script.
func wider(tag language.Tag) (tags []string) {
	lang, sure := tag.Base()
	if sure != language.Exact {
		return nil
	}
	script, _ := tag.Script()
	for ; !tag.IsRoot(); tag = tag.Parent() {
		tags = append(tags, tag.String())
	}
	tags = append(tags, lang.String()+"-"+script.String()) // no parent of zh-CN is zh-Hans
	return tags
}

// matchers is by list of tags. Those are a catalog's, or one language, so there are few.
var matchers sync.Map

func matcherOf(tags []string) language.Matcher {
	key := strings.Join(tags, " ")
	matcher, ok := matchers.Load(key)
	if !ok {
		parsed := make([]language.Tag, len(tags))
		for i, tag := range tags {
			parsed[i] = language.Make(tag)
		}
		matcher, _ = matchers.LoadOrStore(key, language.NewMatcher(parsed, language.PreferSameScript(false)))
	}
	return matcher.(language.Matcher)
}

// Fallbacks returns where the translation under tag looks for a field, itself first
// and "" last. It stops at the default language: who reads that wants no other.
func (l Locale) Fallbacks(tag string) []string {
	if tag == "" {
		return []string{""}
	}
	parsed := language.Make(tag)
	lang, _ := parsed.Base()
	tags := append(append([]string{tag}, wider(parsed)...), lang.String())
	if at := slices.Index(tags, l.base.String()); at >= 0 {
		tags = tags[:at+1]
	}
	return append(slices.Compact(tags), "")
}

// Language returns the language of the texts under tag.
func (l Locale) Language(tag string) language.Tag {
	if tag == "" {
		return l.base
	}
	return language.Make(tag)
}

// BestOf returns the key of the translation that suits the reader, or "" for the default.
func BestOf[T any](translations map[string]T, l Locale) string {
	return l.Best(slices.DeleteFunc(slices.Sorted(maps.Keys(translations)), func(tag string) bool { return tag == "" }))
}

// Pick returns the best of translations for a reader, or else the one under "".
func Pick[T any](translations map[string]T, l Locale) T { return translations[BestOf(translations, l)] }

// Each calls use with each translation and its tag. It returns a mistake
// for each key that is no tag, or that spells another key's tag.
func Each[T any](translations map[string]T, use func(language.Tag, T)) (mistakes []error) {
	seen := make(map[string]bool)
	for _, name := range slices.Sorted(maps.Keys(translations)) {
		switch tag, err := language.Parse(name); {
		case err != nil:
			mistakes = append(mistakes, fmt.Errorf("translation %q is not a language tag", name))
		case seen[tag.String()]:
			mistakes = append(mistakes, fmt.Errorf("translation %q repeats the language %s", name, tag))
		default:
			seen[tag.String()] = true
			use(tag, translations[name])
		}
	}
	return mistakes
}

// Inherit completes each translation from its [Locale.Fallbacks].
func Inherit[T any](translations map[string]T, base language.Tag, fill func(t, from T) T) map[string]T {
	complete := make(map[string]T, len(translations))
	for tag, t := range translations {
		for _, fallback := range Of("", base).Fallbacks(tag) {
			t = fill(t, translations[fallback])
		}
		complete[tag] = t
	}
	return complete
}
