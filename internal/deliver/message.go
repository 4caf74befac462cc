package deliver

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// message is a claimed message on its way to a sender.
type message struct {
	db.ClaimMessagesRow
	lease     int64
	claimedAt time.Time // by this process's clock, when the database's said Now
	probe     bool      // it is the one attempt that a held channel allows

	tenant    *hostcall.Question
	directory *hostcall.Question           // nil for a destination
	access    map[int64]*hostcall.Question // by event

	// The check sets these.
	items      []*item
	contact    channel.Contact
	zone       string // its user's, or else its tenant's
	to         string // the address that the adapter is given; until the last look, a device's id
	addressKey int64
	unread     int // for a device's badge

	// registeredAt is when its device was last registered, as of the last look.
	registeredAt time.Time

	// lookedAt is the number of the last look that covered it. It is zero before the first.
	lookedAt int
	// oneAtATime says that its address has lately asked for a pause.
	oneAtATime bool
	// stopped is its outcome, once it is known that it will not be sent now.
	stopped *outcome
	// expected says that the senders count it as waiting for one of them.
	expected bool
}

// item is one delivery in a message.
type item struct {
	content.Item
	hinted, locked bool
	// tenantLocked takes away its unsubscribe link. Unlike locked, it does not make it urgent.
	tenantLocked bool
	// expiresAt is when it is no longer worth sending. Zero is never.
	expiresAt time.Time
	// withheld is why it is left out, or empty.
	withheld contract.Code
}

func (m *message) toUser() bool { return m.UserID != "" }

func (m *message) toDevice() bool { return m.toUser() && m.Address != "" }

// toGuest needs the items.
func (m *message) toGuest() bool {
	return len(m.items) > 0 && policy.RecipientOf(m.UserID, m.items[0].Category) == policy.Guest
}

func (m *message) now() time.Time { return m.Now.Add(time.Since(m.claimedAt)) }

func (m *message) isEmpty() bool {
	return !slices.ContainsFunc(m.items, func(i *item) bool { return i.withheld == "" })
}

func (m *message) withholdAll(code contract.Code) {
	for _, i := range m.items {
		i.withheld = cmp.Or(i.withheld, code)
	}
}

// timeToLive lasts until the last of its items expires. Zero is no limit.
func (m *message) timeToLive() time.Duration {
	longest := time.Second
	for _, i := range m.items {
		if i.withheld != "" {
			continue
		}
		if i.expiresAt.IsZero() {
			return 0
		}
		longest = max(longest, i.expiresAt.Sub(m.now()))
	}
	return longest
}

// isFirstUrgentAttempt reports whether no hold applies to it.
func (m *message) isFirstUrgentAttempt() bool { return m.Urgent && (m.Attempts == 1 || !m.SendFailed) }

// Answered reports whether the host has said all that the check needs.
func (m *message) Answered() bool {
	for _, question := range m.access {
		if !question.Answered() {
			return false
		}
	}
	return m.directory.Answered() && m.tenant.Answered()
}

// Size is for the slow path's limit.
func (m *message) Size() (tenant string, rows int) { return m.TenantID, len(m.EventIDs) }

// statusEmpty is the outcome of a message that has nothing left to send.
const statusEmpty contract.DeliveryStatus = "EMPTY"

// outcome is what becomes of a message when its lease ends. The methods below are its transitions.
type outcome struct {
	*message
	status   contract.DeliveryStatus
	attempts int32
	lane     string
	waitsFor string
	wait     time.Duration
	code     contract.Code
	text     string
}

// waits uses up no attempt. A message that waits for nothing keeps its place in its line.
func (m *message) waits(waitsFor string, wait time.Duration) *outcome {
	return &outcome{message: m, status: contract.DeliveryPending, attempts: m.Attempts - 1, lane: m.Lane, waitsFor: waitsFor, wait: wait}
}

func (m *message) putBack() *outcome { return m.waits("", 0) }

// interrupted is like putBack, but the attempt counts: it may have arrived, and the next must know that.
func (m *message) interrupted() *outcome {
	o := m.putBack()
	o.attempts = m.Attempts
	return o
}

func (m *message) emptied() *outcome {
	return &outcome{message: m, status: statusEmpty, attempts: m.Attempts - 1, lane: m.Lane}
}

func (m *message) sent() *outcome {
	return &outcome{message: m, status: contract.DeliverySent, attempts: m.Attempts, lane: m.Lane}
}

func (m *message) failed(code contract.Code, err error) *outcome {
	return &outcome{message: m, status: contract.DeliveryFailed, attempts: m.Attempts, lane: m.Lane, code: code, text: err.Error()}
}

// gone is no failure for a device: apps are uninstalled every day, and there is nothing to mend or replay.
func (m *message) gone(err error) *outcome {
	o := m.failed(contract.CodeAddressGone, err)
	if m.toDevice() {
		m.withholdAll(o.code)
		o.status = statusEmpty
	}
	return o
}

func (m *message) retries(code contract.Code, err error) *outcome {
	o := m.failed(code, err)
	o.status, o.waitsFor, o.wait = contract.DeliveryPending, queue.WaitsForBackOff, policy.SendBackOff.After(m.Attempts, rand.Float64())
	if !m.Urgent {
		o.lane = queue.LaneRetry
	}
	return o
}
