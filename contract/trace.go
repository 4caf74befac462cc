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
	// What looks like a mistake of the producer's, such as a misspelt key or an event that reached nobody.
	Warnings []string `json:"warnings,omitzero"`
	// Everybody who was considered, by user id.
	Recipients []RecipientTrace `json:"recipients"`
	// The deliveries to shared places, and to guests.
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
	InInbox  bool `json:"inInbox"`
	Read     bool `json:"read"`
	Archived bool `json:"archived,omitzero"`
	// When it came into their inbox, or last came back from a snooze.
	ArrivedAt time.Time `json:"arrivedAt,omitzero"`
	// Set, in place of arrivedAt, while they have snoozed it.
	SnoozedUntil time.Time `json:"snoozedUntil,omitzero"`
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
	// A destination's or a guest's address. Users' addresses are not shown.
	Address string `json:"address,omitzero"`
	Guest   bool   `json:"guest,omitzero"`
	// Set once a message to a user has become one for each of their devices.
	DeviceID string `json:"deviceId,omitzero"`
	// Absent if the device has no name, or is no longer theirs.
	DeviceName string         `json:"deviceName,omitzero"`
	Status     DeliveryStatus `json:"status" jsonschema:"enum=PENDING,enum=SENT,enum=SUPPRESSED,enum=CANCELLED,enum=FAILED"`
	// Why it was held back, or what went wrong in the latest failed attempt.
	Code Code `json:"code,omitzero"`
	// The same as a sentence, the error itself, or what it is waiting for.
	Explanation string `json:"explanation,omitzero"`
	// The id that every attempt carries. Deliveries in one digest share it.
	MessageID string `json:"messageId,omitzero"`
	Attempts  int    `json:"attempts"`
	// When it is next looked at.
	DueAt  time.Time `json:"dueAt,omitzero"`
	SentAt time.Time `json:"sentAt,omitzero"`
	// When it failed for good, or was suppressed or cancelled.
	StoppedAt time.Time `json:"stoppedAt,omitzero"`
	// What the service said after it had accepted the message.
	Feedback FeedbackKind `json:"feedback,omitzero" jsonschema:"enum=bounced,enum=complained"`
}
