package outline

import (
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/internal/locale"
)

// summaries is by language tag, with English under "". A model wrote the translations.
// A digest has at least two items, so no text needs a singular.
var summaries = map[string]func(int) string{
	"":        Counted("# new notifications", ","),
	"ar":      Counted("إشعارات جديدة: #", ","),
	"de":      Counted("# neue Benachrichtigungen", "."),
	"es":      Counted("# notificaciones nuevas", ""),
	"fr":      Counted("# nouvelles notifications", "\u00a0"),
	"ja":      Counted("新しい通知が#件あります", ","),
	"pt":      Counted("# novas notificações", "."),
	"zh":      Counted("# 条新通知", ","),
	"zh-Hant": Counted("# 則新通知", ","),
}

// Summary returns what heads a digest in a language: "12 new notifications".
func Summary(tag string) func(total int) string {
	return locale.Pick(summaries, locale.Of(tag, language.English))
}

// Counted puts a count in place of #, with separator between its thousands.
func Counted(text, separator string) func(int) string {
	return func(n int) string {
		digits := strconv.Itoa(n)
		for i := len(digits) - 3; i > 0; i -= 3 {
			digits = digits[:i] + separator + digits[i:]
		}
		return strings.Replace(text, "#", digits, 1)
	}
}
