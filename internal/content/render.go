package content

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
)

// Longer text is cut, and a longer URL is dropped.
const (
	maxLineBytes  = 1 << 10
	maxLabelBytes = 200
	maxBodyBytes  = 16 << 10
	maxURLBytes   = 4 << 10
)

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

// Render executes the templates of every version, within one [budget].
func (t Templates) Render(event *Fields) (Texts, error) {
	var failure error
	out := outputs.Get().(*output)
	defer outputs.Put(out)
	out.shared = nil
	work := newBudget(len(t.versions))
	texts := Texts{Versions: make([]version[stored], len(t.versions))}
	for i, v := range t.versions {
		texts.Versions[i] = convert(v, func(tmpl *compiled, _ field, _ string) stored {
			if tmpl == nil || failure != nil {
				return nil
			}
			if err := tmpl.run(out, event, &work); err != nil && !errors.Is(err, errFull) {
				failure = err
				return nil
			}
			return out.stored()
		})
	}
	if failure != nil {
		return Texts{}, explained{failure}
	}
	texts.Shared = out.shared
	return texts, nil
}

// Exposed returns the object for [Texts.Data]. It goes by the payload's own JSON, so that nulls and numbers stay as they are.
func (t Templates) Exposed(payload string) jsontext.Value {
	if len(t.expose) == 0 {
		return nil
	}
	var p struct {
		Data map[string]jsontext.Value `json:"data"`
	}
	_ = json.Unmarshal([]byte(payload), &p) // it has been decoded as a Payload already
	maps.DeleteFunc(p.Data, func(key string, _ jsontext.Value) bool { return !slices.Contains(t.expose, key) })
	if len(p.Data) == 0 {
		return nil
	}
	exposed, _ := json.Marshal(p.Data, json.Deterministic(true))
	return exposed
}

// Clip makes text fit to store: valid UTF-8 with no NUL, cut at a character
// boundary to at most limit bytes.
func Clip(text string, limit int) string {
	if !isStorable(text) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	}
	if len(text) <= limit {
		return text
	}
	end := limit - len("…")
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

func isStorable(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

var percent = regexp.MustCompile(`%([[:xdigit:]]{2})?`)

// SafeURL keeps a link that is relative, http or https. A % that starts no escape stands for itself.
func SafeURL(link string) string {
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
