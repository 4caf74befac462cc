package contract

import (
	"encoding/json"
	"time"
)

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

// ListEventsInput searches a tenant's events. All filters that are set must hold.
type ListEventsInput struct {
	Status     EventStatus `json:"status,omitzero" jsonschema:"enum=PENDING,enum=DISPATCHED,enum=FAILED,enum=CANCELLED"`
	EventType  string      `json:"eventType,omitzero"`
	SourceType string      `json:"sourceType,omitzero"`
	SourceID   string      `json:"sourceId,omitzero"`
	// Only events for which this user was considered.
	UserID string `json:"userId,omitzero"`
	// Only events with a delivery that failed for good. It is short for the deliveryStatus FAILED.
	FailedDeliveries bool `json:"failedDeliveries,omitzero"`
	// Only events with a delivery, to anybody, that has this status.
	DeliveryStatus DeliveryStatus `json:"deliveryStatus,omitzero" jsonschema:"enum=PENDING,enum=SENT,enum=FAILED"`
	// Narrows deliveryStatus to one channel.
	Channel string `json:"channel,omitzero"`
	// Asks for summaries.
	Summarize bool `json:"summarize,omitzero"`
	// Asks for summaries that say what became of each event for this user, even if they were never considered. It filters nothing.
	ExplainFor string `json:"explainFor,omitzero"`
	Page
}

// EventList is one page of events, newest first, without their payloads. A page may be short or empty, and still not the last.
type EventList struct {
	Items []Event `json:"items"`
	// One for each item, in the same order, if they were asked for.
	Summaries []EventSummary `json:"summaries,omitzero"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitzero"`
}

// EventSummary is what became of an event, in brief.
type EventSummary struct {
	// The title in the default language, once the event is dispatched. A Sensitive event has none.
	Title string `json:"title,omitzero"`
	// Why the event failed, was cancelled or is being retried, as a sentence.
	Explanation string `json:"explanation,omitzero"`
	// The inbox first, and then the other channels by name. Absent with explainFor.
	Channels []ChannelOutcomes `json:"channels,omitzero"`
	// Says that the audience is large, and that only its first 50 users are counted.
	Partial bool `json:"partial,omitzero"`
	// Set with explainFor.
	Recipient *RecipientTrace `json:"recipient,omitzero"`
}

// ChannelOutcomes counts what became of an event on one channel.
type ChannelOutcomes struct {
	Channel string `json:"channel"`
	// Sent, or in the inbox.
	Sent    int `json:"sent"`
	Pending int `json:"pending"`
	// Failed for good, bounced, or reported as spam.
	Failed int `json:"failed"`
	// Suppressed or cancelled, or kept out of the inbox.
	NotSent int `json:"notSent"`
}

// GetUserInput asks how a user stands. Its page is a page of subscriptions.
type GetUserInput struct {
	UserID string `json:"userId"`
	// With sourceId, asks how they stand to this source too.
	SourceType string `json:"sourceType,omitzero"`
	SourceID   string `json:"sourceId,omitzero"`
	Page
}

// UserInfo is all that decides what a user gets.
type UserInfo struct {
	// False if the user has no item, subscription, preference or device, as for a misspelt id.
	Known       bool        `json:"known"`
	Preferences Preferences `json:"preferences"`
	Devices     []Device    `json:"devices"`
	// Those of the addresses that the directory gives for them now.
	Suppressions []Suppression `json:"suppressions"`
	// Set when the application failed to answer, so that suppressions, names or mayRead may be missing.
	Incomplete bool `json:"incomplete,omitzero"`
	// Set if a source was asked about.
	Source        *SourceStanding `json:"source,omitzero"`
	Subscriptions []Subscription  `json:"subscriptions"`
	// Absent on the last page of subscriptions.
	NextCursor string `json:"nextCursor,omitzero"`
}

// SourceStanding is how a user stands to a source now.
type SourceStanding struct {
	SubscriptionState
	// Absent if the application gave no answer.
	MayRead *bool `json:"mayRead,omitzero"`
	// What follows from that, in sentences.
	Explanation string `json:"explanation"`
}

// RetryChannelInput names a channel to try at once.
type RetryChannelInput struct {
	Channel string `json:"channel" jsonschema:"minLength=1,maxLength=255,example=email"`
}

// RetryChannelResult says what a retry found.
type RetryChannelResult struct {
	// Whether the channel's latest send had failed.
	WasFailing bool `json:"wasFailing"`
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

// StatsInput picks the span of the figures.
type StatsInput struct {
	// How far back to look: 1,440 (a day) unless set, and 10,080 (a week) at most.
	Minutes int `json:"minutes,omitzero" jsonschema:"minimum=0,maximum=10080"`
}

// Stats is a tenant's backlog now, and its traffic over time.
type Stats struct {
	// The database's time.
	Now    time.Time `json:"now"`
	Events Backlog   `json:"events"`
	// By channel name.
	Channels []ChannelBacklog `json:"channels"`
	// The length of each bucket.
	BucketSeconds int `json:"bucketSeconds"`
	// Sixty equal spans, oldest first. The last holds the present.
	Buckets []StatsBucket `json:"buckets"`
}

// Backlog is the work that has not ended well. Counting stops at 10,000 for what is due or waits, and at 100,000 for failures.
type Backlog struct {
	// Waits for nothing but a worker.
	Due int `json:"due"`
	// How long the oldest of those has waited.
	OldestSeconds float64 `json:"oldestSeconds"`
	// Waits for a time, a retry, or the worker that holds it.
	Waiting int `json:"waiting"`
	// Failed for good, until it is replayed.
	Failed int `json:"failed"`
	// Set while Belfry or a callback keeps failing on some of the work.
	Retrying *Retrying `json:"retrying,omitzero"`
}

// Retrying says since when work is being retried, and why.
type Retrying struct {
	// When the oldest of that work fell due.
	Since time.Time `json:"since"`
	Code  Code      `json:"code"`
	// The same, as a sentence.
	Explanation string `json:"explanation"`
}

// ChannelBacklog is the backlog of one outside channel.
type ChannelBacklog struct {
	Channel string `json:"channel"`
	Backlog
	// Set while sends fail and none succeeds.
	Failing *ChannelFailure `json:"failing,omitzero"`
}

// ChannelFailure says since when a tenant's sends on a channel have failed, and why.
type ChannelFailure struct {
	// The first failure after the latest success.
	Since time.Time `json:"since"`
	// The latest failure.
	LatestAt time.Time `json:"latestAt"`
	// The adapter's latest error.
	Error string `json:"error"`
	// Set while the channel is held: until then, only urgent messages are tried.
	NextProbeAt time.Time `json:"nextProbeAt,omitzero"`
}

// StatsBucket counts the events that were logged or failed in one span, and the messages that were sent or failed in it.
type StatsBucket struct {
	Start          time.Time `json:"start"`
	Events         int       `json:"events"`
	EventsFailed   int       `json:"eventsFailed"`
	MessagesSent   int       `json:"messagesSent"`
	MessagesFailed int       `json:"messagesFailed"`
}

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
