package content

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

// Longer text is cut, and a longer URL is dropped.
const (
	maxLineBytes = 1 << 10
	maxBodyBytes = 16 << 10
	maxURLBytes  = 4 << 10
)

// Text is an event in one language, as plain text.
type Text struct {
	Title      string `json:"title"`
	Body       string `json:"body,omitzero"`
	URL        string `json:"url,omitzero"`
	SourceName string `json:"sourceName,omitzero"`
}

// Texts is an event by language tag. The default language has the tag "".
type Texts map[string]Text

// Encode is how texts are stored.
func (t Texts) Encode() string {
	stored, _ := json.Marshal(t) // cannot fail: Clip has made the strings valid
	return string(stored)
}

// DecodeTexts reverses [Texts.Encode].
func DecodeTexts(stored string) (texts Texts, err error) {
	err = json.Unmarshal([]byte(stored), &texts)
	return texts, err
}

// Fields is what templates see.
type Fields struct {
	EventType, SourceType, SourceID string
	Parents                         []contract.Source
	// Actor is a map, so that an absent one is absent as data can be.
	Actor map[string]any
	Data  Data
}

// Payload is the part of a payload that dispatching reads.
type Payload struct {
	Actor      *contract.Actor      `json:"actor"`
	Recipients []contract.Recipient `json:"recipients"`
	Data       Data                 `json:"data"`
}

// Event returns what templates see of an event with this payload.
func (p Payload) Event(eventType string, source contract.Source, parents []contract.Source) *Fields {
	e := &Fields{EventType: eventType, SourceType: source.Type, SourceID: source.ID, Parents: parents, Data: p.Data}
	if p.Actor != nil {
		e.Actor = map[string]any{"ID": p.Actor.ID, "Name": cmp.Or(p.Actor.Name, p.Actor.ID)}
	}
	return e
}

// Templates is one event type's templates, by language tag.
type Templates map[string]fields

// fields holds nil for a template that is empty.
type fields struct{ title, body, url, sourceName *compiled }

// CompileTemplates parses an event type's templates, whose default language is base. It
// returns every mistake.
func CompileTemplates(t catalog.EventType, base language.Tag) (Templates, []error) {
	var errs []error
	compile := func(prefix string, tag language.Tag, text catalog.Text) fields {
		one := func(name, source string) *compiled {
			parsed, err := parse(prefix+name, source, tag)
			if err != nil {
				errs = append(errs, err)
			}
			return parsed
		}
		return fields{one("Title", text.Title), one("Body", text.Body), one("URL", text.URL), one("SourceName", text.SourceName)}
	}
	own := Templates{"": compile("", base, catalog.Text{Title: t.Title, Body: t.Body, URL: t.URL, SourceName: t.SourceName})}
	badTags := EachLanguage(t.Translations, func(tag language.Tag, text catalog.Text) {
		own[tag.String()] = compile(tag.String()+" ", tag, text)
	})
	return Inherit(own, base, func(f, next fields) fields {
		return fields{cmp.Or(f.title, next.title), cmp.Or(f.body, next.body), cmp.Or(f.url, next.url), cmp.Or(f.sourceName, next.sourceName)}
	}), append(errs, badTags...)
}

// Render executes the templates of every language, within one [budget].
func (t Templates) Render(event *Fields) (Texts, error) {
	var failure error
	out := boundedWriter{text: make([]byte, 0, 128)}
	work := newBudget(len(t))
	execute := func(tmpl *compiled, limit int) string {
		if tmpl == nil || failure != nil {
			return ""
		}
		out.text, out.limit = out.text[:0], limit
		if err := tmpl.run(&out, event, &work); !errors.Is(err, errFull) {
			failure = err
		}
		return Clip(strings.TrimSpace(string(out.text)), limit)
	}
	texts := make(Texts, len(t))
	for name, f := range t {
		texts[name] = Text{
			Title:      execute(f.title, maxLineBytes),
			Body:       execute(f.body, maxBodyBytes),
			URL:        safeURL(execute(f.url, 2*maxURLBytes)),
			SourceName: execute(f.sourceName, maxLineBytes),
		}
	}
	return texts, explain(failure)
}

var errFull = errors.New("output is full")

// boundedWriter stops a template once it has written past its limit.
type boundedWriter struct {
	text  []byte
	limit int
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	if w.text = append(w.text, p...); len(w.text) > w.limit {
		return len(p), errFull
	}
	return len(p), nil
}

// Clip makes text fit to store: valid UTF-8 with no NUL, cut at a character
// boundary to at most limit bytes.
func Clip(text string, limit int) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	if len(text) <= limit {
		return text
	}
	end := limit - len("…")
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

var percent = regexp.MustCompile(`%([[:xdigit:]]{2})?`)

// safeURL keeps a link that is relative, http or https. A % that starts no escape stands for itself.
func safeURL(link string) string {
	if strings.Contains(link, "%") {
		link = percent.ReplaceAllStringFunc(link, func(escape string) string {
			if escape == "%" {
				return "%25"
			}
			return escape
		})
	}
	u, err := url.Parse(link)
	if err != nil || len(link) > maxURLBytes || !slices.Contains([]string{"", "http", "https"}, u.Scheme) {
		return ""
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u.String()
}
