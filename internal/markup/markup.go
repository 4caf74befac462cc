// Package markup is formatted text as a tree, between the Markdown that it was
// written in and the medium that shows it. A tree can hold only what is safe in all of them.
package markup

import (
	"strings"
	"unicode/utf8"
)

// Kind is what a node is. Those that HTML has are named for their element.
type Kind string

// Inline nodes.
const (
	Text     Kind = "" // a line feed in it is a line break
	Strong   Kind = "strong"
	Emphasis Kind = "em"
	Strike   Kind = "del"
	Code     Kind = "code"
	Link     Kind = "a" // Value is its URL
)

// Blocks.
const (
	Paragraph  Kind = "p"
	Heading    Kind = "h3"
	Quote      Kind = "blockquote"
	CodeBlock  Kind = "pre"
	Bullets    Kind = "ul"
	Numbers    Kind = "ol" // Value is its first number
	Item       Kind = "li"
	Rule       Kind = "hr"
	Table      Kind = "table"
	Row        Kind = "tr"
	HeaderCell Kind = "th"
	Cell       Kind = "td"
)

// Node is a text, which is in Value, or an element.
type Node struct {
	Kind     Kind
	Value    string
	Children Doc
}

// Doc is a list of nodes.
type Doc []Node

// IsBlock reports whether the kind starts a new line.
func (k Kind) IsBlock() bool {
	switch k {
	case Paragraph, Heading, Quote, CodeBlock, Bullets, Numbers, Item, Rule, Table, Row, HeaderCell, Cell:
		return true
	default:
		return false
	}
}

// Add appends nodes. It joins texts that meet, and leaves out empty ones.
func (d Doc) Add(nodes ...Node) Doc {
	for _, n := range nodes {
		switch last := len(d) - 1; {
		case n.Kind == Text && n.Value == "":
		case n.Kind == Text && last >= 0 && d[last].Kind == Text:
			d[last].Value += n.Value
		default:
			d = append(d, n)
		}
	}
	return d
}

// Map returns a copy in which each node, its children first, is replaced by what change appends for it.
func (d Doc) Map(change func(out Doc, n Node) Doc) Doc {
	if d == nil {
		return nil
	}
	out := make(Doc, 0, len(d))
	for _, n := range d {
		n.Children = n.Children.Map(change)
		out = change(out, n)
	}
	return out
}

// MapLinks returns a copy with other URLs. A link that is given none becomes its text.
func (d Doc) MapLinks(change func(string) string) Doc {
	return d.Map(func(out Doc, n Node) Doc {
		if n.Kind == Link {
			if n.Value = change(n.Value); n.Value == "" {
				return out.Add(n.Children...)
			}
		}
		return out.Add(n)
	})
}

// Text joins the texts, with nothing between blocks.
func (d Doc) Text() string {
	if len(d) == 1 && d[0].Kind == Text {
		return d[0].Value
	}
	var text strings.Builder
	for _, n := range d {
		if n.Kind == Text {
			text.WriteString(n.Value)
		} else {
			text.WriteString(n.Children.Text())
		}
	}
	return text.String()
}

// Cut keeps about limit runes, where an element counts as one. The text in which
// the limit falls is shortened by cut, which adds the ellipsis.
func (d Doc) Cut(limit int, cut func(text string, limit int) string) Doc {
	var keep func(Doc) Doc
	keep = func(d Doc) (out Doc) {
		for _, n := range d {
			switch length := utf8.RuneCountInString(n.Value); {
			case limit < 0:
				return out
			case n.Kind == Text && length > limit:
				n.Value, limit = cut(n.Value, max(limit, 1)), -1
				if !strings.Contains(n.Value, "…") {
					n.Value = "…"
				}
			case n.Kind == Text:
				limit -= length
			case limit == 0 && len(n.Children) == 0 && n.Kind != Cell && n.Kind != HeaderCell && n.Kind != Item:
				n, limit = Node{Kind: Paragraph, Children: Doc{{Value: "…"}}}, -1
			default:
				limit = max(limit-1, 0)
				n.Children = keep(n.Children)
			}
			out = append(out, n)
		}
		return out
	}
	return keep(d)
}
