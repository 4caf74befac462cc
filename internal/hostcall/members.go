package hostcall

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
)

const (
	// One question reads pages until it has enough members, or for this long.
	membersFor = 500 * time.Millisecond
	// maxRoundMembers bounds what a round holds in memory, but for the calls that are under way.
	maxRoundMembers = 40_000
	maxPageMembers  = 100_000
	maxCursorBytes  = 4096
)

// Members is the next part of a group.
type Members struct {
	// UserIDs is in order, with no repeats.
	UserIDs []string
	// Next is empty once the group has ended.
	Next string
	// Pages is how many calls it took.
	Pages int
}

// Members asks for about enough members of a group, from a cursor on.
func (r *Round) Members(tenant string, group contract.Source, cursor string, enough int) *Question {
	q := &Question{members: Members{Next: cursor}}
	q.call = r.newCall(tenant, func(ctx context.Context) error {
		list, m := r.host.Sources[group.Type].Members, &q.members
		if list == nil {
			return fmt.Errorf("no part has Members for the source type %q", group.Type)
		}
		if r.members.Load() > maxRoundMembers {
			return ErrNotAsked
		}
		for start := time.Now(); m.Pages == 0 || m.Next != "" && len(m.UserIDs) < enough && time.Since(start) < membersFor; m.Pages++ {
			page, next, err := list(ctx, group.ID, m.Next)
			if err == nil {
				err = checkPage(page, m.Next, next)
			}
			if err != nil {
				return err
			}
			m.UserIDs, m.Next = append(m.UserIDs, page...), next
			r.members.Add(int64(len(page)))
		}
		m.UserIDs = distinct(m.UserIDs)
		return nil
	})
	return q
}

func checkPage(userIDs []string, cursor, next string) error {
	switch {
	case next != "" && next == cursor:
		return errors.New("returned the cursor that it was given, so it would never end")
	case len(next) > maxCursorBytes:
		return fmt.Errorf("returned a cursor of over %d bytes", maxCursorBytes)
	case len(userIDs) > maxPageMembers:
		return fmt.Errorf("returned a page of over %d members", maxPageMembers)
	}
	for i, id := range userIDs {
		if err := input.Required("", id); err != nil {
			return input.Item("userIDs", i, err)
		}
	}
	return nil
}

// Members returns what was read of the group.
func (q *Question) Members() Members { return q.members }
