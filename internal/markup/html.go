package markup

import (
	"html"
	"strconv"
	"strings"
)

// HTML writes the nodes. Attributes, which may be nil, adds to each element's start tag.
func (d Doc) HTML(attributes func(Node) string) string {
	var out strings.Builder
	d.writeHTML(&out, attributes, false)
	return out.String()
}

func (d Doc) writeHTML(out *strings.Builder, attributes func(Node) string, preformatted bool) {
	for _, n := range d {
		if n.Kind == Text {
			if text := html.EscapeString(n.Value); preformatted {
				out.WriteString(text)
			} else {
				out.WriteString(strings.ReplaceAll(text, "\n", "<br>"))
			}
			continue
		}
		out.WriteString("<" + string(n.Kind))
		if n.Kind == Link {
			out.WriteString(` href="` + html.EscapeString(n.Value) + `"`)
		} else if n.Kind == Numbers && n.Value != "1" {
			out.WriteString(` start="` + html.EscapeString(n.Value) + `"`)
		}
		if attributes != nil {
			out.WriteString(attributes(n))
		}
		out.WriteByte('>')
		if n.Kind != Rule {
			n.Children.writeHTML(out, attributes, n.Kind == CodeBlock)
			out.WriteString("</" + string(n.Kind) + ">")
		}
	}
}

// maxDepth is more than [Doc.HTML] is ever given.
const maxDepth = 64

// ParseHTML reverses [Doc.HTML], and is no parser of HTML at large. Of anything
// else it keeps the text. The caller checks the URLs of links.
func ParseHTML(source string) Doc {
	open := []Node{{}}
	add := func(n Node) { open[len(open)-1].Children = open[len(open)-1].Children.Add(n) }
	closeLast := func() {
		last := open[len(open)-1]
		open = open[:len(open)-1]
		add(last)
	}
	for source != "" {
		var text, tag string
		text, source, _ = strings.Cut(source, "<")
		tag, source, _ = strings.Cut(source, ">")
		add(Node{Value: html.UnescapeString(text)})

		name, attributes, _ := strings.Cut(tag, " ")
		_, value, _ := strings.Cut(attributes, `"`)
		value, _, _ = strings.Cut(value, `"`)
		switch kind := Kind(name); {
		case name == "br":
			add(Node{Value: "\n"})
		case kind == Rule:
			add(Node{Kind: Rule})
		case len(open) > 1 && name == "/"+string(open[len(open)-1].Kind):
			closeLast()
		case len(open) > maxDepth:
		case kind == Link:
			open = append(open, Node{Kind: Link, Value: html.UnescapeString(value)})
		case kind == Numbers:
			if _, err := strconv.ParseUint(value, 10, 31); err != nil {
				value = "1"
			}
			open = append(open, Node{Kind: Numbers, Value: value})
		case kind.IsBlock(), kind == Strong, kind == Emphasis, kind == Strike, kind == Code:
			open = append(open, Node{Kind: kind})
		}
	}
	for len(open) > 1 {
		closeLast()
	}
	return open[0].Children
}
