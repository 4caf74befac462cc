package slack

import (
	"strconv"
	"strings"

	"github.com/belfry/belfry/internal/markup"
)

// maxIndent is the deepest list that Slack takes.
const maxIndent = 8

// part is a section, list, quote or code block of a rich_text block.
type part struct {
	Type   string `json:"type"`
	Style  string `json:"style,omitempty"`
	Indent int    `json:"indent,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Border int    `json:"border,omitempty"`
	// Elements are a list's *part items, or else spans.
	Elements []any `json:"elements"`
}

// span is shown as it is. In rich text, only an element of another type can mention anybody.
type span struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	URL   string `json:"url,omitempty"`
	Style style  `json:"style,omitzero"`
}

type style struct {
	Bold   bool `json:"bold,omitempty"`
	Italic bool `json:"italic,omitempty"`
	Strike bool `json:"strike,omitempty"`
	Code   bool `json:"code,omitempty"`
}

// richText returns the elements of a rich_text block. Slack cannot nest them, except lists by their indent.
func richText(doc markup.Doc) (elements []any) {
	var last, open *part // the last element, and the one in it that takes text
	for _, line := range doc.Lines() {
		next := partFor(line)
		switch {
		case next.Type == "rich_text_list":
			if last == nil || line.Gap || !last.continuesAs(next) {
				last, elements = next, append(elements, next)
			}
			open = &part{Type: "rich_text_section"}
			last.Elements = append(last.Elements, open)
		case last != nil && last.Type == "rich_text_list" && line.Lists > 0 && !line.Code:
			open.write("\n")
		case last != nil && last.Type == next.Type && line.Gap:
			open.write("\n\n")
		case last != nil && last.Type == next.Type:
			open.write("\n")
		default:
			last, open, elements = next, next, append(elements, next)
		}
		for _, s := range line.Spans {
			element := span{Type: "text", Text: s.Text, URL: s.URL, Style: style{s.Bold, s.Italic, s.Strike, s.Code}}
			if s.URL != "" {
				element.Type = "link"
			}
			open.Elements = append(open.Elements, element)
		}
		if len(open.Elements) == 0 {
			open.write(" ") // Slack refuses an empty one
		}
	}
	return elements
}

func partFor(line markup.Line) *part {
	border := min(line.Quotes, 1)
	switch {
	case line.Code:
		return &part{Type: "rich_text_preformatted", Border: border}
	case line.Marker != "":
		list := &part{Type: "rich_text_list", Style: "bullet", Indent: min(line.Lists-1, maxIndent), Border: border}
		if number, err := strconv.Atoi(strings.TrimSuffix(line.Marker, ".")); err == nil {
			list.Style, list.Offset = "ordered", max(number-1, 0)
		}
		return list
	case line.Quotes > 0:
		return &part{Type: "rich_text_quote"}
	default:
		return &part{Type: "rich_text_section"}
	}
}

func (p *part) continuesAs(next *part) bool {
	return p.Style == next.Style && p.Indent == next.Indent && p.Border == next.Border &&
		(p.Style == "bullet" || next.Offset == p.Offset+len(p.Elements))
}

func (p *part) write(text string) { p.Elements = append(p.Elements, span{Type: "text", Text: text}) }
