package deliver

import (
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// NewMessageID returns a version 7 UUID. It takes its time from the database's
// clock, which libraries cannot, so that a range of ids is a span of created_at.
func NewMessageID(now time.Time) pgtype.UUID {
	id := FirstMessageID(now)
	rand.Read(id.Bytes[6:])
	id.Bytes[6] = id.Bytes[6]&0x0f | 0x70 // the version
	id.Bytes[8] = id.Bytes[8]&0x3f | 0x80 // the variant
	return id
}

// FirstMessageID sorts before every id that is made at t or later.
func FirstMessageID(t time.Time) pgtype.UUID {
	id := pgtype.UUID{Valid: true}
	binary.BigEndian.PutUint64(id.Bytes[:], uint64(t.UnixMilli())<<16)
	return id
}
