package discord

import (
	"regexp"
	"strings"

	"github.com/belfry/belfry/channel/internal/outline"
)

const maxContent = 2000

var limits = outline.Limits{Text: maxContent, Items: 20, Excerpt: 120}

var (
	// The colon is here because it starts an emoji, and makes a link of a URL,
	// inside which the other backslashes would show.
	inlineMarkup = regexp.MustCompile("[\\\\*_~`|<>\\[\\]#@:]")
	listMarkup   = regexp.MustCompile(`(?m)^(\s*\d*)([-+.])`)
)

// escape puts a backslash before whatever Discord's Markdown would act on.
func escape(s string) string {
	return listMarkup.ReplaceAllString(inlineMarkup.ReplaceAllString(s, `\$0`), `$1\$2`)
}

func render(o outline.Outline) (string, bool) {
	var lines []string
	add := func(before, text, after string) {
		if text != "" {
			lines = append(lines, before+text+after)
		}
	}
	for _, group := range o.Groups {
		add("-# ", escape(group.Name), "")
		for _, item := range group.Items {
			add("**", escape(item.Title), "**")
			if len(o.Formatted) > 0 {
				add("", markdown(o.Formatted), "")
			} else {
				add("", escape(item.Body), "")
			}
			var actions []string
			for _, a := range item.Actions { // a plain webhook cannot post buttons
				actions = append(actions, link(a.Label, a.URL))
			}
			add("", strings.Join(actions, " · "), "")
			add("<", item.URL, ">")
		}
		lines = append(lines, "")
	}
	add("", o.Rest(), "")
	content := strings.TrimSpace(strings.Join(lines, "\n"))
	return content, outline.Length(content) <= maxContent
}
