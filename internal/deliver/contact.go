package deliver

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
)

// address takes a user's name, language and address from the directory's answer.
func (w *worker) address(m *message) {
	if m.toUser() && m.directory.Err() == nil {
		m.contact = m.directory.Contact(m.UserID)
	}
	if m.to = m.Address; m.to == "" && !w.hasDevices {
		m.to = m.contact.Addresses[w.name]
	}
	m.addressKey = addressKey(m.to)
}

// nameGuests takes each guest's name and language from their event, so that erasure finds them in one place.
func (w *worker) nameGuests(ctx context.Context, q *db.Queries, messages []*message) error {
	type key struct {
		event   int64
		address string
	}
	guests, asked := make(map[key]*message), make(map[int64]bool)
	var read db.GetPayloadsParams
	for _, m := range messages {
		if !m.toGuest() {
			continue
		}
		id := m.items[0].ID
		if guests[key{id, m.Address}] = m; !asked[id] {
			asked[id], read.TenantIDs, read.EventIDs = true, append(read.TenantIDs, m.TenantID), append(read.EventIDs, id)
		}
	}
	if len(guests) == 0 {
		return nil
	}
	rows, err := q.GetPayloads(ctx, read)
	for _, row := range rows {
		var payload struct {
			Guests []contract.Guest `json:"guests"`
		}
		_ = json.Unmarshal([]byte(row.Payload), &payload) // dispatch has read them; without them a message only lacks a name
		for _, g := range payload.Guests {
			if m := guests[key{row.ID, g.Address}]; m != nil && g.Channel == w.name {
				m.contact = channel.Contact{Name: cmp.Or(m.contact.Name, g.Name), Locale: cmp.Or(m.contact.Locale, g.Locale)}
			}
		}
	}
	return err
}
