package modeltest

import (
	"fmt"
	"slices"
	"time"

	"github.com/belfry/belfry/catalog"
)

const (
	inbox = "inbox"
	email = "email"
	// push serves phones.
	push = "push"
	// chat serves rooms. The older configuration has no adapter for it.
	chat = "chat"

	delay, window = 2 * time.Minute, 5 * time.Minute

	// mentioned is the reason that has its own words, and in some types its own category.
	mentioned = "mentioned"
)

// category has one event type of the same key.
type category struct {
	key      string
	channels []string
	// timed email has a delay and a window, and is dropped once it is read.
	required, timed, sensitive bool
	// filesMentions puts the event under mentions for those who are mentioned.
	filesMentions bool
	expires       time.Duration
	// isNew and emailIsNew say what the older configuration lacks.
	isNew, emailIsNew bool
}

var (
	mentions   = category{key: "mentions", channels: []string{inbox, email, push}}
	categories = []category{
		{key: "changes", channels: []string{inbox, email}, filesMentions: true},
		{key: "comments", channels: []string{inbox, email}, timed: true, filesMentions: true},
		mentions,
		{key: "billing", channels: []string{inbox, email, push}, required: true},
		{key: "security", channels: []string{inbox, email}, required: true, isNew: true},
		{key: "reviews", channels: []string{inbox, email}, emailIsNew: true, expires: 10 * time.Minute},
		{key: "account", channels: []string{inbox, email}, sensitive: true, expires: time.Hour},
	}
)

func (c category) entry(older bool) catalog.Category {
	kind := catalog.EventType{
		Key: c.key, Sensitive: c.sensitive, Expires: c.expires,
		Title: "{{.Actor.ID}} did {{.Data.n}}", ByReason: map[string]catalog.Text{mentioned: {Title: "{{.Actor.ID}} named you in {{.Data.n}}"}},
	}
	if c.sensitive {
		kind.Body = "{{.Data.code}}"
	}
	if c.filesMentions {
		kind.CategoryByReason = map[string]string{mentioned: mentions.key}
	}
	entry := catalog.Category{Key: c.key, Required: c.required, Channels: c.channels, Events: []catalog.EventType{kind}}
	if c.timed {
		entry.Timing = map[string]catalog.Timing{email: {Delay: delay, Window: window, UnlessRead: true}}
	}
	if c.emailIsNew && older {
		entry.Channels = []string{inbox}
	}
	return entry
}

// titleEnd leaves out the actor, whom an erasure may have taken.
func (e *event) titleEnd(reason string) string {
	if reason == mentioned {
		return fmt.Sprint(" named you in ", e.n)
	}
	return fmt.Sprint(" did ", e.n)
}

// under returns the category in which an event of this one reaches somebody with a reason.
func (c category) under(reason string) category {
	if c.filesMentions && reason == mentioned {
		return mentions
	}
	return c
}

func (c category) offers(channel string) bool {
	return slices.Contains(c.channels, channel) && (!c.sensitive || channel != inbox)
}

// isUrgent reports whether it passes whatever a user has chosen.
func (c category) isUrgent() bool { return c.required || c.sensitive }
