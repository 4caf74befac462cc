package contract

import (
	"encoding/json"
	"time"
)

// Envelope is one event as its producer logs it. Two envelopes with the same
// type, source and payload are the same event.
type Envelope struct {
	// What happened. The catalog is consulted at dispatch, not when logging.
	EventType string `json:"eventType" jsonschema:"minLength=1,maxLength=255,example=task.assigned"`
	// The kind of record that it happened to.
	SourceType string `json:"sourceType" jsonschema:"minLength=1,maxLength=255,example=task"`
	// The id of that record.
	SourceID string `json:"sourceId" jsonschema:"minLength=1,maxLength=255,example=42"`
	// A NotificationEventPayload of at most 1 MiB. Other keys are kept.
	Payload json.RawMessage `json:"payload"`
	// Shared places that get the event once. They are no part of its identity.
	Destinations []Destination `json:"destinations,omitzero" jsonschema:"maxItems=100"`
	// Makes the event a reminder: it is dispatched no sooner, and can be cancelled until then.
	NotBefore time.Time `json:"notBefore,omitzero" jsonschema:"example=2030-01-01T09:00:00Z"`
	// No message is sent after this time, which may not be before notBefore. The inbox still gets the event.
	ExpiresAt time.Time `json:"expiresAt,omitzero" jsonschema:"example=2030-01-01T10:00:00Z"`
}

// NotificationEventPayload is the content of an event. Every field is optional.
type NotificationEventPayload struct {
	// Who caused the event. They are not told of it, unless its type says so.
	Actor *Actor `json:"actor,omitempty"`
	// People who should hear of it whether or not they follow the source.
	Recipients []Recipient `json:"recipients,omitempty" jsonschema:"maxItems=10000"`
	// Roles, teams and the like, whose members should hear of it if they may read the source.
	Groups []RecipientGroup `json:"groups,omitempty" jsonschema:"maxItems=100"`
	// Addresses with no account, such as somebody who is invited. Access is not asked about them.
	Guests []Guest `json:"guests,omitempty" jsonschema:"maxItems=1000"`
	// The records that contain the source, nearest first. Their followers hear of it too.
	Parents []Source `json:"parents,omitempty" jsonschema:"maxItems=32"`
	// What the templates print.
	Data map[string]any `json:"data,omitempty"`
	// Tells a true repeat from a retry, such as the version of the record.
	Occurrence string `json:"occurrence,omitempty" jsonschema:"example=3"`
	// Names one thing within the source, so that it can be cancelled, retracted or replaced alone.
	Tag string `json:"tag,omitempty" jsonschema:"maxLength=255,example=comment/17"`
	// Says that the source has moved. These parents replace those of the same types in its earlier events.
	Moved bool `json:"moved,omitzero"`
}

// RecipientGroup names a record that has members. They are read when the event is dispatched.
type RecipientGroup struct {
	// The kind of group.
	SourceType string `json:"sourceType" jsonschema:"minLength=1,maxLength=255,example=role"`
	// Its id.
	SourceID string `json:"sourceId" jsonschema:"minLength=1,maxLength=255,example=admin"`
	// Why its members hear. It is "direct" unless set.
	Reason string `json:"reason,omitempty" jsonschema:"maxLength=255,example=approver"`
}

// Guest is somebody who has an address and no account.
type Guest struct {
	// The name of a configured channel.
	Channel string `json:"channel" jsonschema:"minLength=1,maxLength=255,example=email"`
	// Their address on it.
	Address string `json:"address" jsonschema:"minLength=1,maxLength=255,example=kim@example.com"`
	// What to call them.
	Name string `json:"name,omitempty" jsonschema:"maxLength=255,example=Kim"`
	// Their language. It is the catalog's unless set.
	Locale string `json:"locale,omitempty" jsonschema:"maxLength=255,example=de"`
}

// Actor is who caused an event.
type Actor struct {
	// Their user id.
	ID string `json:"id" jsonschema:"minLength=1,maxLength=255,example=ada"`
	// What to call them. Templates print the id when there is no name.
	Name string `json:"name,omitempty" jsonschema:"example=Ada"`
}

// Recipient is a hint that one user should hear of an event.
type Recipient struct {
	// Who should hear.
	UserID string `json:"userId" jsonschema:"minLength=1,maxLength=255,example=bob"`
	// Why, in a word of the producer's choosing. It is "direct" unless set.
	Reason string `json:"reason,omitempty" jsonschema:"maxLength=255,example=assigned"`
}

// The reasons that Belfry gives by itself.
const (
	ReasonDirect          = "direct"
	ReasonGuest           = "guest"
	ReasonFollowing       = "following"
	ReasonFollowingParent = "following_parent"
)

// Source names a record of another module.
type Source struct {
	// The kind of record.
	Type string `json:"sourceType" jsonschema:"minLength=1,maxLength=255,example=project"`
	// Its id.
	ID string `json:"sourceId" jsonschema:"minLength=1,maxLength=255,example=7"`
}

// Destination is a shared place, such as a team's chat channel. Access is not
// asked about it: whoever routes an event there answers for what it may see.
type Destination struct {
	// The name of a configured channel.
	Channel string `json:"channel" jsonschema:"minLength=1,maxLength=255,example=slack"`
	// A name or an id that the channel's adapter understands. Never a secret.
	Address string `json:"address" jsonschema:"minLength=1,maxLength=255,example=C024BE91L"`
}

// EventStatus is how far an event has come.
type EventStatus string

// An event starts PENDING and ends in one of the other states.
const (
	EventPending    EventStatus = "PENDING"
	EventDispatched EventStatus = "DISPATCHED"
	EventFailed     EventStatus = "FAILED"
	EventCancelled  EventStatus = "CANCELLED"
)

// Event is a stored event.
type Event struct {
	ID         string `json:"id"`
	EventType  string `json:"eventType"`
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	// The SHA-256 of the payload's bytes, in lower-case hex.
	PayloadHash string `json:"payloadHash"`
	// Says that the payload and its hash are left out, because the type is Sensitive, or is unknown and so may be.
	Withheld bool `json:"withheld,omitzero"`
	// The payload in canonical form. Lists leave it out.
	Payload      json.RawMessage `json:"payload,omitzero"`
	Destinations []Destination   `json:"destinations,omitzero"`
	NotBefore    time.Time       `json:"notBefore,omitzero"`
	ExpiresAt    time.Time       `json:"expiresAt,omitzero"`
	CreatedAt    time.Time       `json:"createdAt"`
	Status       EventStatus     `json:"status" jsonschema:"enum=PENDING,enum=DISPATCHED,enum=FAILED,enum=CANCELLED"`
	// Why the event failed, was cancelled or is being retried.
	ErrorCode    Code   `json:"errorCode,omitzero"`
	ErrorMessage string `json:"errorMessage,omitzero"`
	// How many attempts to dispatch it have failed.
	Attempts int `json:"attempts,omitzero"`
}

// LogResult is the stored event, and whether it was there already.
type LogResult struct {
	Event     Event `json:"event"`
	Duplicate bool  `json:"duplicate"`
}

// LogEventsInput is a batch of events, logged all or none.
type LogEventsInput struct {
	Events []Envelope `json:"events" jsonschema:"maxItems=10000"`
}

// LogEventsResult has one result for each event, in the order sent.
type LogEventsResult struct {
	Results []LogResult `json:"results"`
}

// CancelInput names the events to stop.
type CancelInput struct {
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	// Stops only events of this type.
	EventType string `json:"eventType,omitzero"`
	// Stops only events with this tag.
	Tag string `json:"tag,omitzero"`
}

// CancelResult says what a cancellation stopped, and what it came too late for.
type CancelResult struct {
	// Events that will not be dispatched.
	Events int `json:"events"`
	// Deliveries that will not be sent.
	Deliveries int `json:"deliveries"`
	// Deliveries that were sent already, or that a sender holds. The latter go out only if their attempt has begun.
	TooLate int `json:"tooLate"`
	// Set when more may have been stopped than is counted. The cancellation itself is always complete.
	Partial bool `json:"partial,omitzero"`
}

// RetractInput names a deleted record, or a record and the user who lost it.
type RetractInput struct {
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	// Retracts from this user alone.
	UserID string `json:"userId,omitzero"`
	// Retracts only events of this type, and ends no follow.
	EventType string `json:"eventType,omitzero"`
	// Retracts only the source's events with this tag, and ends no follow.
	Tag string `json:"tag,omitzero"`
}

// RetractResult counts what a retraction took back.
type RetractResult struct {
	Subscriptions int `json:"subscriptions"`
	Notifications int `json:"notifications"`
	Deliveries    int `json:"deliveries"`
	// Set when the counts are only lower bounds. The retraction itself is always complete.
	Partial bool `json:"partial,omitzero"`
}
