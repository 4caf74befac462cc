package upkeep

import (
	"context"
	"slices"

	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// eraseOwnRows deletes the rows that belong to each person. A guest has only suppressions.
func (g erasures) eraseOwnRows(ctx context.Context) error {
	for _, m := range g.byID {
		if m.err == nil && m.skipped == 0 { // or else a guest's message may be waiting, which they must still stop
			m.err = m.eraseSuppressions(ctx)
		}
		if m.UserID == "" {
			continue
		}
		for _, step := range []func(context.Context) error{m.eraseSubscriptions, m.eraseSources, m.eraseNotifications, m.eraseHiddenSources, m.eraseSettings, m.eraseDevices} {
			if m.err == nil {
				m.err = step(ctx)
			}
		}
		if err := g.q.AnnounceInboxes(ctx, queue.Announcement(m.TenantID, m.UserID)); err != nil {
			return err
		}
	}
	return nil
}

func (m *erasing) eraseSubscriptions(ctx context.Context) error {
	list := db.ListSubscriptionsOfUserParams{TenantID: m.TenantID, UserID: m.UserID, EndedToo: true, MaxRows: chunkRows}
	return m.eachChunk(ctx, func() (bool, error) {
		rows, err := m.q.ListSubscriptionsOfUser(ctx, list)
		if err != nil || len(rows) == 0 {
			return false, err
		}
		var types, ids []string
		for _, row := range rows {
			types, ids = append(types, row.SourceType), append(ids, row.SourceID)
			list.AfterType, list.AfterID = row.SourceType, row.SourceID
		}
		return len(rows) == chunkRows, m.endSubscriptions(ctx, types, ids, slices.Repeat([]string{m.UserID}, len(rows)))
	})
}

// eraseNotifications passes over a chunk with a message in flight, whose delivery must stay until its outcome is known.
func (m *erasing) eraseNotifications(ctx context.Context) error {
	return m.eachNotification(ctx, func(ids []int64) error {
		skipped := m.skipped
		if err := m.cancelDeliveries(ctx, ids, slices.Repeat([]string{m.UserID}, len(ids)), nil); err != nil || m.skipped > skipped {
			return err
		}
		return m.q.DeleteNotificationsOfUser(ctx, db.DeleteNotificationsOfUserParams{TenantID: m.TenantID, UserID: m.UserID, EventIDs: ids})
	})
}

// eachNotification visits the events from before the erasure that the user was considered for.
func (m *erasing) eachNotification(ctx context.Context, visit func(eventIDs []int64) error) error {
	list := db.ListEventIDsOfUserParams{TenantID: m.TenantID, UserID: m.UserID, MaxRows: chunkRows}
	return m.eachChunk(ctx, func() (bool, error) {
		rows, err := m.q.ListEventIDsOfUser(ctx, list)
		var ids []int64
		for _, row := range rows {
			if list.AfterState, list.AfterArrival, list.AfterID = row.State, row.ArrivedAt, row.EventID; row.EventID < m.ID {
				ids = append(ids, row.EventID)
			}
		}
		if len(ids) > 0 {
			err = visit(ids)
		}
		return len(rows) == chunkRows, err
	})
}

func (m *erasing) eraseHiddenSources(ctx context.Context) error {
	return m.eachChunk(ctx, func() (bool, error) {
		deleted, err := m.q.DeleteHiddenSourcesOfUser(ctx, db.DeleteHiddenSourcesOfUserParams{TenantID: m.TenantID, UserID: m.UserID, BeforeID: m.ID, MaxRows: chunkRows})
		return deleted == chunkRows, err
	})
}

func (m *erasing) eraseSettings(ctx context.Context) error {
	return m.q.DeleteSettingsOfUser(ctx, db.DeleteSettingsOfUserParams{TenantID: m.TenantID, UserID: m.UserID, BeforeNumber: m.ID})
}

func (m *erasing) eraseDevices(ctx context.Context) error {
	skipped, err := m.q.EraseDevices(ctx, db.EraseDevicesParams{TenantID: m.TenantID, UserID: m.UserID, BeforeNumber: m.ID})
	m.skipped += skipped
	return err
}

func (m *erasing) eraseSuppressions(ctx context.Context) error {
	addresses := slices.Concat([]string{m.UserID}, m.person.Addresses, m.person.Aliases)
	for i, address := range addresses {
		addresses[i] = content.Clip(policy.ComparableAddress(address), queue.MaxErrorBytes)
	}
	return m.q.EraseSuppressions(ctx, db.EraseSuppressionsParams{TenantID: m.TenantID, Addresses: addresses})
}
