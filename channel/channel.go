// Package channel is the seam between Belfry and the outside world. An
// [Adapter] sends one [Message]; Belfry decides when, retries, and keeps the
// record. The sub-packages hold the adapters that come with Belfry.
package channel

import (
	"context"
	"time"

	"github.com/belfry/belfry/contract"
)

// Adapter sends messages over one medium.
type Adapter interface {
	// Send is called from many goroutines, and must give up when ctx ends.
	// An error is retried for about three days, unless it is [Permanent].
	// Operators read its text, so it must hold no secret.
	Send(ctx context.Context, m Message) error
}

// Previewer is an [Adapter] that can show an operator what it would send.
type Previewer interface {
	// Preview does no I/O, and shows no secret.
	Preview(m Message) (contentType string, body []byte, err error)
}

// DeviceAdapter is an [Adapter] whose addresses users register themselves, such as
// push tokens. Each of a user's devices gets a message of its own, and an error
// that is [Gone] forgets the device.
type DeviceAdapter interface {
	Adapter
	// CheckDevice says what is wrong with an address that a user wants to register.
	// It does no I/O. An address is a secret, so the error must not repeat it.
	CheckDevice(address string) error
}

// IsImmediate reports whether an adapter has a method Immediate() bool that returns
// true, as those for push and SMS do. Such a channel is for news: a user's digest skips
// it unless the digest names it, and a message that is a day old is not sent.
func IsImmediate(a Adapter) bool {
	immediate, ok := a.(interface{ Immediate() bool })
	return ok && immediate.Immediate()
}

// PublicKey returns the result of an adapter's method PublicKey() string, or "" if it
// has none. listNotificationDevices shows it, for a device that needs it to get an address.
func PublicKey(a Adapter) string {
	if keyed, ok := a.(interface{ PublicKey() string }); ok {
		return keyed.PublicKey()
	}
	return ""
}

// AdapterFunc makes an [Adapter] of a function.
type AdapterFunc func(ctx context.Context, m Message) error

// Send calls f.
func (f AdapterFunc) Send(ctx context.Context, m Message) error { return f(ctx, m) }

// Contact is how to reach a user.
type Contact struct {
	Name string
	// Locale is a BCP 47 language tag, such as "de-CH".
	Locale string
	// Addresses holds the user's address on each channel, by channel name.
	Addresses map[string]string
}

// Message is one or more events on their way to one address.
type Message struct {
	// ID is a UUID that stays the same across retries and replays.
	ID       string
	TenantID string
	// Tenant is what the host's Config.Tenant says of it, with Config's URLs in place of empty ones.
	Tenant Tenant
	// Channel is the name that the adapter is configured under.
	Channel string
	Address string
	// Attempt counts from 1, and starts again at a replay. After the first, an earlier one may have arrived.
	Attempt int
	// UserID is empty for a guest. Both are empty for a shared destination.
	UserID, Name string
	// Guest is true for a person who has no account.
	Guest bool
	// Locale is the contact's language, or else the catalog's.
	Locale string
	// UnsubscribeURL is empty for destinations and devices, and for categories that are required or that the tenant has locked on.
	UnsubscribeURL string
	// Urgent is true if a category that is required, or a sensitive event, is among the items.
	Urgent bool
	// TimeToLive is how much longer the message is worth sending. Zero is no limit.
	TimeToLive time.Duration
	// Unread is how many unread items the user's inbox holds, up to 1,000. Only a [DeviceAdapter] is told.
	Unread int
	// RegisteredAt is when the device was last registered. A service's word that it was dead before then is out of date.
	RegisteredAt time.Time
	// Items is never empty, and is oldest first. Several make a digest.
	Items []Item
}

// Item is one event in a message. Its texts are plain text that may come from
// users: an adapter escapes them for its medium.
type Item struct {
	EventID, EventType   string
	SourceType, SourceID string
	// NotificationID is the item's id in the user's inbox, by which it is marked as read.
	// Only a [DeviceAdapter] is told.
	NotificationID string
	// SourceName is what to call the source. It may be empty.
	SourceName  string
	Title, Body string
	// URL is an absolute http or https URL, or empty.
	URL string
	// HTML is the body with its formatting, if the event's type has Markdown. It is safe
	// to show as it is: it has no script, style or image, and its links are absolute.
	HTML string
	// Actions are buttons. Their URLs are absolute.
	Actions []Action
	// Actor has no ID if nobody caused the event.
	Actor contract.Actor
	// Data holds the keys that the event's type exposes. A number is an [encoding/json.Number].
	Data map[string]any
	// Category and Reason are empty for a destination.
	Category, Reason string
	CreatedAt        time.Time
}

// Action is a button of an [Item].
type Action = contract.Action

// Limits paces one channel. The zero value is the default.
type Limits struct {
	// Concurrency is how many sends each process runs at once: 16 unless set.
	Concurrency int
	// PerSecond is how many sends each process starts in a second. Zero is no limit.
	PerSecond float64
	// Timeout bounds one send: two minutes unless set.
	Timeout time.Duration
	// Throttle bounds what one user gets on the channel, across all processes.
	Throttle Throttle
}

// Throttle lets at most Messages reach a user in any span of Per. What is over
// waits, and leaves as one digest. The zero value throttles nothing.
type Throttle struct {
	Messages int
	Per      time.Duration
}
