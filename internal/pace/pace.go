// Package pace lets an adapter count its sends to one place across all processes. The count
// comes with the context of a send, and so reaches an adapter that another one wraps.
package pace

import (
	"context"
	"time"
)

// Limit is how many sends a place takes in any span of Per.
type Limit struct {
	Sends int
	Per   time.Duration
}

// Counter counts a send to a place, or else says how long it has to wait.
type Counter func(ctx context.Context, place string, limit Limit) (wait time.Duration, err error)

type key struct{}

// With returns a context in which [Take] asks count.
func With(ctx context.Context, count Counter) context.Context {
	return context.WithValue(ctx, key{}, count)
}

// Take asks the context's [Counter]. Without one, nothing waits.
func Take(ctx context.Context, place string, limit Limit) (wait time.Duration, err error) {
	if count, ok := ctx.Value(key{}).(Counter); ok {
		return count(ctx, place, limit)
	}
	return 0, nil
}
