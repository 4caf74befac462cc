package load

import (
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
)

// CountOf is the query for the counts of some inboxes, each up to one past the cap.
func CountOf(tenants, userIDs []string) db.CountNotificationsParams {
	return db.CountNotificationsParams{
		TenantIDs: tenants, UserIDs: userIDs, Unseen: int16(policy.Unseen), Seen: int16(policy.Seen), MaxRows: contract.MaxCount + 1,
	}
}
