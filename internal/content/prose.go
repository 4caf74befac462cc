package content

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/internal/markup"
)

// MapProse returns a copy of the texts in which rewrite has had all that a person reads, and each string of the
// exposed data. It is given no link and no key. Those stay whole, unless drops says that one must go.
// Markdown that came from the payload counts as prose, with any link that is written in it.
func (t Texts) MapProse(rewrite func(string) string, drops func(string) bool) Texts {
	keptLink := func(link string) string {
		if drops(link) {
			return ""
		}
		return link
	}
	out := Texts{Data: mapStrings(t.Data, rewrite, drops)}
	for _, value := range t.Shared {
		out.Shared = append(out.Shared, rewrite(value))
	}
	for _, v := range t.Versions {
		out.Versions = append(out.Versions, convert(v, func(s stored, f field, _ string) stored {
			if f.isURL && s != nil {
				return storedText(keptLink(markup.Doc(s).Text()))
			}
			return stored(markup.Doc(s).MapLinks(keptLink).Map(func(out markup.Doc, n markup.Node) markup.Doc {
				if n.Kind == markup.Text {
					n.Value = rewrite(n.Value)
				}
				return out.Add(n)
			}))
		}))
	}
	return out
}

// mapStrings rewrites the strings of valid JSON, other than its names, and leaves out the members whose names it drops.
func mapStrings(value jsontext.Value, rewrite func(string) string, drops func(string) bool) jsontext.Value {
	if value == nil {
		return nil
	}
	var out bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewReader(value)), jsontext.NewEncoder(&out)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return bytes.TrimSpace(out.Bytes())
		}
		if within, count := dec.StackIndex(dec.StackDepth()); token.Kind() == '"' && (within != '{' || count%2 == 0) {
			token = jsontext.String(rewrite(token.String()))
		} else if token.Kind() == '"' && drops(token.String()) {
			_ = dec.SkipValue() // the JSON is valid
			continue
		}
		_ = enc.WriteToken(token) // a buffer takes everything
	}
}
