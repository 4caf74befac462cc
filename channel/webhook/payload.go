package webhook

import (
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/contract"
)

// PayloadType is the type of every [Payload], whether of one event or a digest.
const PayloadType = "notification.message"

// maxText bounds a title and a body, in runes. Items are never left out: a
// program cannot follow a link to find the rest.
const maxText = 8000

// Payload is the body of a request. A receiver in Go can decode into it.
type Payload struct {
	Type string `json:"type"`
	// Timestamp is when the newest event happened.
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

// Data is a [channel.Message] on the wire.
type Data struct {
	ID             string `json:"id"`
	TenantID       string `json:"tenantId,omitempty"`
	Channel        string `json:"channel"`
	Address        string `json:"address"`
	UserID         string `json:"userId,omitempty"`
	Guest          bool   `json:"guest,omitempty"`
	Locale         string `json:"locale,omitempty"`
	UnsubscribeURL string `json:"unsubscribeUrl,omitempty"`
	Items          []Item `json:"items"`
}

// Item is a [channel.Item] on the wire. Its texts are plain, and may come from users.
type Item struct {
	EventID    string    `json:"eventId"`
	EventType  string    `json:"eventType"`
	SourceType string    `json:"sourceType"`
	SourceID   string    `json:"sourceId"`
	SourceName string    `json:"sourceName,omitempty"`
	Category   string    `json:"category,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	CreatedAt  time.Time `json:"createdAt"`
	Title      string    `json:"title"`
	Body       string    `json:"body,omitempty"`
	// Truncated says that the title or the body was cut.
	Truncated bool   `json:"truncated,omitempty"`
	URL       string `json:"url,omitempty"`
	// HTML is a Markdown body as safe HTML. It is left out if the body was cut.
	HTML    string           `json:"html,omitempty"`
	Actions []channel.Action `json:"actions,omitempty"`
	Actor   contract.Actor   `json:"actor,omitzero"`
	// Data holds the keys that the event's type exposes.
	Data map[string]any `json:"data,omitempty"`
}

func payloadOf(m channel.Message) Payload {
	items := make([]Item, len(m.Items))
	for i, item := range m.Items {
		title, body := outline.Cut(item.Title, maxText), outline.Cut(item.Body, maxText)
		items[i] = Item{
			EventID: item.EventID, EventType: item.EventType,
			SourceType: item.SourceType, SourceID: item.SourceID, SourceName: item.SourceName,
			Category: item.Category, Reason: item.Reason, CreatedAt: item.CreatedAt.UTC(),
			Title: title, Body: body, Truncated: title != item.Title || body != item.Body,
			URL: outline.Link(item.URL), Actions: outline.Actions(item.Actions), Actor: item.Actor, Data: item.Data,
		}
		if body == item.Body {
			items[i].HTML = item.HTML
		}
	}
	return Payload{
		Type:      PayloadType,
		Timestamp: items[len(items)-1].CreatedAt,
		Data: Data{
			ID: m.ID, TenantID: m.TenantID, Channel: m.Channel, Address: m.Address,
			UserID: m.UserID, Guest: m.Guest, Locale: m.Locale, UnsubscribeURL: m.UnsubscribeURL, Items: items,
		},
	}
}
