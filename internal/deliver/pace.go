package deliver

import (
	"context"
	"crypto/sha256"
	"math"
	"time"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/pace"
	"github.com/belfry/belfry/internal/queue"
)

// countSend is the [pace.Counter] that all processes share.
func (d *Deliverer) countSend(ctx context.Context, place string, limit pace.Limit) (time.Duration, error) {
	hash := sha256.Sum256([]byte(place))
	seconds, err := queue.Quick(d.Pool).TakePace(ctx, db.TakePaceParams{
		PlaceHash: hash[:], Sends: int32(min(limit.Sends, math.MaxInt32)), PerSeconds: limit.Per.Seconds(),
	})
	return time.Duration(seconds * float64(time.Second)), err
}
