package content

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/markup"
)

// Reader is who an event is put into words for. The zero value gets the default texts, with times in UTC.
type Reader struct {
	Locale locale.Locale
	Zone   *time.Location
	// Link returns a stored link as the reader can follow it, or "". If it is nil, links stay as they are.
	Link func(string) string
}

// Text is an event as one reader gets it.
type Text struct {
	Title, Body, URL, SourceName string
	Actions                      []contract.Action
	// Formatted is nil unless the body is Markdown.
	Formatted markup.Doc
}

// For returns the text of a reader who gets the event for reason.
func (t Texts) For(r Reader, reason string) Text {
	var buffer [4]*version[stored]
	chain := t.chain(buffer[:0], r.Locale, reason)
	doc := func(of func(*version[stored]) stored) markup.Doc {
		for _, v := range chain {
			if s := of(v); s != nil {
				return expander{Texts: &t, Reader: &r, language: v.Language}.expand(markup.Doc(s), true)
			}
		}
		return nil
	}
	text := Text{
		Title:      doc(func(v *version[stored]) stored { return v.Title }).Text(),
		URL:        r.link(doc(func(v *version[stored]) stored { return v.URL }).Text()),
		SourceName: doc(func(v *version[stored]) stored { return v.SourceName }).Text(),
	}
	if body := doc(func(v *version[stored]) stored { return v.Body }); hasBlock(body) {
		text.Formatted = body.MapLinks(r.link)
		text.Body = text.Formatted.Plain()
	} else {
		text.Body = body.Text()
	}
	for _, key := range actionKeys(chain) {
		a := contract.Action{
			Key:   key,
			Label: doc(func(v *version[stored]) stored { return actionOf(v, key).Label }).Text(),
			URL:   r.link(doc(func(v *version[stored]) stored { return actionOf(v, key).URL }).Text()),
		}
		if a.Label != "" && a.URL != "" {
			text.Actions = append(text.Actions, a)
		}
	}
	return text
}

func (r *Reader) link(link string) string {
	if r.Link == nil || link == "" {
		return link
	}
	return r.Link(link)
}

// chain appends the versions in which a reader looks for a field, in order. Their language wins over their reason.
func (t Texts) chain(chain []*version[stored], l locale.Locale, reason string) []*version[stored] {
	var translated []string
	for i := range t.Versions {
		if v := &t.Versions[i]; v.Language != "" && v.Reason == "" {
			translated = append(translated, v.Language)
		}
	}
	for _, tag := range l.Fallbacks(l.Best(translated)) {
		for i := range slices.Backward(t.Versions) { // a language's reasons come after it
			if v := &t.Versions[i]; v.Language == tag && (v.Reason == "" || v.Reason == reason) {
				chain = append(chain, v)
			}
		}
	}
	return chain
}

// actionKeys goes by the default language, since a translation adds no action.
func actionKeys(chain []*version[stored]) (keys []string) {
	for _, v := range slices.Backward(chain) {
		for _, a := range v.Actions {
			if v.Language == "" && !slices.Contains(keys, a.Key) {
				keys = append(keys, a.Key)
			}
		}
	}
	return keys
}

func actionOf(v *version[stored], key string) action[stored] {
	for _, a := range v.Actions {
		if a.Key == key {
			return a
		}
	}
	return action[stored]{}
}

// HasTime reports whether a reader's zone makes a difference.
func (t Texts) HasTime() (found bool) {
	var search func(markup.Doc) bool
	search = func(d markup.Doc) bool {
		return slices.ContainsFunc(d, func(n markup.Node) bool { return isTime(n.Kind) || search(n.Children) })
	}
	for _, v := range t.Versions {
		convert(v, func(s stored, _ field, _ string) struct{} {
			found = found || search(markup.Doc(s))
			return struct{}{}
		})
	}
	return found
}

func isTime(kind markup.Kind) bool {
	return kind == dateNode || kind == timeNode || kind == dateTimeNode
}

func hasBlock(d markup.Doc) bool {
	return slices.ContainsFunc(d, func(n markup.Node) bool { return n.Kind.IsBlock() })
}

// expander turns the nodes that only stored text has into ordinary ones.
type expander struct {
	*Texts
	*Reader
	language string // of the version
}

func (e expander) tag() language.Tag { return e.Locale.Language(e.language) }

// expand is told whether d fills its lines. A value that stands alone there has no sentence to disturb.
func (e expander) expand(d markup.Doc, fillsLines bool) markup.Doc {
	if len(d) == 0 || len(d) == 1 && d[0].Kind == markup.Text {
		return d
	}
	isolate := locale.DirectionOf(e.tag()).Isolate
	alone := fillsLines && len(d) == 1
	if alone {
		isolate = func(value string) string { return value }
	}
	var out markup.Doc
	for _, n := range d {
		switch {
		case n.Kind == markup.Text:
			out = out.Add(n)
		case isTime(n.Kind):
			out = out.Add(markup.Node{Value: isolate(e.format(n))})
		case n.Kind == sharedNode:
			if at, ok := e.sharedAt(n); ok {
				out = out.Add(markup.Node{Value: isolate(e.Shared[at])})
			}
		case n.Kind == markdownNode:
			out = out.Add(e.markdown(n, alone)...)
		default:
			n.Children = e.expand(n.Children, n.Kind.IsBlock())
			out = placeValues(out, n)
		}
	}
	return out
}

// markdown returns a value's blocks, or just its words if it is one line.
func (e expander) markdown(n markup.Node, alone bool) markup.Doc {
	at, ok := e.sharedAt(n)
	if !ok {
		return nil
	}
	var blocks markup.Doc
	if e.parsed != nil {
		blocks = e.parsed[at]()
	} else {
		blocks = parseValue(e.Shared[at])
	}
	if len(blocks) != 1 || blocks[0].Kind != markup.Paragraph || len(blocks.Lines()) > 1 {
		return blocks
	}
	if alone || !locale.DirectionOf(e.tag()).DisturbedBy(blocks.Text()) {
		return blocks[0].Children
	}
	return slices.Concat(markup.Doc{{Value: locale.OpenIsolate}}, blocks[0].Children, markup.Doc{{Value: locale.CloseIsolate}})
}

func (e expander) format(n markup.Node) string {
	at, isDay, _ := parseTime(n.Value) // it was checked when it was printed
	if !isDay {
		at = at.In(cmp.Or(e.Zone, time.UTC))
	}
	switch formats := e.Locale.Formats(e.tag()); {
	case isDay || n.Kind == dateNode:
		return formats.Date(at)
	case n.Kind == timeNode:
		return formats.Time(at)
	default:
		return formats.DateTime(at)
	}
}
