package contract

import "time"

// GetEventInput asks what became of an event. Its page is a page of recipients.
type GetEventInput struct {
	ID string `json:"id"`
	// Answers for this user alone, even if they were never in the audience.
	UserID string `json:"userId,omitzero"`
	Page
}

// EventTrace is an event and what became of it.
type EventTrace struct {
	Event Event `json:"event"`
	// The title in the default language, once the event is dispatched.
	Title string `json:"title,omitzero"`
	// Everybody who was considered, by user id.
	Recipients []RecipientTrace `json:"recipients"`
	// The deliveries to shared places.
	Destinations []DeliveryTrace `json:"destinations"`
	// Absent on the last page of recipients.
	NextCursor string `json:"nextCursor,omitzero"`
}

// RecipientTrace is what became of an event for one user.
type RecipientTrace struct {
	UserID string `json:"userId"`
	// Why they were considered.
	Reason   string `json:"reason,omitzero"`
	Category string `json:"category,omitzero"`
	// Whether the event is in their inbox.
	InInbox bool `json:"inInbox"`
	Read    bool `json:"read"`
	// Why it is not in their inbox. Absent while the event is pending.
	Code Code `json:"code,omitzero"`
	// The same, as a sentence.
	Explanation string          `json:"explanation"`
	Deliveries  []DeliveryTrace `json:"deliveries"`
}

// DeliveryStatus is how far a delivery has come.
type DeliveryStatus string

// A delivery starts PENDING and ends in one of the other states.
const (
	DeliveryPending    DeliveryStatus = "PENDING"
	DeliverySent       DeliveryStatus = "SENT"
	DeliverySuppressed DeliveryStatus = "SUPPRESSED"
	DeliveryCancelled  DeliveryStatus = "CANCELLED"
	DeliveryFailed     DeliveryStatus = "FAILED"
)

// DeliveryTrace is what became of an event on one outside channel.
type DeliveryTrace struct {
	Channel string `json:"channel"`
	// A destination's address. Users' addresses are never stored.
	Address string         `json:"address,omitzero"`
	Status  DeliveryStatus `json:"status" jsonschema:"enum=PENDING,enum=SENT,enum=SUPPRESSED,enum=CANCELLED,enum=FAILED"`
	// Why it was held back, or what went wrong in the latest failed attempt.
	Code Code `json:"code,omitzero"`
	// The same as a sentence, or the error itself.
	Explanation string `json:"explanation,omitzero"`
	// The id that every attempt carries. Deliveries in one digest share it.
	MessageID string `json:"messageId,omitzero"`
	Attempts  int    `json:"attempts"`
	// When it is next looked at.
	DueAt  time.Time `json:"dueAt,omitzero"`
	SentAt time.Time `json:"sentAt,omitzero"`
}

// ListEventsInput searches a tenant's events. All filters that are set must hold.
type ListEventsInput struct {
	Status     EventStatus `json:"status,omitzero" jsonschema:"enum=PENDING,enum=DISPATCHED,enum=FAILED,enum=CANCELLED"`
	EventType  string      `json:"eventType,omitzero"`
	SourceType string      `json:"sourceType,omitzero"`
	SourceID   string      `json:"sourceId,omitzero"`
	// Only events for which this user was considered.
	UserID string `json:"userId,omitzero"`
	// Only events with a delivery that failed for good.
	FailedDeliveries bool `json:"failedDeliveries,omitzero"`
	Page
}

// EventList is one page of events, newest first, without their payloads.
type EventList struct {
	Items []Event `json:"items"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitzero"`
}

// ReplayInput picks failures to try again. With no filter it picks all of the tenant's.
type ReplayInput struct {
	EventID   string `json:"eventId,omitzero"`
	EventType string `json:"eventType,omitzero"`
	ErrorCode Code   `json:"errorCode,omitzero"`
	// Only deliveries on this channel, and no events.
	Channel string `json:"channel,omitzero"`
}

// ReplayResult counts what was queued again.
type ReplayResult struct {
	Events   int `json:"events"`
	Messages int `json:"messages"`
}
