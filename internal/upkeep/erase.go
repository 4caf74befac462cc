package upkeep

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

// payloadsAtOnce bounds the payloads that an erasure holds in memory.
const payloadsAtOnce = 50

// erase cleans up after an erasure.
func (c *cleanUp) erase(ctx context.Context) error {
	person, err := erasure.DecodePerson(c.UserID, c.Details)
	if err != nil {
		return err
	}
	if err := c.eachEventNaming(ctx, erasure.NewPerson(c.UserID), func(_ db.GetEventsToEraseRow, e erasure.Event) error {
		person = person.AlsoCalled(e.Actor)
		return nil
	}); err != nil {
		return err
	}
	// The names are stored before the events that gave them are rewritten, in case this pass is cut short.
	c.Details = person.Encode()
	for _, step := range []func() error{
		func() error { return c.renew(ctx) },
		func() error {
			return c.eachEventNaming(ctx, person, func(row db.GetEventsToEraseRow, e erasure.Event) error { return c.rewrite(ctx, person, row, e) })
		},
		func() error { return c.eraseSubscriptions(ctx, person) },
		func() error { return c.eraseNotifications(ctx) },
		func() error {
			return c.q.DeleteSettingsOfUser(ctx, db.DeleteSettingsOfUserParams{TenantID: c.TenantID, UserID: c.UserID, BeforeNumber: c.ID})
		},
		func() error {
			return c.q.EraseFromQueues(ctx, db.EraseFromQueuesParams{TenantID: c.TenantID, UserID: c.UserID, BeforeID: c.ID, Patterns: person.Patterns()})
		},
		func() error { return c.q.AnnounceInboxes(ctx, queue.Announcement(c.TenantID, c.UserID)) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// eachEventNaming visits the events from before the erasure that may name a person.
// It clears, as it goes, the errors of their deliveries that do.
func (c *cleanUp) eachEventNaming(ctx context.Context, person erasure.Person, visit func(db.GetEventsToEraseRow, erasure.Event) error) error {
	find := db.FindEventsContainingParams{TenantID: c.TenantID, Patterns: person.Patterns(), BeforeID: c.ID, MaxRows: chunkRows}
	return c.eachChunk(ctx, func() (bool, error) {
		found, err := c.q.FindEventsContaining(ctx, find)
		if err != nil || found.LastID == 0 {
			return false, err
		}
		for ids := range slices.Chunk(found.IDs, payloadsAtOnce) {
			rows, err := c.q.GetEventsToErase(ctx, db.GetEventsToEraseParams{TenantID: c.TenantID, IDs: ids})
			for i := 0; err == nil && i < len(rows); i++ {
				var e erasure.Event
				if e, err = erasure.DecodeEvent(rows[i]); err == nil {
					err = visit(rows[i], e)
				}
			}
			if err != nil {
				return false, err
			}
		}
		err = c.q.EraseErrorsOfDeliveries(ctx, db.EraseErrorsOfDeliveriesParams{
			TenantID: c.TenantID, AfterID: find.AfterID, LastID: found.LastID, Patterns: find.Patterns,
		})
		find.AfterID = found.LastID
		return true, err
	})
}

// rewrite keeps the event's hash, so that a producer's retry is still a duplicate and does not bring the user back.
func (c *cleanUp) rewrite(ctx context.Context, person erasure.Person, row db.GetEventsToEraseRow, before erasure.Event) error {
	e, changed, err := person.Erase(before)
	if err != nil || !changed {
		return err
	}
	// A cancel or a retraction finds its events by their sources, so it is cleaned up before one is renamed.
	if renamed := slices.Concat([]contract.Source{before.Source}, e.DroppedParents); e.Source != before.Source || len(renamed) > 1 {
		find := db.HasDecisionOnSourcesParams{TenantID: c.TenantID}
		for _, source := range renamed {
			find.SourceTypes, find.SourceIDs = append(find.SourceTypes, source.Type), append(find.SourceIDs, source.ID)
		}
		if pending, err := c.q.HasDecisionOnSources(ctx, find); pending || err != nil {
			return c.count(1, err)
		}
	}
	// The copies go first. Once the event is rewritten, nothing says which they were.
	if len(e.DroppedAddresses)+len(e.DroppedReasons) > 0 {
		skipped := c.skipped
		if err := c.cancelDeliveries(ctx, []int64{row.ID}, []string{""}, append([]string{}, e.DroppedAddresses...)); err != nil || c.skipped > skipped {
			return err
		}
		if err := c.q.EraseFromEventRows(ctx, db.EraseFromEventRowsParams{
			TenantID: c.TenantID, EventID: row.ID, Addresses: e.DroppedAddresses, Reasons: e.DroppedReasons,
		}); err != nil {
			return err
		}
	}

	rewrite := db.RewriteEventParams{
		TenantID: c.TenantID, ID: row.ID, OldPayload: row.Payload, OldSourceID: row.SourceID, OldDestinations: row.Destinations,
		SourceID: e.Source.ID, PayloadHash: row.PayloadHash, Payload: string(e.Payload),
		Parents: input.EncodeList(e.Parents), Destinations: input.EncodeList(e.Destinations),
		Texts: e.Texts.Encode(), ActorID: e.Actor.ID, ActorName: e.StoredActor().Name,
	}
	if e.Source.ID != row.SourceID { // two sources may have become one, and their events must stay distinct
		hash := sha256.Sum256(fmt.Appendf(nil, "%d", row.ID))
		rewrite.PayloadHash = hash[:]
	}
	for _, parent := range e.DroppedParents {
		rewrite.ParentTypes, rewrite.ParentIDs = append(rewrite.ParentTypes, parent.Type), append(rewrite.ParentIDs, parent.ID)
	}
	rewritten, err := c.q.RewriteEvent(ctx, rewrite)
	return c.count(1-int32(rewritten), err)
}

// eraseSubscriptions deletes the user's own, and everybody's to a source that is the user.
func (c *cleanUp) eraseSubscriptions(ctx context.Context, person erasure.Person) error {
	list := db.ListSubscriptionsOfUserParams{TenantID: c.TenantID, UserID: c.UserID, EndedToo: true, MaxRows: chunkRows}
	if err := c.eachChunk(ctx, func() (bool, error) {
		rows, err := c.q.ListSubscriptionsOfUser(ctx, list)
		if err != nil || len(rows) == 0 {
			return false, err
		}
		var types, ids []string
		for _, row := range rows {
			types, ids = append(types, row.SourceType), append(ids, row.SourceID)
			list.AfterType, list.AfterID = row.SourceType, row.SourceID
		}
		return len(rows) == chunkRows, c.endSubscriptions(ctx, types, ids, slices.Repeat([]string{c.UserID}, len(rows)))
	}); err != nil {
		return err
	}
	rows, err := c.q.FindSourcesContaining(ctx, db.FindSourcesContainingParams{TenantID: c.TenantID, Patterns: person.Patterns()})
	for i := 0; err == nil && i < len(rows); i++ {
		if source := (contract.Source{Type: rows[i].SourceType, ID: rows[i].SourceID}); person.Source(source) != source {
			err = c.endSubscriptionsTo(ctx, source, "")
		}
	}
	return err
}

// eraseNotifications stops at a chunk with a message in flight, whose delivery must stay until its outcome is known.
func (c *cleanUp) eraseNotifications(ctx context.Context) error {
	return c.eachChunk(ctx, func() (bool, error) {
		ids, err := c.q.ListEventIDsOfUser(ctx, db.ListEventIDsOfUserParams{TenantID: c.TenantID, UserID: c.UserID, BeforeID: c.ID, MaxRows: chunkRows})
		if err != nil || len(ids) == 0 {
			return false, err
		}
		skipped := c.skipped
		if err := c.cancelDeliveries(ctx, ids, slices.Repeat([]string{c.UserID}, len(ids)), nil); err != nil || c.skipped > skipped {
			return false, err
		}
		return true, c.q.DeleteNotificationsOfUser(ctx, db.DeleteNotificationsOfUserParams{TenantID: c.TenantID, UserID: c.UserID, EventIDs: ids})
	})
}
