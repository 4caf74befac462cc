package commands

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
)

// A search stops once it has looked at maxCandidates events, and returns a short page.
const maxCandidates = 2000

// search finds events. It takes candidates from the index of the filter that is likely to match least, and holds them to the others.
type search struct {
	caller
	in contract.ListEventsInput
}

// searchPosition is where a search goes on.
type searchPosition struct {
	BeforeID int64
	// ByUser says that the candidates are a user's items. BeforeID is then the place among those
	// that were withheld, and the other two are the place in the inbox, whose index goes by arrival.
	ByUser        bool
	BeforeArrival time.Time
	BeforeItem    int64
}

var searchStart = searchPosition{BeforeID: math.MaxInt64, BeforeArrival: time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)}

// candidate is an event, and the position just after it.
type candidate struct {
	id    int64
	after searchPosition
}

// page returns up to limit ids, newest first, and where to go on unless that was all.
func (s search) page(ctx context.Context, from searchPosition, limit int) (ids []int64, next *searchPosition, err error) {
	if from == searchStart {
		if from.ByUser, err = s.startsFromUser(ctx); err != nil {
			return nil, nil, err
		}
	}
	for looked, batch := 0, limit+1; looked < maxCandidates; looked, batch = looked+batch, min(4*batch, maxCandidates) {
		candidates, err := s.candidates(ctx, from, int32(batch))
		if err != nil {
			return nil, nil, err
		}
		matches, err := s.match(ctx, candidates)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range candidates {
			if _, matched := slices.BinarySearch(matches, c.id); matched {
				if len(ids) == limit {
					return ids, &from, nil
				}
				ids = append(ids, c.id)
			}
			from = c.after
		}
		if len(candidates) < batch {
			return ids, nil, nil
		}
	}
	return ids, &from, nil
}

// match returns the ids of the candidates that pass every filter, sorted.
func (s search) match(ctx context.Context, candidates []candidate) ([]int64, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	p := db.MatchEventsParams{
		TenantID: s.tenant, Status: string(s.in.Status), EventType: s.in.EventType, SourceType: s.in.SourceType, SourceID: s.in.SourceID,
		UserID: s.in.UserID, Sent: s.in.DeliveryStatus == contract.DeliverySent, Channel: s.in.Channel,
	}
	for _, c := range candidates {
		p.IDs = append(p.IDs, c.id)
	}
	ids, err := s.MatchEvents(ctx, p)
	slices.Sort(ids)
	return ids, err
}

// startsFromUser compares a user with a type, if the search has both: the rarer one's latest events reach further back.
func (s search) startsFromUser(ctx context.Context) (bool, error) {
	const sample = 25
	if s.in.UserID == "" || s.narrowIndex() != nil {
		return false, nil
	}
	if s.in.EventType == "" {
		return true, nil
	}
	ofUser, userErr := s.ofUser(ctx, searchStart, sample)
	ofType, typeErr := s.ofType(ctx, searchStart.BeforeID, sample)
	return len(ofUser) < sample || len(ofType) == sample && ofUser[sample-1].id < ofType[sample-1], cmp.Or(userErr, typeErr)
}

// index returns the newest ids before an id.
type index func(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error)

// Some indexes are not in order of id, so all that they hold for a filter must be sorted.
// Where that is more than fewToSort, the newestToTry events are likely to fill a page sooner.
const fewToSort, newestToTry = 500, 10_000

// or turns to another index if this one does not fill the page.
func (first index) or(second index) index {
	return func(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
		if ids, err := first(ctx, beforeID, maxRows); err != nil || len(ids) == int(maxRows) {
			return ids, err
		}
		return second(ctx, beforeID, maxRows)
	}
}

// narrowIndex returns that of a filter which few events pass, or nil. Only their indexes
// apply the filters on failed and pending deliveries, so those come first.
func (s search) narrowIndex() index {
	switch {
	case s.in.DeliveryStatus == contract.DeliveryFailed:
		return index(s.recentOfDeliveries).or(s.ofFailedMessages)
	case s.in.DeliveryStatus == contract.DeliveryPending:
		return index(s.recentOfDeliveries).or(s.ofPendingDeliveries)
	case s.in.SourceType != "" && s.in.SourceID != "":
		return index(s.recentOfSource).or(s.ofSource)
	case s.in.Status == contract.EventFailed:
		return func(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
			return s.FindFailedEvents(ctx, db.FindFailedEventsParams{TenantID: s.tenant, BeforeID: beforeID, MaxRows: maxRows})
		}
	case s.in.Status == contract.EventPending || s.in.Status == contract.EventCancelled:
		return func(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
			return s.FindQueuedEvents(ctx, db.FindQueuedEventsParams{TenantID: s.tenant, Status: string(s.in.Status), BeforeID: beforeID, MaxRows: maxRows})
		}
	}
	return nil
}

func (s search) recentOfDeliveries(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
	return s.FindRecentEventsOfDeliveries(ctx, db.FindRecentEventsOfDeliveriesParams{
		TenantID: s.tenant, Status: string(s.in.DeliveryStatus), Channel: s.in.Channel, BeforeID: beforeID, MaxRows: maxRows, Few: fewToSort, Newest: newestToTry,
	})
}

func (s search) ofFailedMessages(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
	return s.FindEventsOfFailedMessages(ctx, db.FindEventsOfFailedMessagesParams{TenantID: s.tenant, Channel: s.in.Channel, BeforeID: beforeID, MaxRows: maxRows})
}

func (s search) ofPendingDeliveries(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
	return s.FindEventsOfPendingDeliveries(ctx, db.FindEventsOfPendingDeliveriesParams{TenantID: s.tenant, Channel: s.in.Channel, BeforeID: beforeID, MaxRows: maxRows})
}

func (s search) recentOfSource(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
	return s.FindRecentEventsOfSource(ctx, db.FindRecentEventsOfSourceParams{
		TenantID: s.tenant, SourceType: s.in.SourceType, SourceID: s.in.SourceID, BeforeID: beforeID, MaxRows: maxRows, Few: fewToSort, Newest: newestToTry,
	})
}

func (s search) ofSource(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
	return s.FindEventsOfSource(ctx, db.FindEventsOfSourceParams{
		TenantID: s.tenant, SourceType: s.in.SourceType, SourceID: s.in.SourceID, BeforeID: beforeID, MaxRows: maxRows,
	})
}

func (s search) ofType(ctx context.Context, beforeID int64, maxRows int32) ([]int64, error) {
	return s.FindEventsOfType(ctx, db.FindEventsOfTypeParams{TenantID: s.tenant, EventType: s.in.EventType, BeforeID: beforeID, MaxRows: maxRows})
}

func (s search) candidates(ctx context.Context, from searchPosition, maxRows int32) (candidates []candidate, err error) {
	var ids []int64
	switch narrow := s.narrowIndex(); {
	case narrow != nil:
		ids, err = narrow(ctx, from.BeforeID, maxRows)
	case from.ByUser:
		return s.ofUser(ctx, from, maxRows)
	case s.in.EventType != "":
		ids, err = s.ofType(ctx, from.BeforeID, maxRows)
	default:
		ids, err = s.FindNewestEvents(ctx, db.FindNewestEventsParams{TenantID: s.tenant, BeforeID: from.BeforeID, MaxRows: maxRows})
	}
	for _, id := range ids {
		from.BeforeID = id
		candidates = append(candidates, candidate{id, from})
	}
	return candidates, err
}

// ofUser merges a user's inbox with what was withheld from them, by arrival.
func (s search) ofUser(ctx context.Context, from searchPosition, maxRows int32) (candidates []candidate, _ error) {
	inbox, inboxErr := s.FindInboxEventsOfUser(ctx, db.FindInboxEventsOfUserParams{
		TenantID: s.tenant, UserID: s.in.UserID, States: append(policy.StatesIn(contract.StateAll), policy.StatesIn(contract.StateArchived)...),
		BeforeArrival: from.BeforeArrival, BeforeID: from.BeforeItem, MaxRows: maxRows,
	})
	withheld, withheldErr := s.FindWithheldEventsOfUser(ctx, db.FindWithheldEventsOfUserParams{
		TenantID: s.tenant, UserID: s.in.UserID, BeforeID: from.BeforeID, MaxRows: maxRows,
	})
	for len(candidates) < int(maxRows) && len(inbox)+len(withheld) > 0 {
		if len(withheld) == 0 || len(inbox) > 0 && cmp.Or(inbox[0].ArrivedAt.Compare(withheld[0].ArrivedAt), cmp.Compare(inbox[0].EventID, withheld[0].EventID)) > 0 {
			from.BeforeArrival, from.BeforeItem, inbox = inbox[0].ArrivedAt.UTC(), inbox[0].EventID, inbox[1:]
			candidates = append(candidates, candidate{from.BeforeItem, from})
		} else {
			from.BeforeID, withheld = withheld[0].EventID, withheld[1:]
			candidates = append(candidates, candidate{from.BeforeID, from})
		}
	}
	return candidates, cmp.Or(inboxErr, withheldErr)
}
