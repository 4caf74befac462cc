package deliver

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/policy"
)

// longestWait bounds what a service can ask for with Retry-After.
const longestWait = 24 * time.Hour

// message is a leased message on its way to a sender.
type message struct {
	db.LeaseDueMessagesRow
	lease   int64
	members []*member
	// directory is nil for a destination.
	directory *hostcall.Question
	contact   channel.Contact
}

// member is one delivery in a message.
type member struct {
	*eventContent
	category *content.Category // nil for a destination
	reason   string
	hinted   bool
	access   *hostcall.Question
	// withheld is why it must be left out, or empty.
	withheld contract.Code
}

// eventContent is an event as all its messages share it.
type eventContent struct {
	db.GetContentsRow
	sources []contract.Source // its own, then its parents
	texts   content.Texts
}

func (m *message) toUser() bool { return m.UserID != "" }

func (m *message) rank() int {
	if m.HasFailed {
		return 1
	}
	return 0
}

func (m *message) askDirectory(round *hostcall.Round) {
	if m.toUser() && slices.ContainsFunc(m.members, func(member *member) bool { return member.withheld == "" }) {
		m.directory = round.Contact(m.TenantID, m.UserID)
	}
}

func (m *message) askAccess(round *hostcall.Round) {
	if m.directory == nil || m.directory.Err() != nil {
		return
	}
	for _, member := range m.members {
		if source, checked := policy.Guarded(catalog.Audience(member.Audience), member.sources); checked && member.withheld == "" {
			member.access = round.Readers(m.TenantID, source, m.UserID)
		}
	}
}

// Answered reports whether the host has said all that the check needs.
func (m *message) Answered() bool {
	for _, member := range m.members {
		if !member.access.Answered() {
			return false
		}
	}
	return m.directory.Answered()
}

// outcome is what becomes of a message when its lease is given up.
type outcome struct {
	*message
	status   contract.DeliveryStatus
	attempts int32
	wait     time.Duration
	quiet    bool
	code     contract.Code
	text     string
}

// waits puts the message back without counting an attempt.
func (m *message) waits(wait time.Duration) outcome {
	return outcome{message: m, status: contract.DeliveryPending, attempts: m.Attempts, wait: wait}
}

func (m *message) emptied() outcome {
	return outcome{message: m, status: contract.DeliverySuppressed, attempts: m.Attempts}
}

func (m *message) sent() outcome {
	return outcome{message: m, status: contract.DeliverySent, attempts: m.Attempts + 1}
}

// failed retries with back-off, unless err is permanent or the attempts are used up.
func (m *message) failed(code contract.Code, err error) outcome {
	o := outcome{message: m, status: contract.DeliveryFailed, attempts: m.Attempts + 1, code: code, text: err.Error()}
	if wait, ok := policy.SendRetry.After(o.attempts, rand.Float64()); ok && !channel.IsPermanent(err) {
		o.status, o.wait = contract.DeliveryPending, max(wait, min(channel.RetryWait(err), longestWait))
	}
	return o
}
