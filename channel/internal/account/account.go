// Package account asks the host for a tenant's account with a service.
package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/belfry/belfry/channel"
)

// Credentials calls the host's lookup. Its error keeps its marks, and empty credentials are a permanent one.
func Credentials[C comparable](ctx context.Context, tenantID string, lookup func(context.Context, string) (C, error)) (C, error) {
	var none C
	found, err := lookup(ctx, tenantID)
	switch {
	case err != nil:
		return none, fmt.Errorf("look up the credentials: %w", err)
	case found == none:
		return none, channel.Permanent(errors.New("there are no credentials for this tenant"))
	}
	return found, nil
}
