package locale_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/internal/locale"
)

func TestBestGoesByScriptAndLanguage(t *testing.T) {
	t.Parallel()
	for offered, wants := range map[string]map[string]string{
		"zh-CN zh-TW": {"zh-Hant-TW": "zh-TW", "zh-HK": "zh-TW", "zh-Hans-CN": "zh-CN", "zh": "zh-CN", "zh-SG": "zh-CN", "ja": ""},
		"zh zh-TW":    {"zh-Hant": "zh-TW", "zh-HK": "zh-TW", "zh-CN": "zh"},
		"zh":          {"zh-TW": "zh"},
		"no sv":       {"nb": "no", "nb-NO": "no", "fi": ""},
		"de en-GB":    {"en-US": "", "en-GB": "en-GB", "it, de": "de", "und": "", "*": "", "ga, de": "de", "fy": ""},
		"ru sr":       {"uk": "", "be, sr": "sr", "sr-Latn": "sr"},
	} {
		for preferred, want := range wants {
			if got := locale.Of(preferred, language.English).Best(strings.Fields(offered)); got != want {
				t.Errorf("of %s, %s got %q, want %q", offered, preferred, got, want)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	t.Parallel()
	at := time.Date(2031, 1, 7, 14, 5, 0, 0, time.UTC)
	for _, c := range [][3]string{
		{"", "UTC", "Jan 7, 2031, 2:05 PM UTC"},
		{"en-US", "America/Anchorage", "Jan 7, 2031, 5:05 AM AKST"},
		{"en", "Australia/Brisbane", "Jan 8, 2031, 12:05 AM AEST"},
		{"en-GB", "Asia/Kathmandu", "7 Jan 2031, 19:50 UTC+5:45"},
		{"de-u-co-phonebk", "Europe/Berlin", "07.01.2031, 15:05 CET"},
		{"fr-CA", "America/Toronto", "7 janv. 2031, 09 h 05 EST"},
		{"pt-BR", "America/Sao_Paulo", "7 de jan. de 2031, 11:05 UTC-3"},
		{"ja", "Asia/Tokyo", "2031/01/07 23:05 JST"},
		{"zh-TW", "Asia/Taipei", "2031年1月7日 下午10:05 CST"},
		{"ko", "UTC", "2031. 1. 7. 오후 2:05 UTC"},
		{"ja, en-GB", "UTC", "7 Jan 2031, 14:05 UTC"}, // the text is in English
		{"tlh", "UTC", "Jan 7, 2031, 2:05 PM UTC"},
	} {
		if got := locale.Of(c[0], language.English).Formats(language.English).DateTime(at.In(locale.Zone(c[1]))); got != c[2] {
			t.Errorf("%s in %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
