package load

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// Settings is the preferences of a batch's users, over their tenants' defaults. The zero value is ready to use.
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

// Add names users for [Settings.Load]. The user "" stands for anybody who has chosen nothing, such as a guest.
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
		if row.UserID == "" {
			defaults, err := policy.Decode[policy.Defaults](row.Settings)
			s.found[user{row.TenantID, ""}] = decoded{&policy.Settings{Tenant: defaults}, err}
		}
	}
	for _, row := range rows {
		if row.UserID != "" {
			inherited := s.lookUp(row.TenantID, "")
			own, err := policy.Decode[policy.Settings](row.Settings)
			if err == nil {
				own.Tenant = inherited.settings.Tenant
			}
			s.found[user{row.TenantID, row.UserID}] = decoded{cmp.Or(own, inherited.settings), cmp.Or(err, inherited.err)}
		}
	}
	return err
}

func (s *Settings) lookUp(tenant, userID string) decoded {
	if own, ok := s.found[user{tenant, userID}]; ok {
		return own
	}
	if inherited, ok := s.found[user{tenant, ""}]; ok {
		return inherited
	}
	return decoded{settings: nothingChosen}
}

// Of returns a user's preferences, which the caller must not change. A row that
// cannot be decoded counts as empty, and [Settings.Err] says so.
func (s *Settings) Of(tenant, userID string) *policy.Settings {
	return s.lookUp(tenant, userID).settings
}

// Err says why a user's row, or their tenant's, cannot be decoded, or is nil.
func (s *Settings) Err(tenant, userID string) error { return s.lookUp(tenant, userID).err }

// SettingsOf is [Settings.Of] for a batch of one.
func SettingsOf(ctx context.Context, q *db.Queries, tenant, userID string) (*policy.Settings, error) {
	var s Settings
	s.Add(tenant, userID)
	err := s.Load(ctx, q)
	return s.Of(tenant, userID), err
}
