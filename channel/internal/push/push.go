// Package push holds what the push adapters share: what an app is told, Apple's part
// of a request, and the sessions that are kept for each key.
package push

import (
	"net/http"
	"strconv"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/short"
)

// longestLife is the most that FCM takes.
const longestLife = 28 * 24 * time.Hour

// Details is what an app gets beside the words that the phone shows.
type Details struct {
	MessageID      string           `json:"messageId"`
	TenantID       string           `json:"tenantId,omitempty"`
	NotificationID string           `json:"notificationId,omitempty"`
	EventType      string           `json:"eventType"`
	SourceType     string           `json:"sourceType"`
	SourceID       string           `json:"sourceId"`
	URL            string           `json:"url,omitempty"`
	Count          int              `json:"count"`
	Unread         int              `json:"unread"`
	Actions        []channel.Action `json:"actions,omitempty"`
	Data           map[string]any   `json:"data,omitempty"`
}

// DetailsOf returns the details of a note. Those of a digest are about its newest item.
func DetailsOf(m channel.Message, n short.Note) Details {
	return Details{
		MessageID: m.ID, TenantID: m.TenantID, NotificationID: n.Newest.NotificationID,
		EventType: n.Newest.EventType, SourceType: n.Newest.SourceType, SourceID: n.Newest.SourceID,
		URL: n.URL, Count: n.Count, Unread: m.Unread, Actions: n.Actions, Data: n.Data,
	}
}

// Alert is the words that a phone shows.
type Alert struct {
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
}

// APS is Apple's dictionary of that name.
type APS struct {
	Alert Alert  `json:"alert,omitzero"`
	Badge int    `json:"badge"`
	Sound string `json:"sound"`
	// Category names the buttons, which an app registers beforehand.
	Category          string `json:"category,omitempty"`
	InterruptionLevel string `json:"interruption-level,omitempty"`
}

// APSOf returns the dictionary without its alert, which FCM fills in by itself.
func APSOf(m channel.Message, n short.Note) APS {
	aps := APS{Badge: m.Unread, Sound: "default"}
	if len(n.Actions) > 0 {
		aps.Category = n.Newest.EventType
	}
	if m.Urgent {
		aps.InterruptionLevel = "time-sensitive"
	}
	return aps
}

// AppleHeaders returns the headers that say how APNs should deliver a note.
func AppleHeaders(m channel.Message, n short.Note) map[string]string {
	return map[string]string{
		"apns-push-type": "alert", "apns-priority": "10", "apns-collapse-id": n.Key,
		"apns-expiration": strconv.FormatInt(time.Now().Unix()+short.Life(m, longestLife), 10),
	}
}

// AndroidTTL returns how long FCM should keep a message, as it writes a duration.
func AndroidTTL(m channel.Message) string {
	return strconv.FormatInt(short.Life(m, longestLife), 10) + "s"
}

// Bearer returns a header that holds a token.
func Bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }
