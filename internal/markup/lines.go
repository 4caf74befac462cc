package markup

import (
	"strconv"
	"strings"
)

// Line is one line of a document, for a medium that cannot nest blocks.
type Line struct {
	// Gap says that a blank line comes before it.
	Gap bool
	// Quotes and Lists count those that it is inside.
	Quotes, Lists int
	// Marker is [Bullet], or a number such as "3.", if the line starts an item of a list.
	Marker string
	// Code says that it is a line of a code block. It then has one span at most.
	Code  bool
	Spans []Span
}

// Bullet marks an item that has no number.
const Bullet = "-"

// Span is a text in one style. It is not empty.
type Span struct {
	Text string
	Style
}

// Style is how a span looks, and where it leads.
type Style struct {
	Bold, Italic, Strike, Code bool
	URL                        string
}

// Lines flattens the document. A heading is bold, and a table has a line for each row.
func (d Doc) Lines() []Line {
	var f flattener
	f.blocks(d)
	return f.lines
}

type flattener struct {
	lines []Line
	next  Line // what the next line starts as
}

func (f *flattener) startLine() {
	f.next.Gap = f.next.Gap && len(f.lines) > 0
	f.lines = append(f.lines, f.next)
	f.next.Gap, f.next.Marker = false, ""
}

func (f *flattener) blocks(d Doc) {
	for i, n := range d {
		if !n.Kind.IsBlock() {
			if i == 0 || d[i-1].Kind.IsBlock() {
				f.startLine()
			}
			f.inlines(d[i:i+1], Style{})
			continue
		}
		f.next.Gap = f.next.Gap || f.next.Lists == 0 && n.Kind != Row
		f.block(n)
	}
}

func (f *flattener) block(n Node) {
	switch n.Kind {
	case Quote:
		f.next.Quotes++
		f.blocks(n.Children)
		f.next.Quotes--
	case Bullets, Numbers:
		f.list(n)
	case Table:
		f.blocks(n.Children)
	case Row:
		f.startLine()
		for i, cell := range n.Children {
			if i > 0 {
				f.write(" | ", Style{})
			}
			f.inlines(cell.Children, Style{Bold: cell.Kind == HeaderCell})
		}
	case Rule:
		f.startLine()
		f.write("———", Style{})
	default:
		f.next.Code = n.Kind == CodeBlock
		f.startLine()
		if f.next.Code {
			f.write(n.Children.Text(), Style{})
		} else {
			f.inlines(n.Children, Style{Bold: n.Kind == Heading})
		}
		f.next.Code = false
	}
}

func (f *flattener) list(n Node) {
	if f.next.Marker != "" { // an item that starts with a list
		f.startLine()
	}
	first, _ := strconv.Atoi(n.Value)
	f.next.Lists++
	for i, item := range n.Children {
		if f.next.Marker = Bullet; n.Kind == Numbers {
			f.next.Marker = strconv.Itoa(first+i) + "."
		}
		if f.blocks(item.Children); f.next.Marker != "" {
			f.startLine()
		}
	}
	f.next.Lists--
}

func (f *flattener) inlines(d Doc, outer Style) {
	for _, n := range d {
		style := outer
		switch n.Kind {
		case Text:
			f.write(n.Value, style)
		case Strong:
			style.Bold = true
		case Emphasis:
			style.Italic = true
		case Strike:
			style.Strike = true
		case Code:
			style.Code = true
		case Link:
			style.URL = n.Value
		default:
		}
		f.inlines(n.Children, style)
	}
}

func (f *flattener) write(text string, style Style) {
	for more := true; more; {
		var part string
		part, text, more = strings.Cut(text, "\n")
		line := &f.lines[len(f.lines)-1]
		if last := len(line.Spans) - 1; last >= 0 && line.Spans[last].Style == style {
			line.Spans[last].Text += part
		} else if part != "" {
			line.Spans = append(line.Spans, Span{part, style})
		}
		if more {
			f.startLine()
		}
	}
}

// Indent is what starts the line within its quotes: its place in a list, and its marker.
func (l Line) Indent() string {
	if l.Marker == "" {
		return strings.Repeat("  ", l.Lists)
	}
	return strings.Repeat("  ", l.Lists-1) + l.Marker + " "
}

// Plain writes the document as plain text. A link is followed by its URL, if that is absolute and says more.
func (d Doc) Plain() string {
	var out strings.Builder
	lines := d.Lines()
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		if line.Gap {
			out.WriteString(strings.Repeat(">", min(line.Quotes, lines[i-1].Quotes)) + "\n")
		}
		out.WriteString(strings.Repeat("> ", line.Quotes) + line.Indent())
		for j, span := range line.Spans {
			if span.Strike { // which changes what is said
				span.Text = "~~" + span.Text + "~~"
			}
			out.WriteString(span.Text)
			endsLink := j+1 == len(line.Spans) || line.Spans[j+1].URL != span.URL
			if endsLink && strings.HasPrefix(span.URL, "http") && !line.Spans[j].IsBareLink() {
				out.WriteString(" (" + span.URL + ")")
			}
		}
	}
	return out.String()
}

// IsBareLink reports whether the span's text is its URL.
func (s Span) IsBareLink() bool {
	_, withoutScheme, _ := strings.Cut(s.URL, "://")
	return s.Text == s.URL || s.Text == withoutScheme
}
