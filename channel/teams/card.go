package teams

import (
	"encoding/json"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/internal/markup"
)

// maxBytes leaves room under Teams' 28 KB for what the workflow adds.
const maxBytes = 26_000

var limits = outline.Limits{Text: maxBytes / 2, Items: 20, Excerpt: 200}

// paragraph is a RichTextBlock or an ActionSet. Unlike a TextBlock, neither renders Markdown.
type paragraph struct {
	Type      string    `json:"type"`
	Spacing   string    `json:"spacing"`
	Separator bool      `json:"separator,omitempty"`
	Inlines   []run     `json:"inlines,omitempty"`
	Actions   []openURL `json:"actions,omitempty"`
}

type openURL struct {
	Type  string `json:"type"`
	Title string `json:"title,omitempty"`
	URL   string `json:"url"`
}

func open(title, url string) openURL { return openURL{"Action.OpenUrl", title, url} }

type run struct {
	Type          string  `json:"type"`
	Text          string  `json:"text"`
	Weight        string  `json:"weight,omitempty"`
	Size          string  `json:"size,omitempty"`
	Color         string  `json:"color,omitempty"`
	IsSubtle      bool    `json:"isSubtle,omitempty"`
	Italic        bool    `json:"italic,omitempty"`
	Strikethrough bool    `json:"strikethrough,omitempty"`
	FontType      string  `json:"fontType,omitempty"`
	SelectAction  openURL `json:"selectAction,omitzero"`
}

func render(o outline.Outline) ([]byte, bool) {
	var body []paragraph
	for i, group := range o.Groups {
		start := len(body)
		body = appendText(body, group.Name, run{Size: "Small", IsSubtle: true})
		for _, item := range group.Items {
			body = appendText(body, item.Title, run{Weight: "Bolder"})
			if len(o.Formatted) > 0 {
				body = appendFormatted(body, o.Formatted)
			} else {
				body = appendText(body, item.Body, run{})
			}
			body = appendButtons(body, item.Actions)
			body = appendText(body, outline.Cut(item.URL, 80), run{Color: "Accent", SelectAction: open("", item.URL)})
		}
		if i > 0 {
			body[start].Separator, body[start].Spacing = true, "Medium"
		}
	}
	body = appendText(body, o.Rest(), run{IsSubtle: true})

	message, _ := json.Marshal(map[string]any{ // strings and booleans always encode
		"type": "message",
		"attachments": []map[string]any{{
			"contentType": "application/vnd.microsoft.card.adaptive",
			"content": map[string]any{
				"$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
				"type":    "AdaptiveCard",
				"version": "1.2",
				"body":    body,
			},
		}},
	})
	// Teams is reported to measure in UTF-16, so the message must fit both ways.
	return message, max(len(message), 2*outline.Length(string(message))) <= maxBytes
}

// appendText adds a paragraph for each line, as a run has no line break.
func appendText(body []paragraph, text string, style run) []paragraph {
	spacing := "Small"
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			spacing = "Small"
			continue
		}
		body = append(body, paragraph{Type: "RichTextBlock", Spacing: spacing, Inlines: runs(line, style)})
		spacing = "None"
	}
	return body
}

// appendFormatted adds a paragraph for each line. Quotes and lists are drawn with characters.
func appendFormatted(body []paragraph, doc markup.Doc) []paragraph {
	spacing := "Small"
	for _, line := range doc.Lines() {
		if line.Gap || len(line.Spans) == 0 {
			spacing = "Small"
		}
		start := strings.Repeat("▎ ", line.Quotes) + strings.NewReplacer(" ", "\u00a0", markup.Bullet, "•").Replace(line.Indent())
		inlines := runs(start, run{IsSubtle: true})
		for _, s := range line.Spans {
			style := run{Italic: s.Italic, Strikethrough: s.Strike}
			if s.Bold {
				style.Weight = "Bolder"
			}
			if s.Code || line.Code {
				style.FontType = "Monospace"
			}
			if s.URL != "" {
				style.Color, style.SelectAction = "Accent", open("", s.URL)
			}
			inlines = append(inlines, runs(s.Text, style)...)
		}
		if len(inlines) > 0 {
			body, spacing = append(body, paragraph{Type: "RichTextBlock", Spacing: spacing, Inlines: inlines}), "None"
		}
	}
	return body
}

func appendButtons(body []paragraph, actions []channel.Action) []paragraph {
	if len(actions) == 0 {
		return body
	}
	set := paragraph{Type: "ActionSet", Spacing: "Small"}
	for _, a := range actions {
		set.Actions = append(set.Actions, open(a.Label, a.URL))
	}
	return append(body, set)
}

// runs splits line inside every "{{", so that no run holds a {{DATE(…)}} for Teams to expand.
func runs(line string, style run) []run {
	var inlines []run
	style.Type = "TextRun"
	for line != "" {
		end := len(line)
		if i := strings.Index(line, "{{"); i >= 0 {
			end = i + 1
		}
		style.Text, line = line[:end], line[end:]
		inlines = append(inlines, style)
	}
	return inlines
}
