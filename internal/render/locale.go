package render

import (
	"slices"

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
	if preferred == "" || len(preferred) > longest {
		return nil
	}
	tags, _, _ := language.ParseAcceptLanguage(preferred)
	baseLanguage, _ := base.Base()
	var locale Locale
	for _, tag := range tags {
		lang, _ := tag.Base()
		for ; !tag.IsRoot(); tag = tag.Parent() {
			locale = append(locale, tag.String())
		}
		if !slices.Contains(locale, lang.String()) {
			locale = append(locale, lang.String())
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
