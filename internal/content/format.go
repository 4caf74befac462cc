package content

import (
	"slices"
	"strconv"
	"strings"

	"github.com/belfry/belfry/internal/markup"
)

// While a template's Markdown is parsed, a number between these noncharacters stands for each value.
// So the parser never sees a value, and nothing in one can change the structure around it.
const (
	openSlot  = "\uFDD0"
	closeSlot = "\uFDD1"
)

// skeleton is a template's own Markdown, with a slot for each value that it printed.
type skeleton struct {
	source string
	doc    markup.Doc
}

// format parses the output of a Markdown template. Store turns a value into its node.
func (c *compiled) format(parts markup.Doc, store func(value markup.Node, alone bool) markup.Node) markup.Doc {
	var source strings.Builder
	for i, part := range parts {
		if part.Kind == literalPart {
			source.WriteString(part.Value)
		} else {
			source.WriteString(openSlot + strconv.Itoa(i) + closeSlot)
		}
	}
	last := c.skeleton.Load() // most templates have only one
	if last == nil || last.source != source.String() {
		last = &skeleton{source.String(), parseMarkdown(source.String(), false)}
		c.skeleton.Store(last)
	}
	return append(markup.Doc{}, filler{parts, store}.fill(last.doc, markup.Paragraph)...)
}

// filler puts values into a skeleton's slots.
type filler struct {
	parts markup.Doc
	store func(value markup.Node, alone bool) markup.Node
}

func (f filler) fill(d markup.Doc, parent markup.Kind) (out markup.Doc) {
	for _, n := range d {
		switch n.Kind {
		case markup.Text:
			parts := f.split(n.Value)
			alone := parent == markup.CodeBlock || parent.IsBlock() && len(d) == 1 && len(parts) == 1
			for _, part := range parts {
				if part.Kind == markdownNode && (parent == markup.Code || parent == markup.CodeBlock) {
					part.Kind = valuePart
				}
				out = out.Add(f.store(part, alone))
			}
		case markup.Link:
			var link strings.Builder
			for _, part := range f.split(n.Value) {
				link.WriteString(part.Value)
			}
			if n.Value, n.Children = SafeURL(link.String()), f.fill(n.Children, n.Kind); n.Value == "" {
				out = out.Add(n.Children...)
			} else {
				out = append(out, n)
			}
		default:
			n.Children = f.fill(n.Children, n.Kind)
			out = append(out, n)
		}
	}
	return out
}

// split returns the literal parts of text, and the values of its slots.
func (f filler) split(text string) (parts markup.Doc) {
	for text != "" {
		var literal, slot string
		literal, text, _ = strings.Cut(text, openSlot)
		slot, text, _ = strings.Cut(text, closeSlot)
		if literal != "" {
			parts = append(parts, markup.Node{Kind: literalPart, Value: literal})
		}
		if i, err := strconv.Atoi(slot); err == nil && i >= 0 && i < len(f.parts) {
			parts = append(parts, f.parts[i])
		}
	}
	return parts
}

// placeValues appends n, whose children may now include the blocks and links of a Markdown
// value. A paragraph makes way for those blocks. In anything smaller they become plain text.
func placeValues(out markup.Doc, n markup.Node) markup.Doc {
	switch n.Kind {
	case markup.Paragraph:
		for rest := n.Children; len(rest) > 0; {
			end := slices.IndexFunc(rest, func(n markup.Node) bool { return n.Kind.IsBlock() })
			if end == 0 {
				out, rest = append(out, rest[0]), rest[1:]
				continue
			}
			if end < 0 {
				end = len(rest)
			}
			if words := trim(rest[:end]); len(words) > 0 {
				out = append(out, markup.Node{Kind: markup.Paragraph, Children: words})
			}
			rest = rest[end:]
		}
		return out
	case markup.Quote, markup.Bullets, markup.Numbers, markup.Item, markup.Table, markup.Row, markup.Rule:
		if n.Kind == markup.Quote && len(n.Children) == 0 {
			return out
		}
		return append(out, n)
	default:
	}
	var words markup.Doc
	for _, child := range n.Children {
		if child.Kind.IsBlock() {
			child = markup.Node{Value: markup.Doc{child}.Plain() + "\n"}
		}
		words = words.Add(child)
	}
	if hasBlock(n.Children) {
		words = trim(words)
	}
	if n.Children = words; n.Kind == markup.Link {
		n.Children = words.MapLinks(func(string) string { return "" })
	}
	if len(n.Children) == 0 && n.Kind != markup.Cell && n.Kind != markup.HeaderCell {
		return out
	}
	return append(out, n)
}

// trim drops the spaces and breaks at both ends of some inline nodes.
func trim(d markup.Doc) markup.Doc {
	d = slices.Clone(d)
	if first := &d[0]; first.Kind == markup.Text {
		first.Value = strings.TrimLeft(first.Value, " \n")
	}
	if last := &d[len(d)-1]; last.Kind == markup.Text {
		last.Value = strings.TrimRight(last.Value, " \n")
	}
	return markup.Doc{}.Add(d...)
}
