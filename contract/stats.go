package contract

import "time"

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
