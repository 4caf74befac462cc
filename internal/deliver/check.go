package deliver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// check is the last look before a send. It removes the members that must not
// go, settles the messages that cannot go now, and returns the rest. decided
// counts the deliveries for which the host gave its answers.
func (l *lane) check(ctx context.Context, b *batch, messages []*message) (cleared []*message, decided int) {
	var settled []outcome
	shrunk := make(map[*message]bool)
	suppress := db.SuppressDeliveriesParams{Channel: l.name, Lease: b.lease}
	for _, m := range messages {
		if code, err := m.applyAnswers(l.name); err != nil {
			settled = append(settled, m.failed(code, err))
			continue
		}
		decided += len(m.EventIDs)
		m.members = slices.DeleteFunc(m.members, func(member *member) bool {
			if member.withheld != "" {
				suppress.TenantIDs, suppress.EventIDs = append(suppress.TenantIDs, m.TenantID), append(suppress.EventIDs, member.EventID)
				suppress.UserIDs, suppress.Addresses = append(suppress.UserIDs, m.UserID), append(suppress.Addresses, m.Address)
				suppress.Codes, shrunk[m] = append(suppress.Codes, string(member.withheld)), true
			}
			return member.withheld != ""
		})
		until, held := b.settings.Of(m.TenantID, m.UserID).Holds(b.now)
		switch {
		case len(m.members) == 0:
			settled = append(settled, m.emptied())
		case held && !slices.ContainsFunc(m.members, func(member *member) bool { return member.category.Required }):
			o := m.waits(until.Sub(b.now)) // a retry that has run into quiet hours
			o.quiet = true
			settled = append(settled, o)
		default:
			cleared = append(cleared, m)
		}
	}

	if len(suppress.EventIDs) > 0 {
		if err := queue.Tx(ctx, l.Pool, func(ctx context.Context, q *db.Queries) error {
			return cmp.Or(q.YieldToHosts(ctx), q.SuppressDeliveries(ctx, suppress))
		}); err != nil {
			l.logError(ctx, err)
			// Only the messages that lost a member need to come round again.
			cleared = slices.DeleteFunc(cleared, func(m *message) bool { return shrunk[m] })
			settled = slices.DeleteFunc(settled, func(o outcome) bool { return shrunk[o.message] })
			for m := range shrunk {
				l.ledger.record(m.waits(queue.ErrorPause))
			}
		}
	}
	for _, o := range settled {
		l.report(ctx, o)
		l.ledger.record(o)
	}
	return cleared, decided
}

// applyAnswers withholds the members that the host's answers speak against.
func (m *message) applyAnswers(channel string) (contract.Code, error) {
	if m.directory == nil {
		return "", nil
	}
	// %v: no mark on a callback's error may make it permanent.
	if err := m.directory.Err(); err != nil {
		return contract.CodeDirectoryFailed, fmt.Errorf("Directory: %v", err) //nolint:errorlint,staticcheck // see above
	}
	m.contact = m.directory.Contact(m.UserID)
	for _, member := range m.members {
		switch err := member.access.Err(); {
		case member.withheld != "":
		case strings.TrimSpace(m.contact.Addresses[channel]) == "":
			member.withheld = contract.CodeNoAddress
		case err != nil:
			return contract.CodeAccessFailed, fmt.Errorf("Access: %v", err) //nolint:errorlint,staticcheck // see above
		case !member.access.Allows(m.UserID):
			member.withheld = contract.CodeNoAccess
		}
	}
	return "", nil
}
