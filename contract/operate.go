package contract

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
