package slack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// Slack's limits, in characters.
const (
	maxText   = 3000
	maxHeader = 150
	maxLabel  = 75
	maxBlocks = 50
	// maxBytes is for all blocks, as JSON. Slack names no limit, but refuses them from about 11,000.
	maxBytes = 10_000
)

var limits = outline.Limits{Text: maxText, Items: 16, Excerpt: 200}

type message struct {
	Channel string `json:"channel"`
	// Text is what a push notification shows.
	Text   string  `json:"text"`
	Blocks []block `json:"blocks"`
	// These are sent as false: Slack would otherwise format Text, and fetch links.
	Markdown    bool `json:"mrkdwn"`
	UnfurlLinks bool `json:"unfurl_links"`
	UnfurlMedia bool `json:"unfurl_media"`
}

type block struct {
	Type     string `json:"type"`
	Text     text   `json:"text,omitzero"`
	Elements []any  `json:"elements,omitempty"`
}

type text struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

// button only opens its URL.
type button struct {
	Type string `json:"type"`
	Text text   `json:"text"`
	URL  string `json:"url"`
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// plain carries all of users' text, because mrkdwn has no escape for * or _.
func plain(s string) text {
	return text{Type: "plain_text", Text: escape(s), Emoji: new(false)}
}

func link(url string) text {
	if url == "" {
		return text{}
	}
	return text{Type: "mrkdwn", Text: "<" + escape(url) + ">", Verbatim: true}
}

func render(o outline.Outline) (message, bool) {
	m := message{Text: escape(outline.Cut(o.Newest.Title, maxHeader))}
	if o.Total > 1 {
		m.Text += fmt.Sprintf(" (+%d)", o.Total-1)
	}
	for i, group := range o.Groups {
		if o.Total == 1 {
			m.note(plain(group.Name))
			m.heading(plain(o.Newest.Title))
			if len(o.Formatted) > 0 {
				m.Blocks = append(m.Blocks, block{Type: "rich_text", Elements: richText(o.Formatted)})
			} else {
				m.section(plain(o.Newest.Body))
			}
			m.buttons(o.Newest.Actions)
			m.note(link(o.Newest.URL))
			break
		}
		if group.Name == "" && i > 0 {
			m.Blocks = append(m.Blocks, block{Type: "divider"}) // or it would read as part of the source above
		}
		m.heading(plain(group.Name))
		for _, item := range group.Items {
			m.section(plain(item.Title))
			m.note(plain(item.Body), link(item.URL))
			m.buttons(item.Actions)
		}
	}
	m.note(plain(o.Rest()))
	return m, m.fits()
}

// heading, section and note leave out an empty text, which Slack would refuse.
func (m *message) heading(t text) {
	if t.Text == "" || outline.Length(t.Text) > maxHeader {
		m.section(t)
		return
	}
	m.Blocks = append(m.Blocks, block{Type: "header", Text: t})
}

func (m *message) section(t text) {
	if t.Text != "" {
		m.Blocks = append(m.Blocks, block{Type: "section", Text: t})
	}
}

func (m *message) note(texts ...text) {
	b := block{Type: "context"}
	for _, t := range texts {
		if t.Text != "" {
			b.Elements = append(b.Elements, t)
		}
	}
	m.add(b)
}

func (m *message) buttons(actions []channel.Action) {
	b := block{Type: "actions"}
	for _, a := range actions {
		label := plain(a.Label)
		for size := maxLabel; outline.Length(label.Text) > maxLabel; size-- {
			label = plain(outline.Cut(a.Label, size))
		}
		if len(a.URL) <= maxText {
			b.Elements = append(b.Elements, button{Type: "button", Text: label, URL: a.URL})
		}
	}
	m.add(b)
}

func (m *message) add(b block) {
	if len(b.Elements) > 0 {
		m.Blocks = append(m.Blocks, b)
	}
}

func (m *message) fits() bool {
	long := func(element any) bool {
		t, _ := element.(text)
		return outline.Length(t.Text) > maxText
	}
	encoded, _ := json.Marshal(m.Blocks) // strings and numbers always encode
	return len(m.Blocks) <= maxBlocks && len(encoded) <= maxBytes && !slices.ContainsFunc(m.Blocks, func(b block) bool {
		return long(b.Text) || slices.ContainsFunc(b.Elements, long)
	})
}
