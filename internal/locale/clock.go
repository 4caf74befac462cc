package locale

import (
	"cmp"
	_ "embed" // for the formats
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a host in a bare container must know the zones that its users chose

	"golang.org/x/text/language"
)

//go:embed formats.tsv
var formatsTable string

// Formats is how one language writes times: CLDR's medium date and short time, in the Gregorian calendar.
type Formats struct {
	date, time, both string
	periods, months  []string
}

var formatsByTag = sync.OnceValue(func() map[string]*Formats {
	byTag := make(map[string]*Formats)
	_, rows, _ := strings.Cut(formatsTable, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		f := &Formats{date: cells[1], time: cells[2], both: cells[3], periods: strings.Split(cells[4], "|"), months: strings.Split(cells[5], "|")}
		for tag := range strings.FieldsSeq(cells[0]) {
			byTag[tag] = f
		}
	}
	return byTag
})

// Formats returns the reader's formats. Of several languages, it prefers that of the text around the time.
func (l Locale) Formats(text language.Tag) *Formats {
	textLanguage, _ := text.Base()
	same := slices.IndexFunc(l.preferred, func(tag language.Tag) bool {
		lang, _ := tag.Base()
		return lang == textLanguage
	})
	byTag := formatsByTag()
	for _, tag := range slices.Concat(l.preferred[max(same, 0):], []language.Tag{text}) {
		lang, script, region := tag.Raw()
		likelyScript, _ := tag.Script()
		names := []string{lang.String() + "-" + likelyScript.String() + "-" + region.String()}
		if usual, _ := language.Make(lang.String()).Script(); script == usual {
			names = append(names, lang.String()+"-"+region.String())
		}
		for _, name := range append(names, wider(tag)...) {
			if f := byTag[name]; f != nil {
				return f
			}
		}
	}
	return byTag["en"]
}

// Date writes t's day.
func (f *Formats) Date(t time.Time) string { return f.expand(f.date, t) }

// Time writes t's time of day, and names its zone.
func (f *Formats) Time(t time.Time) string { return f.expand(f.time, t) + " " + zoneName(t) }

// DateTime writes both.
func (f *Formats) DateTime(t time.Time) string {
	return strings.NewReplacer("{0}", f.Time(t), "{1}", f.Date(t)).Replace(f.expand(f.both, t))
}

// fieldLetters are all that the table uses.
const fieldLetters = "yMdHhKmaB"

// expand fills in a CLDR pattern, where a run of one letter is a field unless it is in quotes.
func (f *Formats) expand(pattern string, t time.Time) string {
	var out strings.Builder
	for quoted := false; pattern != ""; {
		c := pattern[0]
		width := 1
		switch {
		case strings.HasPrefix(pattern, "''"):
			width = 2
			out.WriteByte(c)
		case c == '\'':
			quoted = !quoted
		case quoted || strings.IndexByte(fieldLetters, c) < 0:
			out.WriteByte(c)
		default:
			width = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
			out.WriteString(f.field(c, width, t))
		}
		pattern = pattern[width:]
	}
	return out.String()
}

func (f *Formats) field(letter byte, width int, t time.Time) string {
	var n int
	switch letter {
	case 'a', 'B':
		return f.periods[t.Hour()/12]
	case 'y':
		n = t.Year()
	case 'M':
		if n = int(t.Month()); width > 2 {
			return f.months[n-1]
		}
	case 'd':
		n = t.Day()
	case 'H':
		n = t.Hour()
	case 'h':
		n = cmp.Or(t.Hour()%12, 12)
	case 'K':
		n = t.Hour() % 12
	case 'm':
		n = t.Minute()
	}
	return fmt.Sprintf("%0*d", width, n)
}

// zoneName is the abbreviation in use, such as CET, or else an offset, such as UTC+5:45.
func zoneName(t time.Time) string {
	if name, _ := t.Zone(); name != "" && name[0] != '+' && name[0] != '-' {
		return name
	}
	offset := t.Format("-07:00")
	return "UTC" + offset[:1] + strings.TrimSuffix(strings.TrimPrefix(offset[1:], "0"), ":00")
}

var zones sync.Map // name → *time.Location, since loading one parses a file

// Zone returns nil for an unknown name, and for those that would mean the
// server's own zone. IANA names start with a capital; "localtime" does not.
func Zone(name string) *time.Location {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location)
	}
	if name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' || strings.Contains(name, "//") || strings.Contains(name, ".") {
		return nil
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	zones.Store(name, location)
	return location
}
