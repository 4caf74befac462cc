package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// check gives each message its items, withholds those that Belfry's tables or the
// host's answers now speak against, and stops the messages that cannot go now.
func (w *worker) check(ctx context.Context, b *batch) error {
	q := queue.Quick(w.Pool)
	var settings load.Settings
	for _, m := range b.messages {
		w.address(m)
		settings.Add(m.TenantID, m.UserID)
	}
	if err := settings.Load(ctx, q); err != nil {
		return err
	}
	if err := w.readItems(ctx, q, b, &settings); err != nil {
		return err
	}
	if err := cmp.Or(withholdMuted(ctx, q, b.messages), w.nameGuests(ctx, q, b.messages), countUnread(ctx, q, b.messages)); err != nil {
		return err
	}
	for _, m := range b.messages {
		m.stopped = w.decide(m, &settings)
	}
	return nil
}

func (w *worker) readItems(ctx context.Context, q *db.Queries, b *batch, settings *load.Settings) error {
	read := db.GetDeliveriesInMessagesParams{Channel: w.name, UnlessRead: []string{}, ReadStates: policy.HandledStates()}
	for _, category := range w.Catalog.Categories {
		if category.Timing[w.name].UnlessRead {
			read.UnlessRead = append(read.UnlessRead, category.Key)
		}
	}
	var owners []*message
	for _, m := range b.messages {
		address := m.comparableAddress()
		for _, id := range m.EventIDs {
			owners, read.ComparableAddresses = append(owners, m), append(read.ComparableAddresses, address)
			read.TenantIDs, read.EventIDs = append(read.TenantIDs, m.TenantID), append(read.EventIDs, id)
			read.UserIDs, read.Addresses = append(read.UserIDs, m.UserID), append(read.Addresses, m.Address)
		}
	}
	rows, err := q.GetDeliveriesInMessages(ctx, read)
	for _, row := range rows {
		m, id := owners[row.Position-1], read.EventIDs[row.Position-1]
		event := cmp.Or(b.events[id], &content.Event{ID: id, Err: errNoContent})
		recipient := policy.RecipientOf(m.UserID, row.Category)
		if recipient == policy.Guest && slices.Contains(event.ErasedGuests, m.Address) {
			event = event.ForErasedGuests
		}
		i := &item{Item: content.Item{Event: event, Category: row.Category, Reason: row.Reason}, hinted: row.Hinted}
		// What dispatch stored holds, and so does a category that has since become required.
		isDestination := recipient == policy.Destination
		i.locked = isDestination || row.Locked
		var turnedOff contract.Code
		if m.toUser() && !i.locked {
			category, chosen := w.Catalog.Category(row.Category), settings.Of(m.TenantID, m.UserID)
			i.locked, i.tenantLocked, turnedOff = policy.Required(category, w.name), chosen.Cell(category, w.name).LockedOn(), chosen.Stops(category, w.name)
		}
		switch i.expiresAt = w.expiry(m, i, settings); {
		case !i.expiresAt.IsZero() && !m.now().Before(i.expiresAt):
			i.withheld = contract.CodeExpired
		case policy.Suppressed(row.Feedback, m.Urgent || i.locked && !isDestination, event.Sensitive):
			i.withheld = contract.CodeAddressSuppressed
		case turnedOff != "":
			i.withheld = turnedOff
		case row.AlreadyRead:
			i.withheld = contract.CodeAlreadyRead
		case isDestination && slices.Contains(event.ErasedAddresses, m.Address):
			i.withheld = contract.CodeRetracted
		}
		m.items = append(m.items, i)
	}
	return err
}

// expiry returns when an item is no longer worth sending. Zero is never.
func (w *worker) expiry(m *message, i *item, settings *load.Settings) time.Time {
	switch {
	case i.ExpiresAt != nil:
		return *i.ExpiresAt
	case !w.immediate || i.Err != nil:
		return time.Time{}
	case !m.toUser():
		return i.HappenedAt.Add(policy.StaleAfter)
	}
	return settings.Of(m.TenantID, m.UserID).StaleAt(w.Catalog.Category(i.Category), w.name, i.HappenedAt)
}

var errNoContent = errors.New("an event of the message has no stored text")

// withholdMuted reads the subscriptions of users who get an item only as followers.
func withholdMuted(ctx context.Context, q *db.Queries, messages []*message) error {
	type subscription struct {
		tenant, user string
		source       contract.Source
	}
	eachFollowed := func(visit func(*message, *item)) {
		for _, m := range messages {
			for _, i := range m.items {
				if m.toUser() && !i.hinted && i.withheld == "" {
					visit(m, i)
				}
			}
		}
	}

	var read db.GetSubscriptionStatesParams
	positions := make(map[subscription]int32)
	eachFollowed(func(m *message, i *item) {
		for _, source := range i.Sources {
			if key := (subscription{m.TenantID, m.UserID, source}); positions[key] == 0 {
				read.TenantIDs, read.UserIDs = append(read.TenantIDs, m.TenantID), append(read.UserIDs, m.UserID)
				read.SourceTypes, read.SourceIDs = append(read.SourceTypes, source.Type), append(read.SourceIDs, source.ID)
				positions[key] = int32(len(read.UserIDs))
			}
		}
	})
	if len(positions) == 0 {
		return nil
	}
	rows, err := q.GetSubscriptionStates(ctx, read)
	if !slices.ContainsFunc(rows, func(row db.GetSubscriptionStatesRow) bool { return row.Mutes }) {
		return err
	}
	states := make(map[int32]policy.Followers, len(rows))
	for _, row := range rows {
		if row.Follows || row.Mutes {
			states[row.Position] = policy.Followers{UserIDs: read.UserIDs[row.Position-1 : row.Position], Muted: []bool{row.Mutes}}
		}
	}
	eachFollowed(func(m *message, i *item) {
		var subscriptions []policy.Followers
		for _, source := range i.Sources {
			subscriptions = append(subscriptions, states[positions[subscription{m.TenantID, m.UserID, source}]])
		}
		if policy.Muted(subscriptions) {
			i.withheld = contract.CodeMuted
		}
	})
	return nil
}

// decide applies the host's answers, and returns the outcome of a message that cannot go now, or nil.
func (w *worker) decide(m *message, settings *load.Settings) *outcome {
	if m.isEmpty() {
		return m.emptied()
	}
	if err := m.directory.Err(); err != nil {
		return m.retries(contract.CodeDirectoryFailed, fmt.Errorf("Directory: %w", err)) //nolint:staticcheck // the name of the callback
	}
	if err := m.tenant.Err(); err != nil {
		return m.retries(contract.CodeTenantFailed, fmt.Errorf("Tenant: %w", err)) //nolint:staticcheck // the name of the callback
	}
	m.zone = settings.Of(m.TenantID, m.UserID).Zone()
	urgent := m.Urgent
	for _, i := range m.items {
		switch access := m.access[i.ID]; {
		case i.withheld != "":
		case strings.TrimSpace(m.to) == "":
			i.withheld = contract.CodeNoAddress
		case i.Err != nil:
			return m.failed(contract.CodeInternal, i.Err)
		case access.Err() != nil:
			return m.retries(contract.CodeAccessFailed, fmt.Errorf("Access: %w", access.Err())) //nolint:staticcheck // the name of the callback
		case !access.Allows(m.UserID):
			i.withheld = contract.CodeNoAccess
		default:
			urgent = urgent || i.locked
		}
	}
	if m.isEmpty() {
		return m.emptied()
	}
	if urgent {
		return nil
	}
	if err := settings.Err(m.TenantID, m.UserID); err != nil {
		return m.failed(contract.CodePreferencesUnreadable, err)
	}
	now := m.now()
	if until, held := settings.Of(m.TenantID, m.UserID).Holds(now); held {
		return m.waits(queue.WaitsForUser, until.Sub(now))
	}
	return nil
}
