package upkeep

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/queue"
)

// A statement reads up to so many payloads, or in a scan so many bytes of them.
const payloadsAtOnce, scanBytes = 50, 4 << 20

// search lists the events that may name the people, and learns what they were called. It rewrites none,
// so a search that is cut short loses nothing. The queue comes first: an event that has
// left it by then is in the indexes, or its dispatcher has listed it.
func (g erasures) search(ctx context.Context, retention time.Duration) error {
	if err := g.searchQueue(ctx); err != nil {
		return err
	}
	for _, m := range g.byID {
		if err := m.searchIndexes(ctx); err != nil {
			return err
		}
	}
	var err error
	if slices.ContainsFunc(g.people, (*erasure.Person).IsEverywhere) {
		err = g.searchAll(ctx)
	} else if retention > 0 {
		err = g.searchExpired(ctx, retention)
	}
	if err != nil {
		return err
	}
	if err := g.learnNames(ctx); err != nil {
		return err
	}
	for _, m := range g.byID {
		m.person.Searched = true
		if stored, err := g.q.StoreErasure(ctx, db.StoreErasureParams{
			TenantID: m.TenantID, SourceType: m.SourceType, UserID: m.UserID, ID: m.ID, Lease: m.lease, Details: m.person.Encode(),
		}); err != nil {
			return err
		} else if stored == 0 {
			return errLeaseLost
		}
	}
	return nil
}

// lastID is the newest erasure's. None covers a later event.
func (g erasures) lastID() (last int64) {
	for id := range g.byID {
		last = max(last, id)
	}
	return last
}

// searchQueue reads the events that are not dispatched, and takes the users out of their rows in the queue.
func (g erasures) searchQueue(ctx context.Context) error {
	scan := db.ScanQueueParams{TenantID: g.TenantID, BeforeID: g.lastID(), MaxRows: chunkRows}
	users := slices.DeleteFunc(slices.Clone(g.people), func(p *erasure.Person) bool { return p.ID == "" })
	for _, p := range users {
		scan.UserIDs = append(scan.UserIDs, p.ID)
	}
	return g.eachChunk(ctx, func() (bool, error) {
		found, err := g.q.ScanQueue(ctx, scan)
		for i := 0; err == nil && len(found.NamingUsers) > 0 && i < len(users); i++ {
			err = g.q.EraseFromQueue(ctx, db.EraseFromQueueParams{TenantID: g.TenantID, EventIDs: found.NamingUsers, UserID: users[i].ID, BeforeID: users[i].Number})
		}
		if scan.AfterID = found.LastID; err != nil || found.LastID == 0 {
			return false, err
		}
		return true, g.searchEvents(ctx, found.IDs)
	})
}

// searchIndexes lists the events that a user caused, was considered for, or is the source or a parent of.
func (m *erasing) searchIndexes(ctx context.Context) error {
	if m.UserID == "" {
		return nil
	}
	add := func(ids []int64) error {
		return m.list(ctx, db.AddEventsToEraseParams{EventIDs: ids, DecisionIDs: slices.Repeat([]int64{m.ID}, len(ids))})
	}
	caused := db.ListEventIDsByActorParams{TenantID: m.TenantID, ActorID: m.UserID, BeforeID: m.ID, MaxRows: chunkRows}
	err := m.eachChunk(ctx, func() (bool, error) {
		rows, err := m.q.ListEventIDsByActor(ctx, caused)
		if err != nil {
			return false, err
		}
		var ids []int64
		for _, row := range rows {
			ids, caused.BeforeID = append(ids, row.EventID), row.EventID
		}
		return len(rows) == chunkRows, add(ids)
	})
	if err == nil {
		err = m.eachNotification(ctx, add)
	}
	for _, source := range m.person.Sources() {
		if err == nil {
			err = m.eachEventOf(ctx, source, add)
		}
	}
	return err
}

// eachEventOf visits the events of a source, and of the records that it contains.
func (m *erasing) eachEventOf(ctx context.Context, source contract.Source, visit func(ids []int64) error) error {
	own := db.ListEventsOfSourceParams{TenantID: m.TenantID, SourceType: source.Type, SourceID: source.ID, AfterHash: []byte{}, MaxRows: chunkEvents}
	own.AfterType, own.LastType = queue.Range("")
	if err := m.eachChunk(ctx, func() (bool, error) {
		rows, err := m.q.ListEventsOfSource(ctx, own)
		if err != nil {
			return false, err
		}
		var ids []int64
		for _, row := range rows {
			ids, own.AfterType, own.AfterHash = append(ids, row.ID), row.EventType, row.PayloadHash
		}
		return len(rows) == chunkEvents, visit(ids)
	}); err != nil {
		return err
	}
	children := db.ListEventsOfParentParams{TenantID: m.TenantID, SourceType: source.Type, SourceID: source.ID, BeforeID: m.ID, MaxRows: chunkEvents}
	return m.eachChunk(ctx, func() (bool, error) {
		ids, err := m.q.ListEventsOfParent(ctx, children)
		if err != nil || len(ids) == 0 {
			return false, err
		}
		children.AfterID = ids[len(ids)-1]
		return len(ids) == chunkEvents, visit(ids)
	})
}

// searchAll reads every event of the tenant, for what may be anywhere.
func (g erasures) searchAll(ctx context.Context) error {
	scan := db.ScanEventsParams{TenantID: g.TenantID, BeforeID: g.lastID(), MaxRows: chunkRows, MaxBytes: scanBytes}
	return g.eachChunk(ctx, func() (bool, error) {
		rows, err := g.q.ScanEvents(ctx, scan)
		if err != nil {
			return false, err
		}
		var found db.AddEventsToEraseParams
		for _, row := range rows {
			scan.BeforeID = min(scan.BeforeID, row.ID)
			addTo(&found, row.ID, g.index.InScanned(row))
		}
		return len(rows) > 0, g.list(ctx, found)
	})
}

// searchExpired reads the few events that have outlived their retention, as one that somebody has
// snoozed does. The notification that would lead to such an event may have been purged.
func (g erasures) searchExpired(ctx context.Context, retention time.Duration) error {
	now, err := g.q.Now(ctx)
	if err != nil {
		return err
	}
	list := db.ListOldestEventsParams{TenantID: g.TenantID, MaxRows: chunkEvents}
	return g.eachChunk(ctx, func() (bool, error) {
		rows, err := g.q.ListOldestEvents(ctx, list)
		if err != nil {
			return false, err
		}
		var ids []int64
		for _, row := range rows {
			if list.AfterID = row.ID; now.Sub(row.CreatedAt) > retention {
				ids = append(ids, row.ID)
			}
		}
		return len(ids) > 0, g.searchEvents(ctx, ids)
	})
}

func (g erasures) searchEvents(ctx context.Context, ids []int64) error {
	var found db.AddEventsToEraseParams
	if err := g.eachEvent(ctx, ids, func(row db.GetEventsToEraseRow) error {
		addTo(&found, row.ID, g.index.InRow(row))
		return nil
	}); err != nil {
		return err
	}
	return g.list(ctx, found)
}

func (g erasures) eachEvent(ctx context.Context, ids []int64, visit func(db.GetEventsToEraseRow) error) error {
	for some := range slices.Chunk(ids, payloadsAtOnce) {
		if err := g.keepLease(ctx); err != nil {
			return err
		}
		rows, err := g.q.GetEventsToErase(ctx, db.GetEventsToEraseParams{TenantID: g.TenantID, IDs: some})
		for i := 0; err == nil && i < len(rows); i++ {
			err = visit(rows[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addTo(list *db.AddEventsToEraseParams, eventID int64, people []*erasure.Person) {
	for _, p := range people {
		list.EventIDs, list.DecisionIDs = append(list.EventIDs, eventID), append(list.DecisionIDs, p.Number)
	}
}

// list stores the events that erasures have to rewrite.
func (c *cleanUp) list(ctx context.Context, found db.AddEventsToEraseParams) (err error) {
	for at := 0; err == nil && at < len(found.EventIDs); at += chunkRows {
		end := min(at+chunkRows, len(found.EventIDs))
		err = c.q.AddEventsToErase(ctx, db.AddEventsToEraseParams{TenantID: c.TenantID, EventIDs: found.EventIDs[at:end], DecisionIDs: found.DecisionIDs[at:end]})
	}
	return err
}

// eachListed visits the listed events a chunk at a time, with the people that each is listed for.
func (g erasures) eachListed(ctx context.Context, visit func(ids []int64, people map[int64][]*erasure.Person) error) error {
	list := db.ListEventsToEraseParams{TenantID: g.TenantID, MaxRows: chunkRows}
	return g.eachChunk(ctx, func() (bool, error) {
		rows, err := g.q.ListEventsToErase(ctx, list)
		if err != nil {
			return false, err
		}
		var ids []int64
		people := make(map[int64][]*erasure.Person)
		for _, row := range rows {
			list.AfterEvent, list.AfterDecision = row.EventID, row.DecisionID
			if m := g.byID[row.DecisionID]; m != nil {
				ids, people[row.EventID] = append(ids, row.EventID), append(people[row.EventID], m.person)
			}
		}
		return len(rows) == chunkRows, visit(slices.Compact(ids), people)
	})
}

// learnNames gives each user the names that they had as an actor.
func (g erasures) learnNames(ctx context.Context) error {
	return g.eachListed(ctx, func(ids []int64, people map[int64][]*erasure.Person) error {
		return g.eachEvent(ctx, ids, func(row db.GetEventsToEraseRow) error {
			event, _ := erasure.DecodeEvent(row) // the rewrite reports an event that cannot be read
			for _, p := range people[row.ID] {
				if p.ID == event.Actor.ID {
					p.AlsoCalled(event.Actor.Name)
				}
			}
			return nil
		})
	})
}
