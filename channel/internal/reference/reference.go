// Package reference is what an adapter sends with a message so that a provider's
// feedback leads back to its tenant and message, even under another Message-ID.
package reference

import (
	"encoding/base64"
	"strings"

	"github.com/belfry/belfry/channel"
)

const (
	// Header carries a reference through Amazon SES.
	Header = "X-Belfry-Reference"
	// Key names a reference in the metadata of Postmark and SendGrid.
	Key = "belfry"
)

// Reference names a message.
type Reference struct{ MessageID, Channel, TenantID string }

// Of returns the reference to m, in characters that are safe anywhere.
func Of(m channel.Message) string {
	return base64.RawURLEncoding.EncodeToString([]byte(m.ID + "\x00" + m.Channel + "\x00" + m.TenantID))
}

// Parse reads what [Of] wrote.
func Parse(text string) (_ Reference, ok bool) {
	decoded, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(text))
	parts := strings.Split(string(decoded), "\x00")
	if err != nil || len(parts) != 3 {
		return Reference{}, false
	}
	return Reference{MessageID: parts[0], Channel: parts[1], TenantID: parts[2]}, true
}
