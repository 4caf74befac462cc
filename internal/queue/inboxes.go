package queue

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
)

// maxKeys is how many keys fit in NOTIFY's 8,000 bytes.
const maxKeys, keyBytes = 1400, 4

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
	c.keys[KeyOf(tenant, userID)] = struct{}{}
}

// Payload names the inboxes. If they need several NOTIFYs it has a space between each two,
// at which WriteEvents and AnnounceInboxes split it.
func (c *Changed) Payload() string {
	raw := make([]byte, 0, keyBytes*len(c.keys))
	for key := range c.keys {
		raw = binary.BigEndian.AppendUint32(raw, uint32(key))
	}
	var parts []string
	for part := range slices.Chunk(raw, keyBytes*maxKeys) {
		parts = append(parts, base64.RawStdEncoding.EncodeToString(part))
	}
	return strings.Join(parts, " ")
}

// Announcement is the payload for some inboxes of one tenant.
func Announcement(tenant string, userIDs ...string) string {
	var c Changed
	for _, id := range userIDs {
		c.Add(tenant, id)
	}
	return c.Payload()
}

// KeysIn reads one NOTIFY. No keys means that any inbox may have changed.
func KeysIn(payload string) []InboxKey {
	raw, err := base64.RawStdEncoding.DecodeString(payload)
	if err != nil || len(raw)%keyBytes != 0 {
		return nil
	}
	var keys []InboxKey
	for key := range slices.Chunk(raw, keyBytes) {
		keys = append(keys, InboxKey(binary.BigEndian.Uint32(key)))
	}
	return keys
}
