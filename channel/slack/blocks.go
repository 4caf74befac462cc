package slack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belfry/belfry/channel/internal/outline"
)

// Slack's limits, in characters.
const (
	maxText   = 3000
	maxHeader = 150
)

// An item takes three blocks at most, so 16 and the count of the rest stay within Slack's 50.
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
	Elements []text `json:"elements,omitempty"`
}

type text struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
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
			m.section(plain(o.Newest.Body))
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
	if texts = slices.DeleteFunc(texts, func(t text) bool { return t.Text == "" }); len(texts) > 0 {
		m.Blocks = append(m.Blocks, block{Type: "context", Elements: texts})
	}
}

func (m *message) fits() bool {
	long := func(t text) bool { return outline.Length(t.Text) > maxText }
	return !slices.ContainsFunc(m.Blocks, func(b block) bool {
		return long(b.Text) || slices.ContainsFunc(b.Elements, long)
	})
}
