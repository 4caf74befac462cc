// Package queue holds what the executors share: the states of their queues, leases,
// transactions, taking tenants in turn, and wake-ups. docs/architecture.md has the state tables.
package queue

import (
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/belfry/belfry/contract"
)

// The queues, as the view belfry.work names them.
const (
	OfEvents     = "event"
	OfDeliveries = "delivery"
	OfMessages   = "message"
	OfDecisions  = "decision"
)

// A lane says why work is in its queue. Lanes take turns, so that a backlog of
// digests or retries does not delay new work. Only LaneUrgent goes before the others.
const (
	LaneUrgent = "urgent"
	LaneNew    = "new"
	LaneTimed  = "timed"
	LaneChunk  = "chunk" // the rest of a large audience
	LaneRetry  = "retry"
)

// InMessage is the stored status of a delivery whose fate is its message's. The
// other statuses are those of [contract.DeliveryStatus].
const InMessage = "IN_MESSAGE"

// What a message can wait for.
const (
	WaitsForBackOff = "back-off"
	WaitsForAddress = "address" // which has asked for a pause
	WaitsForUser    = "user"    // whose quiet hours or pause have begun
)

// The kinds of decision. A caller records one, and package upkeep changes the rows that it covers.
const (
	Cancel     = "CANCEL"
	Retract    = "RETRACT"
	Unfollow   = "UNFOLLOW"
	Erase      = "ERASE"
	Reschedule = "RESCHEDULE" // a user or a tenant has changed when messages leave
)

// CodeOf is what a trace says of work that a kind of decision has stopped.
func CodeOf(kind string) contract.Code {
	if kind == Cancel {
		return contract.CodeCancelled
	}
	return contract.CodeRetracted
}

const (
	// Lease is how long claimed work stays claimed if its holder goes silent.
	Lease = 30 * time.Second
	// RenewEvery is how often the holder of long work extends its lease.
	RenewEvery = Lease / 3
	// MaxErrorBytes bounds the text of an error that is stored.
	MaxErrorBytes = 1000
	// SeveralFailures is how many recipients must fail in a row for the fault to be the channel's.
	SeveralFailures = 5
)

// NewLease returns a fencing token. It is random, so that no crash or restore repeats one.
func NewLease() int64 {
	var token [8]byte
	rand.Read(token[:])
	return int64(binary.BigEndian.Uint64(token[:]))
}

var messageCount atomic.Uint32

// NewMessageID returns a version 7 UUID. It takes its time from the database's clock, which libraries cannot.
// A counter follows, so that the messages of a batch lie side by side in their index.
func NewMessageID(now time.Time) pgtype.UUID {
	id, count := pgtype.UUID{Valid: true}, messageCount.Add(1)
	binary.BigEndian.PutUint64(id.Bytes[:], uint64(now.UnixMilli())<<16|uint64(count>>6&0xfff))
	rand.Read(id.Bytes[9:])
	id.Bytes[8] = byte(count)
	id.Bytes[6] = id.Bytes[6]&0x0f | 0x70 // the version
	id.Bytes[8] = id.Bytes[8]&0x3f | 0x80 // the variant
	return id
}

// MessageTime returns the time that [NewMessageID] put into an id. For no id, it is the start of 1970.
func MessageTime(id pgtype.UUID) time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(id.Bytes[:]) >> 16))
}

// afterAllIDs sorts after every id that is within the limit.
var afterAllIDs = strings.Repeat("\U0010FFFF", contract.MaxIDBytes/4+1)

// Range is one id, or all of them for "". Unlike an OR, a range can use an index.
func Range(id string) (first, last string) {
	if id == "" {
		return "", afterAllIDs
	}
	return id, id
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// ArrayLiteral is how a list goes inside an array parameter, since PostgreSQL has no ragged arrays.
func ArrayLiteral(items []string) string {
	var text strings.Builder
	text.WriteByte('{')
	for i, item := range items {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteByte('"')
		text.WriteString(arrayEscapes.Replace(item))
		text.WriteByte('"')
	}
	text.WriteByte('}')
	return text.String()
}

// Distinct returns ids in order, once each.
func Distinct(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }
