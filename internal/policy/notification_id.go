package policy

import (
	"crypto/sha256"
	"encoding/hex"
)

// InboxTag follows the event's id in a notification's, so that the same event has another id in each inbox.
func InboxTag(tenant, userID string) string {
	sum := sha256.Sum256([]byte(tenant + "\x00" + userID + "\x00inbox"))
	return "-" + hex.EncodeToString(sum[:4])
}
