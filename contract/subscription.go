package contract

import "time"

// SubscriptionKey names one user's tie to one source.
type SubscriptionKey struct {
	UserID     string `json:"userId"`
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
}

// Subscription is a user who follows a source, has muted it, or both.
type Subscription struct {
	UserID     string `json:"userId"`
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	// When the user began to follow. Absent if they have only muted the source.
	SubscribedAt time.Time `json:"subscribedAt,omitzero"`
	Muted        bool      `json:"muted"`
	// What the source is called, and the link to it. Only listNotificationSubscriptions gives them, for a source that the user may read.
	Name string `json:"name,omitzero"`
	URL  string `json:"url,omitzero"`
}

// SubscriptionResult is the subscription that was created or found.
type SubscriptionResult struct {
	Subscription Subscription `json:"subscription"`
}

// OwnSubscriptionInput names the caller's tie to a source.
type OwnSubscriptionInput struct {
	// If set, it must be the caller.
	UserID     string `json:"userId,omitzero"`
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
}

// SubscriptionState is how the caller stands to a source.
type SubscriptionState struct {
	Subscribed bool `json:"subscribed"`
	Muted      bool `json:"muted"`
}

// MuteInput mutes a source for the caller, or lifts the mute.
type MuteInput struct {
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	Muted      bool   `json:"muted"`
}

// AddSubscriptionsInput is a batch of subscriptions, added all or none.
type AddSubscriptionsInput struct {
	Subscriptions []SubscriptionKey `json:"subscriptions" jsonschema:"maxItems=10000"`
}

// RemoveSubscriptionsInput is a batch of follows to end.
type RemoveSubscriptionsInput struct {
	Subscriptions []SubscriptionKey `json:"subscriptions" jsonschema:"maxItems=10000"`
}

// AddSubscriptionsResult counts the rows of the batch. A repeat within it counts as existing.
type AddSubscriptionsResult struct {
	Created  int `json:"created"`
	Existing int `json:"existing"`
}

// ListSubscriptionsInput asks for what the caller follows or has muted.
type ListSubscriptionsInput struct {
	Page
}

// ListSubscribersInput asks who follows a source.
type ListSubscribersInput struct {
	SourceType string `json:"sourceType"`
	SourceID   string `json:"sourceId"`
	Page
}

// SubscriptionList is one page of subscriptions.
type SubscriptionList struct {
	Items []Subscription `json:"items"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitzero"`
	// Set when the application failed to name some sources.
	Incomplete bool `json:"incomplete,omitzero"`
}
