package contract

import (
	"encoding/json"
	"time"
)

// Notification is one event in one user's inbox. Its texts are plain text.
type Notification struct {
	ID         string `json:"id"`
	EventID    string `json:"eventId"`
	EventType  string `json:"eventType"`
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	// What to call the source, if the event's type says.
	SourceName string `json:"sourceName,omitzero"`
	Category   string `json:"category"`
	Actor      *Actor `json:"actor,omitzero"`
	Title      string `json:"title"`
	Body       string `json:"body"`
	// An http, https or relative URL, or empty.
	URL string `json:"url"`
	// Its buttons, in the catalog's order.
	Actions []Action `json:"actions,omitzero"`
	// An object with the keys of the payload's data that the event's type exposes.
	Data json.RawMessage `json:"data,omitzero"`
	// Why the user got it: a hint's reason, "direct", "following" or "following_parent".
	Reason string `json:"reason"`
	// When it happened. For a reminder, when it fell due.
	CreatedAt time.Time `json:"createdAt"`
	Seen      bool      `json:"seen"`
	Read      bool      `json:"read"`
	Archived  bool      `json:"archived"`
	// Set while it is snoozed.
	SnoozedUntil time.Time `json:"snoozedUntil,omitzero"`
}

// Action is a button that leads to a page of the application.
type Action struct {
	// Its name in the catalog, such as "approve".
	Key   string `json:"key"`
	Label string `json:"label"`
	// An http, https or relative URL.
	URL string `json:"url"`
}

// InboxState picks a part of an inbox.
type InboxState string

// The parts of an inbox. Archived and snoozed items show only in their own.
const (
	StateAll      InboxState = "all"
	StateUnseen   InboxState = "unseen"
	StateUnread   InboxState = "unread"
	StateRead     InboxState = "read"
	StateArchived InboxState = "archived"
	StateSnoozed  InboxState = "snoozed"
)

// ListNotificationsInput filters the caller's inbox.
type ListNotificationsInput struct {
	// "all" unless set.
	State    InboxState `json:"state,omitzero" jsonschema:"enum=all,enum=unseen,enum=unread,enum=read,enum=archived,enum=snoozed"`
	Category string     `json:"category,omitzero"`
	// With sourceId, only the items about that source.
	SourceType string `json:"sourceType,omitzero"`
	SourceID   string `json:"sourceId,omitzero"`
	// The reader's language, such as "de-CH". Over HTTP it defaults to Accept-Language.
	Locale string `json:"locale,omitzero"`
	Page
}

// NotificationList is one page of an inbox, newest first.
type NotificationList struct {
	Items []Notification `json:"items"`
	// Absent on the last page. A page that has one may be short, or empty.
	NextCursor string `json:"nextCursor,omitzero"`
	// The moment of the list's first page, for markAllNotifications.
	AsOf string `json:"asOf"`
	// Set when the access check failed for some items, which are left out.
	Incomplete bool `json:"incomplete,omitzero"`
}

// NotificationGroup is the items of an inbox that are about one source.
type NotificationGroup struct {
	// The newest item.
	Latest Notification `json:"latest"`
	Count  int          `json:"count"`
	Unread int          `json:"unread"`
	// Set when it has more than 1,000 items. Neither figure goes above that.
	Capped bool `json:"capped,omitzero"`
	// Up to three of the people behind the items, latest first.
	Actors []Actor `json:"actors"`
	// How many people are behind the newest 100 items.
	ActorCount int `json:"actorCount"`
}

// MaxGroupCount is where a [NotificationGroup] stops counting.
const MaxGroupCount = 1000

// NotificationGroupList is one page of an inbox grouped by source, newest first.
type NotificationGroupList struct {
	Items []NotificationGroup `json:"items"`
	// Absent on the last page. A page that has one may be short, or empty.
	NextCursor string `json:"nextCursor,omitzero"`
	// The moment of the list's first page, for markAllNotifications.
	AsOf string `json:"asOf"`
	// Set when the access check failed for some items, which are left out.
	Incomplete bool `json:"incomplete,omitzero"`
}

// MaxCount is where [Counts] stop counting.
const MaxCount = 10_000

// Counts sums up an inbox, without what is archived or snoozed.
type Counts struct {
	Unread int `json:"unread"`
	Unseen int `json:"unseen"`
	// Set when more than 10,000 are unread. Neither figure goes above that.
	Capped bool `json:"capped,omitzero"`
}

// Mark is a change to the state of inbox items.
type Mark string

// Reading an item also sees it, and marking it unread leaves it seen.
const (
	MarkSeen       Mark = "seen"
	MarkRead       Mark = "read"
	MarkUnread     Mark = "unread"
	MarkArchived   Mark = "archived"
	MarkUnarchived Mark = "unarchived"
)

// MarkInput marks some of the caller's items.
type MarkInput struct {
	IDs []string `json:"ids" jsonschema:"maxItems=10000"`
	As  Mark     `json:"as" jsonschema:"enum=seen,enum=read,enum=unread,enum=archived,enum=unarchived"`
}

// MarkAllInput marks every item that a list could have shown.
type MarkAllInput struct {
	// The asOf of that list.
	AsOf string `json:"asOf"`
	As   Mark   `json:"as" jsonschema:"enum=seen,enum=read,enum=unread,enum=archived,enum=unarchived"`
	// The state of that list: "all" unless set, or "archived" when unarchiving.
	State    InboxState `json:"state,omitzero" jsonschema:"enum=all,enum=unseen,enum=unread,enum=read,enum=archived,enum=snoozed"`
	Category string     `json:"category,omitzero"`
	// With sourceId, marks one group.
	SourceType string `json:"sourceType,omitzero"`
	SourceID   string `json:"sourceId,omitzero"`
}

// MarkResult counts the items whose state changed.
type MarkResult struct {
	Changed int `json:"changed"`
	// For undoNotificationChange. Set when up to 500 items were archived, unarchived or snoozed.
	Undo string `json:"undo,omitzero"`
}

// MaxUndo is the most items whose change can be undone.
const MaxUndo = 500

// UndoInput puts items back as they were.
type UndoInput struct {
	// The undo of the change's result.
	Undo string `json:"undo"`
}

// SnoozeInput hides an item, which then returns unseen at the top of the inbox.
type SnoozeInput struct {
	ID string `json:"id"`
	// When it returns. A time that has passed brings it back now.
	Until time.Time `json:"until"`
}

// SnoozeGroupInput hides the items about one source that a list could have shown.
type SnoozeGroupInput struct {
	// The asOf of that list.
	AsOf string `json:"asOf"`
	// The state of that list: "all" unless set.
	State      InboxState `json:"state,omitzero" jsonschema:"enum=all,enum=unseen,enum=unread,enum=read,enum=archived,enum=snoozed"`
	SourceType string     `json:"sourceType"`
	SourceID   string     `json:"sourceId"`
	// When they return. A time that has passed brings them back now.
	Until time.Time `json:"until"`
}
