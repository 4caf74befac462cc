package email

import (
	htmltemplate "html/template"

	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/markup"
)

const (
	monospace = "font-family:ui-monospace,Menlo,Consolas,monospace;font-size:14px;"
	cell      = "padding:6px 12px;border:1px solid #e1e4eb;text-align:start;"
)

// styles is inline, since mail clients drop style sheets. The classes are for the default layout's dark mode.
var styles = map[markup.Kind]string{
	markup.Paragraph:  ` style="margin:0 0 10px"`,
	markup.Heading:    ` class="ink" style="margin:18px 0 8px;font-size:17px;color:#171a23"`,
	markup.Bullets:    ` style="margin:0 0 10px"`,
	markup.Numbers:    ` style="margin:0 0 10px"`,
	markup.Link:       ` class="link" style="color:#4338ca"`,
	markup.Code:       ` class="code" dir="auto" style="padding:1px 4px;border-radius:4px;background-color:#f3f4f8;` + monospace + `"`,
	markup.CodeBlock:  ` class="code" dir="ltr" style="margin:0 0 10px;padding:10px 14px;border-radius:8px;background-color:#f3f4f8;white-space:pre-wrap;line-height:21px;` + monospace + `"`,
	markup.Rule:       ` class="rule" style="margin:16px 0;border:0;border-top:1px solid #e6e8ee"`,
	markup.Table:      ` style="margin:0 0 10px;border-collapse:collapse;font-size:15px"`,
	markup.HeaderCell: ` class="cell text" style="` + cell + `"`,
	markup.Cell:       ` class="cell text" style="` + cell + `"`,
}

// formatted writes a Markdown body for a reader of this direction. Each block finds its own, as users mix languages.
func formatted(doc markup.Doc, reader locale.Direction) htmltemplate.HTML {
	return htmltemplate.HTML(doc.HTML(func(n markup.Node) string { //nolint:gosec // the tree holds only safe elements, and escapes its text
		switch n.Kind {
		case markup.Paragraph, markup.Heading, markup.Bullets, markup.Numbers, markup.Table:
			return ` dir="` + bodyDirection(n.Children.Text(), reader) + `"` + styles[n.Kind]
		case markup.Quote:
			dir := directionOf(n.Children.Text(), reader)
			side := startOf(dir)
			return ` class="rule muted" dir="` + string(dir) + `" style="margin:0 0 10px;padding-` + side + `:14px;border-` + side + `:3px solid #dcdcf7;color:#646b7a"`
		default:
			return styles[n.Kind]
		}
	}))
}

// directionOf returns the reader's direction, unless text is all in the other.
func directionOf(text string, reader locale.Direction) locale.Direction {
	switch {
	case reader.In(text) || !reader.DisturbedBy(text):
		return reader
	case reader == locale.LeftToRight:
		return locale.RightToLeft
	default:
		return locale.LeftToRight
	}
}

// bodyDirection leaves it to the first letter, except in the languages whose sentences often start with a Latin name.
func bodyDirection(text string, reader locale.Direction) string {
	if reader == locale.LeftToRight {
		return "auto"
	}
	return string(directionOf(text, reader))
}

func startOf(dir locale.Direction) string {
	if dir == locale.RightToLeft {
		return "right"
	}
	return "left"
}
