// Package adaptertest holds the messages, the local server and the checks that
// the adapters' tests share.
package adaptertest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
)

// Parts of the sample messages.
const (
	Tenant  = "acme"
	Address = "ada@example.com"
	Link    = "https://app.example.com/tasks/42"
	// Markup means something in every medium. MarkupLine is the same on one line.
	Markup     = "a\r\nBcc: b &amp; <!channel> @everyone <b>*c*</b> [d](https://e.example) {{DATE(x)}} =?utf-8?q?f?="
	MarkupLine = "a Bcc: b &amp; <!channel> @everyone <b>*c*</b> [d](https://e.example) {{DATE(x)}} =?utf-8?q?f?="
)

// Single returns an ordinary message of one item.
func Single() channel.Message {
	return channel.Message{
		ID: "0198c5c4-7c1e-7b52-9d55-3f6f0c1a2b3c", TenantID: Tenant, Channel: "main", Address: Address,
		UserID: "ada", Name: "Ada", Locale: "en", UnsubscribeURL: "https://app.example.com/unsubscribe?t=abc",
		Items: []channel.Item{{
			EventID: "e1", EventType: "task.assigned", SourceType: "task", SourceID: "42", SourceName: "Fix login",
			Title: "Bob assigned you a task", Body: "It fails on Safari\nCan you look?", URL: Link,
			Category: "tasks", Reason: "assigned", CreatedAt: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC),
		}},
	}
}

// Marked returns a message whose texts are all [Markup], and whose URL is a script.
func Marked() channel.Message {
	m := Single()
	item := &m.Items[0]
	m.Name, item.SourceName, item.Title, item.Body, item.URL = Markup, Markup, Markup, Markup, "javascript:alert(1)"
	return m
}

// Digest returns a message of n items, dealt out to so many sources.
func Digest(n, sources int) channel.Message {
	m := Single()
	item := m.Items[0]
	m.Items = make([]channel.Item, n)
	for i := range n {
		item.SourceID, item.SourceName = fmt.Sprint(i%sources), fmt.Sprint("Task ", i%sources)
		item.Title, item.Body = fmt.Sprint("Comment ", i), "Looks good"
		m.Items[i] = item
	}
	return m
}

// Oversized returns messages that are too big for any medium, by name. Their
// texts are the ones that grow most when escaped.
func Oversized() map[string]channel.Message {
	messages := map[string]channel.Message{"many items": Digest(2000, 2000)}
	for _, unit := range []string{"word ", "&*{\"", "👩\u200d👩\u200d👧", "a\n"} {
		text := strings.Repeat(unit, 25_000)
		body, title, digest := Single(), Single(), Digest(40, 40)
		body.Items[0].Body, title.Items[0].Title = text, text
		for i := range digest.Items {
			item := &digest.Items[i]
			item.SourceName, item.Title, item.Body = text[:len(unit)*300], text[:len(unit)*300], text[:len(unit)*300]
		}
		messages[fmt.Sprintf("a body of %q", unit)] = body
		messages[fmt.Sprintf("a title of %q", unit)] = title
		messages[fmt.Sprintf("a digest of %q", unit)] = digest
	}
	return messages
}

var ending = regexp.MustCompile(regexp.QuoteMeta(Link) + `>?(\s+(plain_text: )?… \+\d+)?$`)

// EndsWithLink fails the test unless text was cut, and ends with [Link] and at
// most a count of the items left out.
func EndsWithLink(t *testing.T, text string) {
	t.Helper()
	if !strings.Contains(text, "…") || !ending.MatchString(text) || strings.Contains(text, "\u200d…") {
		t.Errorf("it ends with %q", text[max(0, len(text)-200):])
	}
}
