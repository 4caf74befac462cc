package content

import (
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/internal/markup"
)

// encoder writes JSON directly. With many versions, reflection would cost as much as rendering them.
type encoder struct{ out []byte }

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode is how texts are stored.
func (t Texts) Encode() string {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out = append(e.out[:0], `{"versions":[`...)
	for i := range t.Versions {
		e.version(&t.Versions[i])
	}
	e.close(']')
	if len(t.Shared) > 0 {
		e.raw(`"shared":[`)
		for _, value := range t.Shared {
			e.text("", value)
		}
		e.close(']')
	}
	if t.Data != nil {
		e.raw(`"data":`)
		e.out = append(e.out, t.Data...)
	}
	e.close('}')
	return string(e.out[:len(e.out)-1])
}

func (e *encoder) version(v *version[stored]) {
	e.raw("{")
	if v.Language != "" {
		e.text(`"language":`, v.Language)
	}
	if v.Reason != "" {
		e.text(`"reason":`, v.Reason)
	}
	e.field(`"title":`, v.Title)
	e.field(`"body":`, v.Body)
	e.field(`"url":`, v.URL)
	e.field(`"sourceName":`, v.SourceName)
	if len(v.Actions) > 0 {
		e.raw(`"actions":[`)
		for _, a := range v.Actions {
			e.text(`{"key":`, a.Key)
			e.field(`"label":`, a.Label)
			e.field(`"url":`, a.URL)
			e.close('}')
		}
		e.close(']')
	}
	e.close('}')
}

func (e *encoder) field(name string, s stored) {
	switch {
	case s == nil:
	case len(s) == 1 && s[0].Kind == markup.Text:
		e.text(name, s[0].Value)
	default:
		e.raw(name)
		e.raw("[")
		e.nodes(markup.Doc(s))
		e.close(']')
	}
}

func (e *encoder) nodes(d markup.Doc) {
	for _, n := range d {
		if n.Kind == markup.Text {
			e.text("", n.Value)
			continue
		}
		e.text("[", string(n.Kind))
		e.text("", n.Value)
		e.nodes(n.Children)
		e.close(']')
	}
}

func (e *encoder) raw(json string) { e.out = append(e.out, json...) }

// Each value is written with a comma after it, and close takes back the last.
func (e *encoder) text(before, value string) {
	e.out, _ = jsontext.AppendQuote(append(e.out, before...), value) // bad UTF-8 is replaced, which is all that can go wrong
	e.out = append(e.out, ',')
}

func (e *encoder) close(bracket byte) {
	if last := len(e.out) - 1; e.out[last] == ',' {
		e.out = e.out[:last]
	}
	e.out = append(e.out, bracket, ',')
}
