package content

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// Locale is the language tags that a reader would take before the default
// language, best first.
type Locale []string

// LocaleOf reads a tag, or a list of them as in Accept-Language. It stops at
// base, the default language: who prefers that wants no translation. What
// cannot be read asks for the default.
func LocaleOf(preferred string, base language.Tag) Locale {
	const longest = 255
	if len(preferred) > longest {
		preferred = preferred[:max(strings.LastIndexByte(preferred[:longest], ','), 0)]
	}
	if preferred == "" {
		return nil
	}
	tags, _, _ := language.ParseAcceptLanguage(preferred)
	baseLanguage, _ := base.Base()
	var locale Locale
	for _, tag := range tags {
		lang, _ := tag.Base()
		script, _ := tag.Script()
		for ; !tag.IsRoot(); tag = tag.Parent() {
			locale = append(locale, tag.String())
		}
		// No parent of zh-CN is zh-Hans, and no parent of zh-TW is zh.
		for _, wider := range []string{lang.String() + "-" + script.String(), lang.String()} {
			if !slices.Contains(locale, wider) {
				locale = append(locale, wider)
			}
		}
		if at := slices.Index(locale, base.String()); at >= 0 {
			return locale[:at+1] // base itself stays, since a translation may have that tag
		}
		if lang == baseLanguage {
			break
		}
	}
	return locale
}

// Pick returns the best of translations for a reader, or else the one under "".
func Pick[T any](translations map[string]T, locale Locale) T {
	for _, tag := range locale {
		if t, ok := translations[tag]; ok {
			return t
		}
	}
	return translations[""]
}

// EachLanguage calls use with each translation and its tag. It returns a mistake
// for each key that is no tag, or that spells another key's tag.
func EachLanguage[T any](translations map[string]T, use func(language.Tag, T)) (mistakes []error) {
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

// Inherit completes each translation from those that it falls back to, nearest
// first, ending with the one under "".
func Inherit[T any](translations map[string]T, base language.Tag, fill func(t, from T) T) map[string]T {
	complete := make(map[string]T, len(translations))
	for tag, t := range translations {
		for _, fallback := range append(LocaleOf(tag, base), "") {
			t = fill(t, translations[fallback])
		}
		complete[tag] = t
	}
	return complete
}
