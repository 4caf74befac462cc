package teams

import (
	"encoding/json"
	"strings"

	"github.com/belfry/belfry/channel/internal/outline"
)

// maxBytes leaves room under Teams' 28 KB for what the workflow adds.
const maxBytes = 26_000

var limits = outline.Limits{Text: maxBytes / 2, Items: 20, Excerpt: 200}

// paragraph is a RichTextBlock. Unlike a TextBlock, it renders no Markdown.
type paragraph struct {
	Type      string `json:"type"`
	Spacing   string `json:"spacing"`
	Separator bool   `json:"separator,omitempty"`
	Inlines   []run  `json:"inlines"`
}

type run struct {
	Type         string            `json:"type"`
	Text         string            `json:"text"`
	Weight       string            `json:"weight,omitempty"`
	Size         string            `json:"size,omitempty"`
	Color        string            `json:"color,omitempty"`
	IsSubtle     bool              `json:"isSubtle,omitempty"`
	SelectAction map[string]string `json:"selectAction,omitempty"`
}

func render(o outline.Outline) ([]byte, bool) {
	var body []paragraph
	for i, group := range o.Groups {
		start := len(body)
		body = appendText(body, group.Name, run{Size: "Small", IsSubtle: true})
		for _, item := range group.Items {
			body = appendText(body, item.Title, run{Weight: "Bolder"})
			body = appendText(body, item.Body, run{})
			open := map[string]string{"type": "Action.OpenUrl", "url": item.URL}
			body = appendText(body, outline.Cut(item.URL, 80), run{Color: "Accent", SelectAction: open})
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
