package upkeep

import (
	"context"

	"github.com/belfry/belfry/internal/db"
)

// chunkUsers is few, since each may have many deliveries.
const chunkUsers = 100

// reschedule makes what waits for one user's settings, or for a whole tenant's, due. Gathering then plans it afresh.
func (u *Upkeep) reschedule(ctx context.Context, c *cleanUp) error {
	defer u.Wakeups.Messages.Ring()
	if c.UserID != "" {
		return c.count(c.q.RescheduleUsers(ctx, db.RescheduleUsersParams{TenantID: c.TenantID, UserIDs: []string{c.UserID}, Channels: u.Channels.Names()}))
	}
	// The users are listed first, since what has been planned afresh looks like what has not.
	userIDs, err := c.q.ListWaitingUsers(ctx, c.TenantID)
	if err != nil {
		return err
	}
	return c.eachChunk(ctx, func() (bool, error) {
		chunk := userIDs[:min(len(userIDs), chunkUsers)]
		userIDs = userIDs[len(chunk):]
		// It does not wait for senders, who in a busy tenant always hold something.
		_, err := c.q.RescheduleUsers(ctx, db.RescheduleUsersParams{TenantID: c.TenantID, UserIDs: chunk})
		return len(userIDs) > 0, err
	})
}
