// Package catalog describes what an application notifies about: categories,
// their event types, and the templates that put an event into words.
//
// Templates are [text/template] and give plain text. They see .Actor.ID,
// .Actor.Name, .EventType, .SourceType, .SourceID, .Parents and .Data.
// Printing something absent or null fails the event; testing for it does not.
// Beside the built-in functions there are:
//
//	{{plural .Data.count "one" "# file" "other" "# files"}}
//	{{default "someone" .Data.owner}}
//	{{pathescape .SourceID}}
package catalog

import "time"

// Inbox is the name of the one channel that needs no adapter.
const Inbox = "inbox"

// Catalog is all of an application's categories, in the order that a settings
// page shows them.
type Catalog []Category

// Category is a group of event types that a user turns on or off together.
type Category struct {
	// Key is stored in preferences, so it should not change.
	Key string
	// Name and Description are for a settings page. Name defaults to Key.
	Name, Description string
	// Translations holds Name and Description by BCP 47 language tag.
	Translations map[string]Label
	// Channels are on until a user turns them off. With neither Channels nor
	// OptIn, a category goes to the [Inbox].
	Channels []string
	// OptIn channels are off until a user turns them on.
	OptIn []string
	// Required keeps Channels on whatever a user chooses, and lets messages
	// pass quiet hours, pauses and throttles.
	Required bool
	// Timing holds back the messages of an outside channel, by channel name.
	Timing map[string]Timing
	Events []EventType
}

// Label is a category's name and description in one language.
type Label struct {
	Name, Description string
}

// Timing says when a category's messages leave on one channel.
type Timing struct {
	// Delay is how long each item waits.
	Delay time.Duration
	// Window is how long after the first item others are gathered into one
	// digest. A user's own schedule replaces it.
	Window time.Duration
	// UnlessRead leaves out what was read or archived in the inbox meanwhile.
	UnlessRead bool
}

// EventType is one kind of event, and how to put it into words.
type EventType struct {
	// Key is the eventType that producers log. It is unique in the catalog.
	Key string
	// Title is required. Body is optional.
	Title, Body string
	// URL leads to the source. A result that is not http, https or relative is dropped.
	URL string
	// SourceName is what to call the source where items are grouped by it.
	SourceName string
	// Actions are buttons, in the inbox and on every channel that has them.
	Actions []Action
	// ByReason holds other templates for those who get the event for a given
	// reason, such as "assigned". A field that is left empty falls back.
	ByReason map[string]Text
	// Translations holds templates by BCP 47 language tag. A field that is left
	// empty falls back: de-CH, then de, then the fields above. A reader's
	// language wins over their reason.
	Translations map[string]Text
	// Markdown says that Body is Markdown, in every language. What the template
	// prints stays text, unless it is given to {{markdown …}}.
	Markdown bool
	// Expose lists the keys of .Data that inbox items, adapters and webhooks may see.
	Expose []string
	// Expires is how long after it fell due the event may still be sent. Zero is no limit.
	Expires time.Duration
	// Sensitive says that the event carries a secret, such as a reset link or a code.
	// It goes at once to its hints and guests alone, the actor included, on its category's outside
	// Channels, whatever they chose. Expires is an hour unless set. No command shows its data or
	// text, and both are deleted once it is sent or has expired. That covers the type's earlier
	// events too: within a day they leave every inbox, for good.
	Sensitive bool
	// NotifyActor tells the actor too, if they are hinted or follow the source.
	NotifyActor bool
	// Audience says who may hear of the event.
	Audience Audience
	// CategoryByReason files the event under another category for those who
	// get it for a given reason, as in {"mentioned": "mentions"}.
	CategoryByReason map[string]string
	// Example is sample .Data, for the console's preview.
	Example map[string]any
}

// Text is an event type's templates in one language, or for one reason.
type Text struct {
	Title, Body, URL, SourceName string
	// Actions replace the Label or URL of the actions that have their Key.
	// One with a new Key is added, so a reason can have a button of its own.
	Actions []Action
	// ByReason is for a translation. It cannot be nested in another ByReason.
	ByReason map[string]Text
}

// Action is a button that leads to a page of the application.
type Action struct {
	// Key names the action for code, such as a page's belfry-action listener.
	Key string
	// Label and URL are templates. If either gives nothing, the action is left out.
	Label, URL string
}

// Audience says whom an event can reach and what Access is asked about.
type Audience int

const (
	// SourceReaders is the hinted recipients and followers who may read the source.
	SourceReaders Audience = iota
	// ParentReaders is those who may read the first parent, for a source that is gone.
	ParentReaders
	// HintedOnly is the hinted recipients and nobody else. Access is not asked,
	// so that "you were removed" can arrive.
	HintedOnly
	// HintedReaders is the hinted recipients who may read the source, and no
	// followers, as for a reminder to an assignee.
	HintedReaders
)
