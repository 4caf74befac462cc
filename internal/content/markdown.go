package content

import (
	"bufio"
	"bytes"
	"html"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/markup"
)

// Users' Markdown is parsed whenever it is read, so what it can cost is bounded.
const (
	// With more marks than this, text is shown as it was written. Parsing some of them takes quadratic time.
	maxMarks = 2000
	// A table pads its short rows, so a few bytes can make many cells.
	maxCells = 10_000
	// A reference can repeat a long URL many times. Links past this many bytes become text.
	maxLinkBytes = 2 * maxBodyBytes
	// What lies deeper loses its formatting.
	maxNesting = 16
)

// newParser has no parser for raw HTML, which therefore stays text.
func newParser(more ...parser.Option) parser.Parser {
	return parser.NewParser(append(more,
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
			util.Prioritized(extension.NewStrikethroughParser(), 500)),
		parser.WithParagraphTransformers(
			util.Prioritized(parser.LinkReferenceParagraphTransformer, 100), util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)...)
}

var (
	usualParser = sync.OnceValue(func() parser.Parser { return newParser() })
	// linkingParser also finds bare URLs, and is slower.
	linkingParser = sync.OnceValue(func() parser.Parser {
		return newParser(parser.WithInlineParsers(util.Prioritized(extension.NewLinkifyParser(), 999)))
	})
)

// parseValue parses Markdown from a payload.
func parseValue(source string) markup.Doc {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	marks, lines, widest := 4*strings.Count(source, "["), 0, 0 // a link costs most
	for line := range strings.Lines(source) {
		lines, widest = lines+1, max(widest, strings.Count(line, "|"))
		marks += len(line) - len(strings.TrimLeft(line, ">-+*.)0123456789")) // of nested blocks
	}
	for _, mark := range []string{"\n", "*", "_", "~", "`", "<", "> ", "- ", "+ ", ". ", ") "} {
		marks += strings.Count(source, mark)
	}
	if marks > maxMarks || lines*widest > maxCells {
		return markup.Doc{{Kind: markup.Paragraph, Children: markup.Doc{{Value: source}}}}
	}
	return parseMarkdown(source, true)
}

// parseMarkdown checks the links of a value. Those of a template have slots in them, and are checked once those are filled.
func parseMarkdown(source string, isValue bool) markup.Doc {
	p := usualParser
	if isValue && (strings.Contains(source, "://") || strings.Contains(source, "www.")) {
		p = linkingParser
	}
	c := converter{source: []byte(source), isValue: isValue}
	return c.children(p().Parse(text.NewReader(c.source)), 0)
}

// converter keeps what every medium can show of goldmark's tree.
type converter struct {
	source    []byte
	isValue   bool
	inLink    bool
	linkBytes int
}

func (c *converter) children(parent ast.Node, depth int) (out markup.Doc) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		out = c.add(out, n, depth)
	}
	return out
}

var kinds = map[ast.NodeKind]markup.Kind{
	ast.KindParagraph: markup.Paragraph, ast.KindTextBlock: markup.Paragraph, ast.KindHeading: markup.Heading,
	ast.KindBlockquote: markup.Quote, ast.KindList: markup.Bullets, ast.KindListItem: markup.Item, ast.KindThematicBreak: markup.Rule,
	ast.KindEmphasis: markup.Emphasis, extended.KindStrikethrough: markup.Strike,
	extended.KindTable: markup.Table, extended.KindTableHeader: markup.Row, extended.KindTableRow: markup.Row, extended.KindTableCell: markup.Cell,
}

func (c *converter) add(out markup.Doc, node ast.Node, depth int) markup.Doc {
	element := markup.Node{Kind: kinds[node.Kind()]}
	switch n := node.(type) {
	case *ast.Text:
		if element.Value = c.unescape(n.Value(c.source)); n.SoftLineBreak() || n.HardLineBreak() {
			element.Value += "\n"
		}
		return out.Add(element)
	case *ast.CodeSpan:
		var code []byte
		for part := n.FirstChild(); part != nil; part = part.NextSibling() {
			if t, ok := part.(*ast.Text); ok {
				code = append(code, t.Value(c.source)...)
			}
		}
		return append(out, markup.Node{Kind: markup.Code, Children: markup.Doc{{Value: strings.ReplaceAll(string(code), "\n", " ")}}})
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		code := strings.TrimSuffix(string(n.Lines().Value(c.source)), "\n")
		return append(out, markup.Node{Kind: markup.CodeBlock, Children: markup.Doc{}.Add(markup.Node{Value: code})})
	case *ast.AutoLink:
		label := markup.Doc{{Value: string(n.Label(c.source))}}
		if n.AutoLinkType == ast.AutoLinkEmail {
			return out.Add(label...)
		}
		return c.link(out, string(n.URL(c.source)), label)
	case *ast.Link:
		outer := c.inLink
		c.inLink = true
		label := c.children(n, depth+1)
		c.inLink = outer
		return c.link(out, c.unescape(n.Destination), label)
	case *ast.Emphasis:
		if n.Level > 1 {
			element.Kind = markup.Strong
		}
	case *ast.List:
		if n.IsOrdered() {
			element = markup.Node{Kind: markup.Numbers, Value: strconv.Itoa(n.Start)}
		}
	case *extended.TableCell:
		if n.Parent().Kind() == extended.KindTableHeader {
			element.Kind = markup.HeaderCell
		}
	}
	element.Children = c.children(node, depth+1)
	// A part of a list or a table goes or stays with the whole.
	isPart := element.Kind == markup.Item || element.Kind == markup.Row || node.Kind() == extended.KindTableCell
	switch {
	case element.Kind == markup.Text: // such as an image, which leaves its description
		return out.Add(element.Children...)
	case element.Kind == markup.Paragraph && len(element.Children) == 0:
		return out
	case depth >= maxNesting && !isPart && element.Kind.IsBlock():
		return append(out, markup.Node{Kind: markup.Paragraph, Children: markup.Doc{{Value: element.Children.Text()}}})
	case depth >= maxNesting && !isPart:
		return out.Add(element.Children...)
	}
	return append(out, element)
}

func (c *converter) link(out markup.Doc, url string, label markup.Doc) markup.Doc {
	if c.linkBytes += len(url); c.inLink || c.linkBytes > maxLinkBytes {
		return out.Add(label...)
	}
	if c.isValue {
		url = SafeURL(url)
	}
	if url == "" || len(label) == 0 {
		return out.Add(label...)
	}
	if c.isValue {
		return out.Add(usersLink(url, label)...)
	}
	return append(out, markup.Node{Kind: markup.Link, Value: url, Children: label})
}

// unescape resolves backslashes and entities. Goldmark does both in one pass only on its way to HTML.
func (c *converter) unescape(raw []byte) string {
	if !bytes.ContainsAny(raw, `\&`) {
		return string(raw)
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(raw))
	goldmarkhtml.DefaultWriter.Write(w, raw)
	_ = w.Flush() // a builder takes everything
	if c.isValue {
		return locale.WithoutOverrides(html.UnescapeString(escaped.String()))
	}
	return html.UnescapeString(escaped.String())
}
