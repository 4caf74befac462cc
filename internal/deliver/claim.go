package deliver

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

const (
	// maxDigestItems is the most in one message. The rest follow in another.
	maxDigestItems = 5000
	// maxClaimRows bounds the deliveries that one claim holds in memory.
	maxClaimRows = 2 * maxDigestItems
)

// batch is the messages under one lease.
type batch struct {
	lease     int64
	now       time.Time // by the database's clock
	messages  []*message
	postponed int // how many deliveries were given a new time
	settings  queue.Settings
}

type delivery = db.LockDueDeliveriesRow

// claim seals what is due into messages, and leases those and the retries that
// are due. Each kind has its own share, so that none can starve the others. It
// is durable before anything is sent, so that a message's id survives a crash.
func (l *lane) claim(ctx context.Context) (*batch, error) {
	b := &batch{lease: queue.NewLease()}
	size, stalled := l.size.get(), l.slots.stalled()
	return b, queue.Tx(ctx, l.Pool, func(ctx context.Context, q *db.Queries) (err error) {
		if err := q.LockChannel(ctx, l.name); err != nil {
			return err
		}
		if b.now, err = q.Now(ctx); err != nil {
			return err
		}
		retries, err := q.LeaseDueMessages(ctx, db.LeaseDueMessagesParams{
			Channel: l.name, Lease: b.lease, LeaseSeconds: queue.Lease.Seconds(), MaxMessages: size, MaxMembers: maxClaimRows,
			StalledTenants: stalled,
		})
		if err != nil {
			return err
		}
		room := size
		for _, row := range retries {
			if !row.HasFailed {
				// It was put back for want of a sender. To seal more would only build a
				// second queue, in which tenants take no turns.
				room--
			}
			b.messages = append(b.messages, &message{LeaseDueMessagesRow: row, lease: b.lease})
			b.settings.Want(row.TenantID, row.UserID)
		}
		deliveries, err := l.lockDeliveries(ctx, q, b.now, room, stalled)
		if err != nil {
			return err
		}
		for _, d := range deliveries {
			b.settings.Want(d.TenantID, d.UserID)
		}
		if err := b.settings.Load(ctx, q); err != nil || len(deliveries) == 0 {
			return err
		}
		return l.seal(ctx, q, b, deliveries)
	})
}

func (l *lane) lockDeliveries(ctx context.Context, q *db.Queries, now time.Time, size int32, stalled []string) (all []delivery, err error) {
	if size == 0 {
		return nil, nil
	}
	if err := l.turns.Take(func(from string) (last string, n int, err error) {
		rows, err := q.LockImmediateDeliveries(ctx, db.LockImmediateDeliveriesParams{
			Channel: l.name, MaxRows: size, FromTenant: from, MaxTenants: min(size, queue.MaxTenants), StalledTenants: stalled,
		})
		for _, row := range rows {
			all, last = append(all, delivery(row)), row.TenantID
		}
		return last, len(rows), err
	}); err != nil {
		return nil, err
	}

	due, err := q.LockDueDeliveries(ctx, db.LockDueDeliveriesParams{
		Channel: l.name, Now: now, MaxGroups: size, MaxGroupRows: maxDigestItems, MaxRows: maxClaimRows, StalledTenants: stalled,
	})
	if len(due) == maxClaimRows { // the last group may have been cut; it comes whole next time
		cut := due[len(due)-1]
		due = slices.DeleteFunc(due, func(d delivery) bool {
			return d.TenantID == cut.TenantID && d.UserID == cut.UserID && d.GroupKey == cut.GroupKey
		})
	}
	return append(all, due...), err
}

// seal asks policy what leaves now, and stores the answer.
func (l *lane) seal(ctx context.Context, q *db.Queries, b *batch, deliveries []delivery) error {
	var users []queue.User
	byUser := make(map[queue.User][]delivery)
	for _, d := range deliveries {
		user := queue.User{TenantID: d.TenantID, ID: d.UserID}
		if byUser[user] == nil {
			users = append(users, user)
		}
		byUser[user] = append(byUser[user], d)
	}
	recent, err := l.recentMessages(ctx, q, b.now, users)
	if err != nil {
		return err
	}

	out := sealing{batch: b, channel: l.name}
	for _, user := range users {
		rows := byUser[user]
		if user.ID == "" { // destinations have no preferences, and get each event alone
			for i := range rows {
				out.addMessage(rows, []int{i})
			}
			continue
		}
		mailbox := policy.Mailbox{Channel: l.name, Settings: b.settings.Of(user.TenantID, user.ID), Throttle: l.Limits.Throttle, Recent: recent[user]}
		for _, d := range rows {
			mailbox.Waiting = append(mailbox.Waiting, policy.Waiting{Category: l.category(d.Category), QueuedAt: d.QueuedAt, Group: d.GroupKey})
		}
		plan := mailbox.Plan(b.now)
		for _, members := range plan.Messages {
			out.addMessage(rows, members)
		}
		for i, slot := range plan.Postponed {
			out.postpone(rows[i], slot)
		}
	}
	return out.store(ctx, q)
}

func (l *lane) recentMessages(ctx context.Context, q *db.Queries, now time.Time, users []queue.User) (map[queue.User][]time.Time, error) {
	throttle := l.Limits.Throttle
	if throttle.Messages == 0 {
		return nil, nil
	}
	read := db.ListRecentMessagesParams{Channel: l.name, Since: now.Add(-throttle.Per), MaxMessages: int32(throttle.Messages)}
	for _, user := range users {
		read.TenantIDs, read.UserIDs = append(read.TenantIDs, user.TenantID), append(read.UserIDs, user.ID)
	}
	rows, err := q.ListRecentMessages(ctx, read)
	recent := make(map[queue.User][]time.Time, len(rows))
	for _, row := range rows {
		recent[queue.User{TenantID: row.TenantID, ID: row.UserID}] = row.CreatedAts
	}
	return recent, err
}

// category stands in for one that this process does not know, as in a rolling
// deploy, so that what was owed under it is still sent.
func (l *lane) category(key string) *content.Category {
	if known := l.Catalog.Category(key); known != nil {
		return known
	}
	return &content.Category{Category: catalog.Category{Key: key}, Offered: []string{l.name}}
}

// sealing is what one claim writes.
type sealing struct {
	*batch
	channel string

	created   []*message
	sealed    db.SealDeliveriesParams
	postponed db.PostponeDeliveriesParams
}

func (s *sealing) addMessage(rows []delivery, members []int) {
	first := rows[members[0]]
	m := &message{lease: s.lease}
	m.TenantID, m.ID, m.UserID, m.Address = first.TenantID, NewMessageID(s.now), first.UserID, first.Address
	p := &s.sealed
	for _, i := range members {
		m.EventIDs = append(m.EventIDs, rows[i].EventID)
		p.Ctids, p.MessageIDs = append(p.Ctids, rows[i].Ctid), append(p.MessageIDs, m.ID)
	}
	s.created = append(s.created, m)
}

func (s *sealing) postpone(d delivery, slot policy.Slot) {
	p := &s.postponed
	p.Ctids = append(p.Ctids, d.Ctid)
	p.DueAts, p.GroupKeys = append(p.DueAts, slot.Due), append(p.GroupKeys, slot.Group)
}

func (s *sealing) store(ctx context.Context, q *db.Queries) error {
	if s.batch.postponed = len(s.postponed.Ctids); s.batch.postponed > 0 {
		if err := q.PostponeDeliveries(ctx, s.postponed); err != nil {
			return err
		}
	}
	messages := make([]db.InsertMessagesParams, len(s.created))
	for i, m := range s.created {
		messages[i] = db.InsertMessagesParams{
			TenantID: m.TenantID, ID: m.ID, Channel: s.channel, UserID: m.UserID, Address: m.Address, EventIDs: m.EventIDs,
			Status: string(contract.DeliveryPending), CreatedAt: s.now, DueAt: s.now.Add(queue.Lease), Lease: &s.lease,
		}
	}
	if _, err := q.InsertMessages(ctx, messages); err != nil {
		return err
	}
	s.messages = append(s.messages, s.created...)
	return q.SealDeliveries(ctx, s.sealed)
}
