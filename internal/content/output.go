package content

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/markup"
)

// minSharedBytes is the length from which a printed value is stored once for all versions.
const minSharedBytes = 200

// The kinds of a template's output, beside the times and markdownNode.
const (
	literalPart markup.Kind = "literal" // the template's own text
	valuePart   markup.Kind = markup.Text
)

var errFull = errors.New("output is full")

// output is what a template writes to. It keeps the template's own text apart from
// what it prints, and stops the template once it has written past its field's limit.
type output struct {
	template *compiled
	text     []byte
	// values are the printed parts of text that cannot be taken for the template's own.
	values []span
	// shared lasts for all of an event's templates.
	shared []string
	// scratch is for [output.parts], and lastTime for [output.fitsTime].
	scratch  markup.Doc
	lastTime special
}

var outputs = sync.Pool{New: func() any { return new(output) }}

// fitsTime remembers its last yes, since most of an event's templates print the same time.
func (o *output) fitsTime(kind markup.Kind, text string) bool {
	if asked := (special{kind, text}); asked != o.lastTime {
		if !fitsTime(kind, text) {
			return false
		}
		o.lastTime = asked
	}
	return true
}

type span struct {
	kind       markup.Kind
	start, end int
}

func (o *output) reset(template *compiled) {
	o.template, o.text, o.values = template, o.text[:0], o.values[:0]
}

func (o *output) Write(p []byte) (int, error) {
	o.text = append(o.text, p...)
	return len(p), o.checkRoom()
}

func (o *output) checkRoom() error {
	if len(o.text) > o.template.field.limit || len(o.values) > o.template.field.limit {
		return errFull
	}
	return nil
}

func (o *output) print(v any) error {
	switch v := v.(type) {
	case string:
		return o.printText(valuePart, v)
	case special:
		return o.printText(v.kind, v.value)
	default:
		return o.printText(valuePart, fmt.Sprint(v))
	}
}

func (o *output) printText(kind markup.Kind, value string) error {
	t := o.template
	if !t.field.isURL {
		value = locale.WithoutOverrides(value)
		if kind != valuePart || t.markdown || t.direction.DisturbedBy(value) || len(value) >= minSharedBytes {
			o.values = append(o.values, span{kind, len(o.text), len(o.text) + len(value)})
		}
	}
	o.text = append(o.text, value...)
	return o.checkRoom()
}

// stored returns all that was written.
func (o *output) stored() stored {
	t := o.template
	if len(o.values) == 0 && !t.markdown {
		text := Clip(strings.TrimSpace(string(o.text)), t.field.limit)
		if t.field.isURL {
			text = SafeURL(text)
		}
		return storedText(text)
	}
	parts := o.parts()
	if t.markdown {
		return stored(t.format(parts, o.node))
	}
	doc := make(markup.Doc, 0, len(parts))
	for _, part := range parts {
		doc = doc.Add(o.node(part, len(parts) == 1))
	}
	return stored(doc)
}

// parts returns the output in order, trimmed and within its limit. The result lasts until the next call.
func (o *output) parts() markup.Doc {
	text, room := string(o.text), o.template.field.limit
	first, last := len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace)), len(strings.TrimRightFunc(text, unicode.IsSpace))
	parts, storable := o.scratch[:0], isStorable(text)
	add := func(kind markup.Kind, start, end int) {
		if kind != markdownNode { // whose first spaces can mean a code block
			start = max(start, first)
		}
		value := text[start:max(start, min(end, last))]
		switch {
		case room < 0, kind == literalPart && value == "":
			return
		case len(value) > room && (isTime(kind) || room < utf8.UTFMax):
			kind, value, room = valuePart, "…", -1
		case len(value) > room:
			value, room = Clip(value, room), -1
		case !storable:
			value, room = Clip(value, 3*len(value)), room-len(value)
		default:
			room -= len(value)
		}
		parts = append(parts, markup.Node{Kind: kind, Value: value})
	}
	at := 0
	for _, v := range o.values {
		add(literalPart, at, v.start)
		add(v.kind, v.start, v.end)
		at = v.end
	}
	add(literalPart, at, len(text))
	o.scratch = parts
	return parts
}

// node returns a part as it is stored. A value that is alone on its lines has no sentence to disturb.
func (o *output) node(part markup.Node, alone bool) markup.Node {
	switch {
	case part.Kind == literalPart:
		part.Kind = markup.Text
	case part.Kind == markdownNode:
		part.Value = o.share(part.Value)
	case part.Kind == valuePart && len(part.Value) >= minSharedBytes:
		part = markup.Node{Kind: sharedNode, Value: o.share(part.Value)}
	case part.Kind == valuePart && !alone:
		part.Value = o.template.direction.Isolate(part.Value)
	}
	return part
}

func (o *output) share(value string) string {
	at := slices.Index(o.shared, value)
	if at < 0 {
		at, o.shared = len(o.shared), append(o.shared, value)
	}
	return strconv.Itoa(at)
}
