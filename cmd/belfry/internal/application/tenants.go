package application

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/hostcall"
)

// remembered is how long an answer about a tenant is used. It is short, so that a new
// or changed secret soon counts, and yet a backlog does not ask once for each message.
const remembered = 5 * time.Second

// Tenant asks endpoint for a tenant's name, links and look.
func (c *Client) Tenant(endpoint string) func(context.Context, string) (belfry.Tenant, error) {
	type reply struct {
		Name    string `json:"name"`
		AppURL  string `json:"appUrl"`
		BaseURL string `json:"baseUrl"`
		LogoURL string `json:"logoUrl"`
		Color   string `json:"color"`
	}
	ask := remembering[reply](c, endpoint, question{Type: "tenant"})
	return func(ctx context.Context, tenant string) (belfry.Tenant, error) {
		r, err := ask(ctx, tenant, "")
		return belfry.Tenant(r), err
	}
}

// Lookup finds something for a tenant and an address, which may be empty.
type Lookup[T any] = func(ctx context.Context, tenant, address string) (T, error)

// Secrets asks endpoint for a tenant's secrets on a channel. Their form depends on the channel's type.
func Secrets[Reply any](c *Client, endpoint, channel string) Lookup[Reply] {
	return remembering[Reply](c, endpoint, question{Type: "secrets", Channel: channel})
}

// remembering shares one call among all who ask the same at once. It keeps no failure.
func remembering[Reply any](c *Client, endpoint string, about question) Lookup[Reply] {
	var answers sync.Map
	return func(ctx context.Context, tenant, address string) (Reply, error) {
		key := [2]string{tenant, address}
		answer, _ := answers.LoadOrStore(key, sync.OnceValues(func() (reply Reply, err error) {
			// Others wait for it too, so it does not end with the first caller.
			ctx, cancel := context.WithTimeout(host.WithPrincipal(context.WithoutCancel(ctx), host.Principal{TenantID: tenant}), hostcall.Deadline)
			defer cancel()
			q := about
			q.Address = address
			if reply, err = askForObject[Reply](ctx, c, endpoint, q); err != nil {
				answers.Delete(key)
			} else {
				time.AfterFunc(remembered, func() { answers.Delete(key) })
			}
			return reply, err
		}))
		return answer.(func() (Reply, error))()
	}
}

// askForObject refuses an empty reply, which is what a handler gives that does not know the question.
// To take it for {} would send a customer's message with the shared account and links.
func askForObject[Reply any](ctx context.Context, c *Client, endpoint string, q question) (none Reply, _ error) {
	var reply *Reply
	if err := c.ask(ctx, endpoint, q, &reply); err != nil {
		return none, err
	}
	if reply == nil {
		return none, errors.New("the application's reply is empty; {} says that a tenant has nothing of its own")
	}
	return *reply, nil
}
