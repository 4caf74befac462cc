package load

import (
	"context"
	"slices"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// Settings is the preferences of a batch's users. The zero value is ready to use.
type Settings struct {
	wanted map[string][]string // by tenant
	found  map[user]decoded
}

type user struct{ tenant, id string }

type decoded struct {
	settings *policy.Settings
	err      error
}

var nothingChosen = &policy.Settings{}

// Add names users for [Settings.Load].
func (s *Settings) Add(tenant string, userIDs ...string) {
	if len(userIDs) == 0 {
		return
	}
	if s.wanted == nil {
		s.wanted = make(map[string][]string)
	}
	s.wanted[tenant] = append(s.wanted[tenant], userIDs...)
}

// Load reads the preferences of the users that were added.
func (s *Settings) Load(ctx context.Context, q *db.Queries) error {
	if len(s.wanted) == 0 {
		return nil
	}
	var read db.GetSettingsParams
	for tenant, userIDs := range s.wanted {
		slices.Sort(userIDs)
		read.TenantIDs, read.UserLists = append(read.TenantIDs, tenant), append(read.UserLists, queue.ArrayLiteral(slices.Compact(userIDs)))
	}
	rows, err := q.GetSettings(ctx, read)
	s.wanted, s.found = nil, make(map[user]decoded, len(rows))
	for _, row := range rows {
		settings, err := policy.DecodeSettings(row.Settings)
		s.found[user{row.TenantID, row.UserID}] = decoded{settings, err}
	}
	return err
}

// Of returns a user's preferences, which the caller must not change. If their row
// cannot be decoded they have chosen nothing, and [Settings.Err] says so.
func (s *Settings) Of(tenant, userID string) *policy.Settings {
	if found := s.found[user{tenant, userID}].settings; found != nil {
		return found
	}
	return nothingChosen
}

// Err says why a user's row cannot be decoded, or is nil.
func (s *Settings) Err(tenant, userID string) error { return s.found[user{tenant, userID}].err }
