package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

const (
	maxTerms = 100
	// erasePage bounds the payloads that are in memory at once.
	erasePage = 50
)

func (h *Handlers) eraseNotificationUser(ctx context.Context, c caller, in contract.EraseUserInput) (out contract.EraseUserResult, err error) {
	if err := cmp.Or(input.Required("userId", in.UserID), checkTerms("aliases", in.Aliases), checkTerms("sourceTypes", in.SourceTypes)); err != nil {
		return out, err
	}

	// The directory and the long reads come first, while the tenant's events still flow.
	person, err := h.identify(ctx, c, in)
	if err != nil {
		return out, err
	}
	person.SourceTypes = in.SourceTypes
	if in.SourceTypes == nil {
		person.SourceTypes = []string{"user"}
	}
	eventIDs, err := c.FindEventIDsContaining(ctx, db.FindEventIDsContainingParams{TenantID: c.tenant, Patterns: person.Patterns()})
	if err != nil {
		return out, err
	}
	rows, err := c.FindSourcesContaining(ctx, db.FindSourcesContainingParams{TenantID: c.tenant, Patterns: person.Patterns()})
	if err != nil {
		return out, err
	}
	var sources []contract.Source
	for _, row := range rows {
		if source := (contract.Source{Type: row.SourceType, ID: row.SourceID}); person.Source(source) != source {
			sources = append(sources, source)
		}
	}
	err = c.atomically(ctx, func(c caller) (err error) {
		out, err = erase(ctx, c, in.UserID, person, eventIDs, sources)
		return err
	})
	return out, err
}

func checkTerms(field string, terms []string) error {
	err := input.Count(field, len(terms), maxTerms)
	for i := 0; err == nil && i < len(terms); i++ {
		err = input.Item(field, i, input.Required("", terms[i]))
	}
	return err
}

func erase(ctx context.Context, c caller, userID string, person erasure.Person, eventIDs []int64, sources []contract.Source) (out contract.EraseUserResult, _ error) {
	// From here to the commit, no dispatcher can write what it knew of the user.
	if err := c.LockTenant(ctx, c.tenant); err != nil {
		return out, err
	}
	if err := c.RevokeEventLeases(ctx, c.tenant); err != nil {
		return out, err
	}
	if err := eachEvent(ctx, c, eventIDs, func(row db.GetEventsToEraseRow) error {
		changed, err := eraseFromEvent(ctx, c, person, row)
		if changed {
			out.Events++
		}
		return err
	}); err != nil {
		return out, err
	}
	subscriptions, err := c.EraseSubscriptions(ctx, db.EraseSubscriptionsParams{TenantID: c.tenant, UserID: userID})
	if err != nil {
		return out, err
	}
	for _, source := range sources {
		n, err := c.DeleteSubscriptions(ctx, db.DeleteSubscriptionsParams{TenantID: c.tenant, SourceType: source.Type, SourceID: source.ID, LastUser: afterAllUsers})
		if subscriptions += n; err != nil {
			return out, err
		}
	}
	notifications, err := c.EraseNotifications(ctx, db.EraseNotificationsParams{TenantID: c.tenant, UserID: userID})
	if err != nil {
		return out, err
	}
	out.Subscriptions, out.Notifications = int(subscriptions), int(notifications)
	if err := c.EraseUserRows(ctx, db.EraseUserRowsParams{TenantID: c.tenant, UserID: userID}); err != nil {
		return out, err
	}
	if err := c.EraseErrorTexts(ctx, db.EraseErrorTextsParams{TenantID: c.tenant, Patterns: person.Patterns()}); err != nil {
		return out, err
	}
	return out, c.AnnounceInboxes(ctx, queue.Announcement(c.tenant, userID))
}

// identify gathers what the user is called: by the caller, by the directory, and in their own events.
func (h *Handlers) identify(ctx context.Context, c caller, in contract.EraseUserInput) (erasure.Person, error) {
	aliases := slices.Clone(in.Aliases)
	if h.Host.Directory != nil {
		round := h.Host.NewRound()
		question := round.Contact(c.tenant, in.UserID)
		var slow sync.WaitGroup
		hostcall.Resolve(ctx, round, []*hostcall.Question{question}, &slow, func([]*hostcall.Question) {})
		if slow.Wait(); question.Err() != nil {
			return erasure.Person{}, fmt.Errorf("ask the directory for the user's name and addresses: %w", question.Err())
		}
		contact := question.Contact(in.UserID)
		aliases = slices.AppendSeq(append(aliases, contact.Name), maps.Values(contact.Addresses))
	}

	ids, err := c.FindEventIDsContaining(ctx, db.FindEventIDsContainingParams{TenantID: c.tenant, Patterns: erasure.NewPerson(in.UserID).Patterns()})
	if err != nil {
		return erasure.Person{}, err
	}
	err = eachEvent(ctx, c, ids, func(row db.GetEventsToEraseRow) error {
		actor, err := erasure.ActorOf([]byte(row.Payload))
		if actor.ID == in.UserID && !slices.Contains(aliases, actor.Name) {
			aliases = append(aliases, actor.Name)
		}
		return err
	})
	return erasure.NewPerson(in.UserID, aliases...), err
}

func eachEvent(ctx context.Context, c caller, ids []int64, visit func(db.GetEventsToEraseRow) error) error {
	for page := range slices.Chunk(ids, erasePage) {
		rows, err := c.GetEventsToErase(ctx, db.GetEventsToEraseParams{TenantID: c.tenant, IDs: page})
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return fmt.Errorf("event %d: %w", row.ID, err)
			}
		}
	}
	return nil
}

// eraseFromEvent keeps the event's hash, so that a producer's retry is still a
// duplicate and does not bring the user back.
func eraseFromEvent(ctx context.Context, c caller, person erasure.Person, row db.GetEventsToEraseRow) (changed bool, _ error) {
	parents, parentsErr := input.DecodeList[contract.Source](row.Parents)
	destinations, destinationsErr := input.DecodeList[contract.Destination](row.Destinations)
	texts, textsErr := content.DecodeTexts(cmp.Or(row.Texts, "{}"))
	if err := cmp.Or(parentsErr, destinationsErr, textsErr); err != nil {
		return false, err
	}
	e, err := person.Event(erasure.Event{
		Source: contract.Source{Type: row.SourceType, ID: row.SourceID}, Payload: []byte(row.Payload), Parents: parents, Destinations: destinations, Texts: texts,
	})
	if err != nil || string(e.Payload) == row.Payload && e.Source.ID == row.SourceID && len(e.DroppedAddresses) == 0 {
		return false, err
	}

	erase := db.EraseEventParams{
		TenantID: c.tenant, ID: row.ID, SourceID: e.Source.ID, PayloadHash: row.PayloadHash, Payload: string(e.Payload),
		Parents: input.EncodeList(e.Parents), Destinations: input.EncodeList(e.Destinations), Addresses: e.DroppedAddresses,
		Texts: e.Texts.Encode(), ActorID: e.Actor.ID, ActorName: content.Clip(e.Actor.Name, contract.MaxIDBytes),
	}
	if e.Source.ID != row.SourceID { // two sources may have become one, and their events must stay distinct
		hash := sha256.Sum256(fmt.Appendf(nil, "%d", row.ID))
		erase.PayloadHash = hash[:]
	}
	for _, parent := range e.DroppedParents {
		erase.ParentTypes, erase.ParentIDs = append(erase.ParentTypes, parent.Type), append(erase.ParentIDs, parent.ID)
	}
	if err := c.EraseEvent(ctx, erase); err != nil || len(e.DroppedReasons) == 0 {
		return true, err
	}
	return true, c.EraseReasons(ctx, db.EraseReasonsParams{TenantID: c.tenant, EventID: row.ID, Reasons: e.DroppedReasons})
}
