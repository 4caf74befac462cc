package deliver

import (
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/queue"
)

// maxBadge is where the count for a device's badge stops.
const maxBadge = 1000

// splitByDevice turns each claimed message to a user into one for each of their devices. Until
// now it was one message, so that timing, digests and throttles know nothing of devices.
func (w *worker) splitByDevice(ctx context.Context, b *batch) error {
	if !w.hasDevices {
		return nil
	}
	var whole []*message
	split := db.SplitMessagesParams{Lease: b.lease}
	for _, m := range b.messages {
		if m.toUser() && !m.toDevice() {
			whole, split.TenantIDs, split.IDs = append(whole, m), append(split.TenantIDs, m.TenantID), append(split.IDs, m.ID)
		}
	}
	if len(whole) == 0 {
		return nil
	}
	rows, err := queue.Quick(w.Pool).SplitMessages(ctx, split)
	for _, row := range rows {
		m := whole[row.Position-1]
		if !row.Oldest {
			m = new(*m)
			m.probe, b.messages = false, append(b.messages, m)
		}
		m.ID, m.Address = row.MessageID, row.DeviceID
	}
	return err
}

// countUnread gives each message to a device the number for its badge.
func countUnread(ctx context.Context, q *db.Queries, messages []*message) error {
	type user struct{ tenant, id string }
	var tenants, userIDs []string
	messagesOf := make(map[user][]*message)
	for _, m := range messages {
		if u := (user{m.TenantID, m.UserID}); m.toDevice() {
			if messagesOf[u] == nil {
				tenants, userIDs = append(tenants, u.tenant), append(userIDs, u.id)
			}
			messagesOf[u] = append(messagesOf[u], m)
		}
	}
	if len(userIDs) == 0 {
		return nil
	}
	count := load.CountOf(tenants, userIDs)
	count.MaxRows = maxBadge
	rows, err := q.CountNotifications(ctx, count)
	for i, row := range rows {
		for _, m := range messagesOf[user{tenants[i], userIDs[i]}] {
			m.unread = int(row.Unread)
		}
	}
	return err
}

// readDevices is part of the last look. It gives each message its device's
// address, and stops one whose device is deleted or has become somebody else's.
func readDevices(ctx context.Context, q *db.Queries, messages []*message) error {
	var asked []*message
	var read db.GetDevicesParams
	for _, m := range messages {
		if m.toDevice() && m.stopped == nil {
			asked, m.to = append(asked, m), ""
			read.TenantIDs, read.UserIDs, read.IDs = append(read.TenantIDs, m.TenantID), append(read.UserIDs, m.UserID), append(read.IDs, m.Address)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	rows, err := q.GetDevices(ctx, read)
	if err != nil {
		return err
	}
	for _, row := range rows {
		m := asked[row.Position-1]
		m.to, m.registeredAt = row.Address, row.RegisteredAt
	}
	for _, m := range asked {
		if m.to == "" {
			m.withholdAll(contract.CodeNoAddress)
			m.stopped = m.emptied()
		}
	}
	return nil
}
