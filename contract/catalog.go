package contract

import "encoding/json"

// CatalogInfo is the host's catalog.
type CatalogInfo struct {
	Categories []CategoryInfo `json:"categories"`
	// The outside channels that have an adapter.
	Channels []string `json:"channels"`
	// The language of the default templates.
	Language string `json:"language"`
}

// CategoryInfo is one category of the catalog.
type CategoryInfo struct {
	Key         string          `json:"key"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitzero"`
	Required    bool            `json:"required"`
	Channels    []ChannelInfo   `json:"channels"`
	Events      []EventTypeInfo `json:"events"`
}

// ChannelInfo is how a category uses one channel.
type ChannelInfo struct {
	Channel       string  `json:"channel"`
	OptIn         bool    `json:"optIn"`
	DelaySeconds  float64 `json:"delaySeconds,omitzero"`
	WindowSeconds float64 `json:"windowSeconds,omitzero"`
	UnlessRead    bool    `json:"unlessRead,omitzero"`
}

// EventTypeInfo is one event type, with its default templates as they were written.
type EventTypeInfo struct {
	Key   string `json:"key"`
	Title string `json:"title"`
	Body  string `json:"body,omitzero"`
	URL   string `json:"url,omitzero"`
	// The languages that it is translated into.
	Locales []string `json:"locales"`
	// The reasons that have texts of their own, in any language, in alphabetical order.
	Reasons []string `json:"reasons,omitzero"`
	// Its buttons, whose labels and URLs are templates.
	Actions []Action `json:"actions,omitzero"`
	// Whether its body is Markdown.
	Markdown bool `json:"markdown,omitzero"`
	// The keys of data that inbox items, adapters and webhooks may see.
	Expose []string `json:"expose,omitzero"`
	// Whether it carries a secret.
	Sensitive bool `json:"sensitive,omitzero"`
	// How long after it falls due it may still be sent. Absent if there is no limit.
	ExpiresSeconds float64 `json:"expiresSeconds,omitzero"`
	// Whom it can reach: readers of the source or of its first parent, or hinted recipients alone, with or without asking Access.
	Audience string `json:"audience" jsonschema:"enum=sourceReaders,enum=parentReaders,enum=hintedReaders,enum=hintedOnly"`
	// The reasons that file it under another category, in alphabetical order.
	CategoryByReason []ReasonCategory `json:"categoryByReason"`
}

// ReasonCategory is the category of an event for those who get it for one reason.
type ReasonCategory struct {
	Reason string `json:"reason"`
	// A category's key.
	Category string `json:"category"`
}

// PreviewInput picks what to render. Nothing is sent or stored.
type PreviewInput struct {
	EventType string `json:"eventType"`
	// The default language unless set.
	Locale string `json:"locale,omitzero"`
	// Why the reader gets it, such as "assigned". It is "direct" unless set.
	Reason string `json:"reason,omitzero"`
	// The reader's IANA time zone, such as "Europe/Berlin". It is the tenant's, or else UTC, unless set.
	TimeZone string `json:"timeZone,omitzero"`
	// A NotificationEventPayload. Unless set, it is the catalog's example, or else the type's latest event.
	Payload json.RawMessage `json:"payload,omitzero"`
}

// Preview is an event as the inbox and each channel would show it.
type Preview struct {
	// The payload that was rendered.
	Payload json.RawMessage `json:"payload"`
	// Why the templates failed on it. The texts are then empty.
	Error   string   `json:"error,omitzero"`
	Title   string   `json:"title"`
	Body    string   `json:"body"`
	URL     string   `json:"url"`
	Actions []Action `json:"actions,omitzero"`
	// An object with the keys of the payload's data that the event's type exposes.
	Data     json.RawMessage  `json:"data,omitzero"`
	Channels []ChannelPreview `json:"channels"`
}

// ChannelPreview is what one adapter would send.
type ChannelPreview struct {
	Channel string `json:"channel"`
	// Empty if the adapter offers no preview, or it failed.
	ContentType string `json:"contentType"`
	// The message, or else why there is none.
	Body string `json:"body"`
}
