package contract

import "time"

// ExportUserInput asks what is stored about a user. Its page is a page of events.
type ExportUserInput struct {
	UserID string `json:"userId"`
	Page
}

// UserExport is what is stored about a user.
type UserExport struct {
	// On the first page only.
	Preferences *Preferences `json:"preferences,omitzero"`
	// On the first page only.
	Subscriptions []Subscription `json:"subscriptions"`
	// On the first page only.
	Devices []Device `json:"devices"`
	// The events that they caused or were considered for, newest first.
	Items []ExportedEvent `json:"items"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitzero"`
}

// ExportedEvent is one event as it concerns one user. It is described only if
// they caused it or may be told of it, and has no payload, which names others.
type ExportedEvent struct {
	EventID    string    `json:"eventId"`
	EventType  string    `json:"eventType,omitzero"`
	SourceType string    `json:"sourceType,omitzero"`
	SourceID   string    `json:"sourceId,omitzero"`
	CreatedAt  time.Time `json:"createdAt,omitzero"`
	Title      string    `json:"title,omitzero"`
	Body       string    `json:"body,omitzero"`
	// Whether the user is its actor.
	Caused bool `json:"caused"`
	// What became of it for them, if they were considered.
	Recipient *RecipientTrace `json:"recipient,omitzero"`
}

// EraseUserInput names a user or a guest to erase.
type EraseUserInput struct {
	// Leave it out to erase a guest, who is known by aliases alone.
	UserID string `json:"userId,omitzero"`
	// Addresses, and other text, to take out of every event, even one that is not about this person.
	Aliases []string `json:"aliases,omitzero" jsonschema:"maxItems=100"`
	// The source types whose ids are user ids, such as "profile". It is ["user"] unless set.
	SourceTypes []string `json:"sourceTypes,omitzero" jsonschema:"maxItems=100"`
	// Counts, and changes nothing.
	DryRun bool `json:"dryRun,omitzero"`
}

// EraseUserResult counts what an erasure touches.
type EraseUserResult struct {
	// Deleted.
	Notifications int `json:"notifications"`
	// Deleted.
	Subscriptions int `json:"subscriptions"`
	// Rewritten.
	Events int `json:"events"`
	// Set when the counts are only lower bounds. The erasure itself is always complete.
	Partial bool `json:"partial,omitzero"`
}
