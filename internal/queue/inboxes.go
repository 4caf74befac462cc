package queue

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// maxKeys is how many keys fit in NOTIFY's 8,000 bytes.
const maxKeys = 1400

// InboxKey stands for an inbox in an announcement. Two that collide only wake each other.
type InboxKey uint32

// KeyOf returns the key of a user's inbox.
func KeyOf(tenant, userID string) InboxKey {
	return InboxKey(crc32.ChecksumIEEE([]byte(tenant + "\x00" + userID)))
}

// Changed gathers the inboxes that a transaction changes. The zero value is empty.
type Changed struct {
	keys map[InboxKey]struct{}
}

// Add notes an inbox.
func (c *Changed) Add(tenant, userID string) {
	if c.keys == nil {
		c.keys = make(map[InboxKey]struct{})
	}
	if len(c.keys) <= maxKeys {
		c.keys[KeyOf(tenant, userID)] = struct{}{}
	}
}

// Any reports whether there is something to announce.
func (c *Changed) Any() bool { return len(c.keys) > 0 }

// Payload names the inboxes, or is empty if there are too many to name.
func (c *Changed) Payload() string {
	if len(c.keys) > maxKeys {
		return ""
	}
	raw := make([]byte, 0, 4*len(c.keys))
	for key := range c.keys {
		raw = binary.BigEndian.AppendUint32(raw, uint32(key))
	}
	return base64.RawStdEncoding.EncodeToString(raw)
}

// Announcement is the payload for some inboxes of one tenant.
func Announcement(tenant string, userIDs ...string) string {
	var c Changed
	for _, id := range userIDs {
		c.Add(tenant, id)
	}
	return c.Payload()
}

// KeysIn reads a payload. No keys means that any inbox may have changed.
func KeysIn(payload string) []InboxKey {
	raw, err := base64.RawStdEncoding.DecodeString(payload)
	if err != nil || len(raw)%4 != 0 {
		return nil
	}
	var keys []InboxKey
	for key := range slices.Chunk(raw, 4) {
		keys = append(keys, InboxKey(binary.BigEndian.Uint32(key)))
	}
	return keys
}
