package twilio

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/channel/internal/short"
)

// leastText is how many runes must fit beside the link. A bare link reads as spam.
const leastText = 10

// render returns the title, the body and the link, on lines of their own. A link
// is never cut: one that leaves no room for words is left out.
func render(m channel.Message, most int) (string, error) {
	note, err := short.Of(m)
	if err != nil {
		return "", err
	}
	write := func(n short.Note) (string, bool) {
		text := n.Title
		for _, line := range []string{n.Body, n.URL} {
			if line != "" {
				text += "\n" + line
			}
		}
		if simpler := plain.Replace(text); isGSM(simpler) && strings.TrimSpace(simpler) != "" {
			text = simpler
		}
		return text, segments(text) <= most
	}
	text, fits := short.FitText(note, leastText, write)
	if !fits {
		note.URL = ""
		text, _ = short.FitText(note, 1, write) // one rune always fits
	}
	return text, nil
}

// plain replaces the punctuation that GSM-7 lacks. One such character would turn
// the whole text into UCS-2, where a segment holds 70 characters instead of 160.
var plain = strings.NewReplacer(
	"…", "...", "–", "-", "—", "-", "\u2010", "-", "\u2011", "-", "−", "-", "•", "-", "·", "-", "→", "->",
	"‘", "'", "’", "'", "‚", "'", "`", "'", "“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "\uFFFD", "?",
	"\t", " ", "\u00a0", " ", "\u2009", " ", "\u202f", " ",
	"\u00ad", "", "\u200b", "", "\u200e", "", "\u200f", "", "\u2066", "", "\u2067", "", "\u2068", "", "\u2069", "", "\uFEFF", "",
)

// The alphabet of GSM 03.38. A character of its extension takes two places.
const (
	gsmBasic     = "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
	gsmExtension = "\f^{}\\[~]|€"
)

func isGSM(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune(gsmBasic+gsmExtension, r) })
}

// segments counts what a text is billed as. No character is split between two segments.
func segments(text string) int {
	alone, each, size := 70, 67, outline.Length
	if isGSM(text) {
		alone, each, size = 160, 153, func(char string) int {
			if strings.Contains(gsmExtension, char) {
				return 2
			}
			return outline.Length(char)
		}
	}
	count, used, total := 1, 0, 0
	for state := -1; text != ""; {
		var char string
		char, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		places := size(char)
		if total += places; used > 0 && used+places > each {
			count, used = count+1, 0
		}
		for used += places; used > each; used -= each { // a character may be longer than a segment
			count++
		}
	}
	if total <= alone {
		return 1
	}
	return count
}
