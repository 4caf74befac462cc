package webpush

import (
	"encoding/json"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/push"
	"github.com/belfry/belfry/channel/internal/short"
)

// payload is what the service worker reads: see web/src/push/worker/worker.ts.
type payload struct {
	push.Alert
	// Tag is the same for notifications that replace each other on the screen.
	Tag    string       `json:"tag"`
	Lang   string       `json:"lang,omitempty"`
	Urgent bool         `json:"urgent,omitempty"`
	Belfry push.Details `json:"belfry"`
}

func render(m channel.Message) (note short.Note, plaintext []byte, err error) {
	if note, err = short.Of(m); err != nil {
		return note, nil, err
	}
	plaintext, err = short.Fit(note, func(n short.Note) ([]byte, bool) {
		encoded, err := json.Marshal(payload{push.Alert{Title: n.Title, Body: n.Body}, n.Key, m.Locale, m.Urgent, push.DetailsOf(m, n)})
		return encoded, err == nil && len(encoded) <= maxPlaintext
	})
	return note, plaintext, err
}
