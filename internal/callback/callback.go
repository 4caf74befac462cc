// Package callback calls the host's code: Access, Directory and adapters. Any
// of them may fail, panic or hang, and none of that may hold up other work.
package callback

import (
	"context"
	"errors"
	"fmt"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// Host is the questions that only the host application can answer.
type Host struct {
	Access    func(ctx context.Context, source contract.Source, userIDs []string) ([]string, error)
	Directory func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error)
}

var errExited = errors.New("called runtime.Goexit")

// Go runs call in a goroutine and then reports its error, or its panic.
//
// Nobody waits for that goroutine: it is the host's code, and nothing can stop
// it if it ignores its context.
func Go(call func() error, report func(error)) {
	go func() {
		err := errExited
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("panic: %v", p)
			}
			report(err)
		}()
		err = call()
	}()
}
