package discord

import (
	"slices"
	"strings"

	"github.com/belfry/belfry/internal/markup"
)

// markdown writes a document in Discord's own Markdown. Nothing can be escaped
// inside code there, so code that could end itself early is written as text.
func markdown(doc markup.Doc) string {
	var out []string
	lines := doc.Lines()
	for i := 0; i < len(lines); {
		line := lines[i]
		if line.Gap {
			out = append(out, "")
		}
		end := i + 1
		for line.Code && end < len(lines) && lines[end].Code && !lines[end].Gap && lines[end].Marker == "" {
			end++
		}
		if block := lines[i:end]; line.Code && !slices.ContainsFunc(block, hasFence) {
			out = append(out, "```")
			for _, line := range block {
				out = append(out, textOf(line))
			}
			out = append(out, "```")
		} else {
			for _, line := range block {
				out = append(out, strings.Repeat("> ", min(line.Quotes, 1))+line.Indent()+spans(line.Spans))
			}
		}
		i = end
	}
	return strings.Join(out, "\n")
}

func textOf(code markup.Line) string {
	if len(code.Spans) == 0 {
		return ""
	}
	return code.Spans[0].Text
}

func hasFence(code markup.Line) bool { return strings.Contains(textOf(code), "```") }

func spans(all []markup.Span) string {
	var out strings.Builder
	marked := false // whether out ends with a mark
	for _, s := range all {
		// A mark must touch its word.
		word := strings.TrimSpace(s.Text)
		before, after, _ := strings.Cut(s.Text, word)
		if word == "" || s.Style == (markup.Style{}) {
			out.WriteString(escape(s.Text))
			marked = false
			continue
		}
		text := escape(word)
		if s.Code && !strings.Contains(word, "`") && s.URL == "" {
			text = "`" + word + "`"
		}
		if s.URL != "" {
			text = link(word, s.URL)
		}
		for _, mark := range []struct {
			on   bool
			with string
		}{{s.Italic, "*"}, {s.Bold, "**"}, {s.Strike, "~~"}} {
			if mark.on {
				text = mark.with + text + mark.with
			}
		}
		if marked && before == "" {
			before = "\u200b" // or the marks of two spans would run together
		}
		out.WriteString(before + text + after)
		marked = after == ""
	}
	return out.String()
}

var escapeParentheses = strings.NewReplacer("(", "%28", ")", "%29").Replace

// link puts the URL behind its label only if the label needs no escape, and so cannot be a URL itself.
func link(label, url string) string {
	switch escaped := escape(label); {
	case (markup.Span{Text: label, Style: markup.Style{URL: url}}).IsBareLink():
		return "<" + url + ">"
	case escaped == label:
		return "[" + label + "](<" + escapeParentheses(url) + ">)"
	default:
		return escaped + " (<" + url + ">)"
	}
}
