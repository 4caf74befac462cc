package queue

import (
	"context"
	"slices"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
)

// User is a user of a tenant.
type User struct{ TenantID, ID string }

// Settings is the preferences of a batch's users. The zero value is ready to use.
type Settings struct {
	wanted map[string][]string // by tenant
	found  map[User]*policy.Settings
}

var nothingChosen = &policy.Settings{}

// Want notes users for [Settings.Load].
func (s *Settings) Want(tenant string, userIDs ...string) {
	if len(userIDs) == 0 {
		return
	}
	if s.wanted == nil {
		s.wanted = make(map[string][]string)
	}
	s.wanted[tenant] = append(s.wanted[tenant], userIDs...)
}

// Load reads the preferences of the users that are wanted.
func (s *Settings) Load(ctx context.Context, q *db.Queries) error {
	s.found = make(map[User]*policy.Settings)
	for tenant, userIDs := range s.wanted {
		slices.Sort(userIDs)
		rows, err := q.GetSettings(ctx, db.GetSettingsParams{TenantID: tenant, UserIDs: slices.Compact(userIDs)})
		if err != nil {
			return err
		}
		for _, row := range rows {
			if s.found[User{tenant, row.UserID}], err = policy.DecodeSettings(row.Settings); err != nil {
				return err
			}
		}
	}
	s.wanted = nil
	return nil
}

// Of returns a user's preferences, which the caller must not change.
func (s *Settings) Of(tenant, userID string) *policy.Settings {
	if found, ok := s.found[User{tenant, userID}]; ok {
		return found
	}
	return nothingChosen
}
