package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// An event with no group has one step, in which hints and followers are merged in order of user id.
// A group comes in any order, so an event with groups has several: its hints, each group, and then
// its followers. Each step looks up whom the earlier ones have reached.

// A group that has cost maxGroupReads is taken for one that never ends. A member costs one, and a page pageCost.
const maxGroupReads, pageCost = 20_000_000, 100

// place is where an event's next chunk starts.
type place struct {
	step       int32
	afterUser  string
	cursor     string
	groupReads int32
}

// finished is the step after the last.
const finished = -1

func (e *event) isFirstChunk() bool { return e.Step == 0 && e.ResumeAfter == "" }

// group returns the group of this step, or nil.
func (e *event) group() *contract.RecipientGroup {
	if e.released != nil || e.Step < 1 || int(e.Step) > len(e.payload.Groups) {
		return nil
	}
	return &e.payload.Groups[e.Step-1]
}

func (e *event) followersStep() int32 {
	if len(e.payload.Groups) == 0 {
		return 0
	}
	return int32(len(e.payload.Groups)) + 1
}

// followed returns the sources whose followers hear of the event in this step.
func (e *event) followed() []contract.Source {
	if e.released != nil || e.Step != e.followersStep() || !policy.ReachesFollowers(e.kind.Audience) {
		return nil
	}
	return e.sources
}

func (e *event) askMembers(round *hostcall.Round, chunk int) {
	if group := e.group(); group != nil {
		e.members = round.Members(e.TenantID, contract.Source{Type: group.SourceType, ID: group.SourceID}, string(e.GroupCursor), chunk)
	}
}

// chooseCandidates works out this chunk of the audience, and where the next starts.
func (e *event) chooseCandidates(followers []policy.Followers, chunk int) {
	audience := policy.Audience{Followers: followers, RetractedFrom: e.RetractedFrom, AllReasons: len(e.kind.CategoryByReason) > 0}
	if e.payload.Actor != nil && !e.kind.NotifyActor {
		audience.Silent = e.payload.Actor.ID
	}
	if e.next = (place{step: e.Step + 1}); e.Step >= e.followersStep() {
		e.next.step = finished
	}
	if group := e.group(); group != nil {
		if e.takeMembers(*group); e.released != nil {
			return
		}
		e.candidates = audience.Members(e.members.Members().UserIDs, cmp.Or(group.Reason, contract.ReasonDirect))
		return
	}
	if e.Step == 0 {
		audience.Hints = e.payload.Recipients
	}
	var more bool
	if e.candidates, more = audience.Next(e.ResumeAfter, chunk); more {
		e.next = place{step: e.Step, afterUser: e.candidates[len(e.candidates)-1].UserID}
	}
}

func (e *event) takeMembers(group contract.RecipientGroup) {
	blame := func(err error) error {
		return fmt.Errorf("Members of %s %q: %w", group.SourceType, group.SourceID, err) //nolint:staticcheck // the name of the callback
	}
	if err := e.members.Err(); errors.Is(err, hostcall.ErrNotAsked) {
		e.postpone(queue.LaneChunk, e.Now)
	} else if err != nil {
		e.retry(contract.CodeMembersFailed, blame(err))
	} else if m := e.members.Members(); m.Next != "" {
		reads := int(e.GroupReads) + len(m.UserIDs) + pageCost*m.Pages
		if e.next = (place{step: e.Step, cursor: m.Next, groupReads: int32(min(reads, maxGroupReads))}); e.GroupReads >= maxGroupReads {
			e.fail(contract.CodeMembersFailed, blame(errors.New("does not end")))
		}
	}
}

// readReached finds the candidates whom an earlier step or page has considered, and drops those who can gain nothing.
func readReached(ctx context.Context, q *db.Queries, events []*event) error {
	var read db.GetReachedUsersParams
	var later []*event
	for _, e := range events {
		if e.Step > 0 && len(e.candidates) > 0 {
			userIDs := make([]string, len(e.candidates))
			for i, c := range e.candidates {
				userIDs[i] = c.UserID
			}
			later, e.reached = append(later, e), make(map[string]db.GetReachedUsersRow)
			read.TenantIDs, read.EventIDs = append(read.TenantIDs, e.TenantID), append(read.EventIDs, e.ID)
			read.UserLists = append(read.UserLists, queue.ArrayLiteral(userIDs))
			read.FirstUsers, read.LastUsers = append(read.FirstUsers, slices.Min(userIDs)), append(read.LastUsers, slices.Max(userIDs))
			read.MaxNear = append(read.MaxNear, int32(len(userIDs)/8+1)) // so little is wasted on a group that comes in no order
		}
	}
	if len(later) == 0 {
		return nil
	}
	rows, err := q.GetReachedUsers(ctx, read)
	for _, row := range rows {
		later[row.Position-1].reached[row.UserID] = row
	}
	for _, e := range later {
		e.candidates = slices.DeleteFunc(e.candidates, func(c policy.Candidate) bool {
			before, reached := e.reached[c.UserID]
			return reached && (len(e.kind.CategoryByReason) == 0 || c.Withheld != "" || !slices.Contains(policy.Describable(), before.Code))
		})
	}
	return err
}
