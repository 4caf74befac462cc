package fcm

import (
	"encoding/json"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/push"
	"github.com/belfry/belfry/channel/internal/short"
)

// maxBytes bounds a whole message but its token. FCM counts less of it against
// its 4,096 bytes, but adds keys of its own on the way to APNs.
const maxBytes = 3900

type message struct {
	Token        string     `json:"token,omitempty"`
	Notification push.Alert `json:"notification"`
	// Data holds only text, and some keys are reserved, so all is JSON under one key.
	Data struct {
		Belfry string `json:"belfry"`
	} `json:"data"`
	// Android has no collapse_key: FCM ignores it on a message that has a notification.
	Android struct {
		Priority     string `json:"priority"`
		TTL          string `json:"ttl"`
		Notification struct {
			Tag string `json:"tag"`
			// Count is not the unread count, because a launcher adds up those of all notifications.
			Count int `json:"notificationCount"`
		} `json:"notification"`
	} `json:"android"`
	APNs struct {
		Headers map[string]string `json:"headers"`
		Payload struct {
			APS push.APS `json:"aps"`
		} `json:"payload"`
	} `json:"apns"`
}

// render returns the body of a request.
func render(m channel.Message, token string) ([]byte, error) {
	note, err := short.Of(m)
	if err != nil {
		return nil, err
	}
	out, err := short.Fit(note, func(n short.Note) (out message, fits bool) {
		details, err := json.Marshal(push.DetailsOf(m, n))
		out.Notification, out.Data.Belfry = push.Alert{Title: n.Title, Body: n.Body}, string(details)
		out.Android.Priority, out.Android.TTL = "HIGH", push.AndroidTTL(m)
		out.Android.Notification.Tag, out.Android.Notification.Count = n.Key, n.Count
		out.APNs.Headers, out.APNs.Payload.APS = push.AppleHeaders(m, n), push.APSOf(m, n)
		encoded, _ := json.Marshal(out) // it holds only text and numbers
		return out, err == nil && len(encoded) <= maxBytes
	})
	if err != nil {
		return nil, err
	}
	out.Token = token
	return json.Marshal(map[string]message{"message": out})
}
