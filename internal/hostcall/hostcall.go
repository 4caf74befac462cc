// Package hostcall calls the host's code: its parts' callbacks, Directory and adapters. Any
// of them may fail, panic or hang, and none of that may hold up other work.
package hostcall

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Deadline is how long the host has to answer one question.
const Deadline = 10 * time.Second

// Host is the questions that only the host application can answer.
type Host struct {
	Sources map[string]catalog.SourceType
	// Access answers for the source types that have no Readers. It may be nil.
	Access    func(ctx context.Context, source contract.Source, userIDs []string) ([]string, error)
	Directory func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error)
	// Tenant may be nil.
	Tenant func(ctx context.Context, tenantID string) (channel.Tenant, error)

	limit limit
}

// Channel is a configured outside channel.
type Channel struct {
	Adapter channel.Adapter
	Limits  channel.Limits
}

// Channels is by name.
type Channels map[string]Channel

// Names returns the names in order.
func (c Channels) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Immediate returns the names of those that are for news, as push and SMS are.
func (c Channels) Immediate() []string {
	return slices.DeleteFunc(c.Names(), func(name string) bool { return !channel.IsImmediate(c[name].Adapter) })
}

var errExited = errors.New("called runtime.Goexit")

// Call runs the host's code for a tenant, and returns its error, its panic, or
// that it has not returned when its time is up.
func Call(ctx context.Context, tenant string, timeout time.Duration, call func(context.Context) error) error {
	done := make(chan error, 1)
	start(ctx, tenant, timeout, call, func(err error) { done <- err })
	return <-done
}

// start is [Call] in a goroutine, and reports once. Nobody waits for that goroutine:
// it is the host's code, and nothing can stop it if it ignores its context.
func start(ctx context.Context, tenant string, timeout time.Duration, call func(context.Context) error, report func(error)) {
	ctx, cancel := context.WithTimeout(host.WithPrincipal(ctx, host.Principal{TenantID: tenant}), timeout)
	inTime := context.AfterFunc(ctx, func() { report(fmt.Errorf("gave no answer in %v", timeout)) })
	go func() {
		err := errExited
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("panic: %v", p)
			}
			if inTime() {
				report(err)
			}
			cancel()
		}()
		err = call(ctx)
	}()
}
