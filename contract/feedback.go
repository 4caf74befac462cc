package contract

import "time"

// FeedbackKind is why an address is suppressed.
type FeedbackKind string

// The kinds of feedback.
const (
	// FeedbackBounced is for an address that does not exist, and never for a full mailbox.
	// It stops everything but Sensitive messages.
	FeedbackBounced FeedbackKind = "bounced"
	// FeedbackComplained stops everything but urgent messages.
	FeedbackComplained FeedbackKind = "complained"
	// FeedbackStopped comes only from a guest's own link. It stops one category to that guest.
	FeedbackStopped FeedbackKind = "stopped"
)

// FeedbackInput is what a service has said of an address after it accepted a message.
type FeedbackInput struct {
	Channel string       `json:"channel" jsonschema:"minLength=1,maxLength=255,example=email"`
	Address string       `json:"address" jsonschema:"minLength=1,maxLength=255,example=kim@example.com"`
	Kind    FeedbackKind `json:"kind" jsonschema:"enum=bounced,enum=complained"`
	// The id that the adapter was given. With it the trace shows the feedback,
	// and a repeat does not bring back a suppression that has been lifted.
	MessageID string `json:"messageId,omitzero" jsonschema:"maxLength=255"`
}

// Suppression is one reason not to send to an address.
type Suppression struct {
	Channel string `json:"channel"`
	// A mailbox is in lower case.
	Address string       `json:"address"`
	Kind    FeedbackKind `json:"kind" jsonschema:"enum=bounced,enum=complained,enum=stopped"`
	// What a guest has stopped.
	Category  string    `json:"category,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
}

// ListSuppressionsInput pages through the tenant's suppressions.
type ListSuppressionsInput struct {
	// Lists only this address.
	Address string `json:"address,omitzero" jsonschema:"maxLength=255"`
	Page
}

// SuppressionList is a page of suppressions, by address.
type SuppressionList struct {
	Items []Suppression `json:"items"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitzero"`
}

// DeleteSuppressionInput names an address that may be sent to again.
type DeleteSuppressionInput struct {
	Channel string `json:"channel" jsonschema:"minLength=1,maxLength=255,example=email"`
	Address string `json:"address" jsonschema:"minLength=1,maxLength=255,example=kim@example.com"`
}
