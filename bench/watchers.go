package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/contract"
)

// watchersOrder tells a child to open a stream for each of so many users.
type watchersOrder struct {
	URL   string
	Users int
}

// watchAsChild prints the user, the unread count and the time of everything that its streams say.
func watchAsChild(ctx context.Context, order watchersOrder) error {
	group, ctx := errgroup.WithContext(ctx)
	connecting := make(chan struct{}, 100) // well within a listener's backlog
	for user := range order.Users {
		group.Go(func() error {
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, order.URL+"/v1/stream?user="+userID(user), nil)
			if err != nil {
				return err
			}
			connecting <- struct{}{}
			response, err := http.DefaultClient.Do(request)
			<-connecting
			if err != nil {
				return err
			}
			defer response.Body.Close()
			lines := bufio.NewScanner(response.Body)
			for lines.Scan() {
				if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
					var counts contract.Counts
					if err := json.Unmarshal([]byte(data), &counts); err != nil {
						return err
					}
					fmt.Println(user, counts.Unread, time.Now().UnixNano())
				}
			}
			return cmp.Or(lines.Err(), fmt.Errorf("the stream of %s ended, with %s", userID(user), response.Status))
		})
	}
	return group.Wait()
}

// watchers is what the child's streams have said.
type watchers struct {
	mu      sync.Mutex
	unread  []int // by user; -1 until the stream has spoken
	changed []time.Time
	err     error
}

// startWatchers starts the child. The caller must call stop.
func startWatchers(ctx context.Context, order watchersOrder) (w *watchers, stop func(), err error) {
	ctx, kill := context.WithCancel(ctx)
	child, err := childCommand(ctx, watchersRole, order)
	var output io.Reader
	if err == nil {
		output, err = child.StdoutPipe()
	}
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		kill()
		return nil, nil, err
	}
	w = &watchers{unread: slices.Repeat([]int{-1}, order.Users), changed: make([]time.Time, order.Users)}
	var reader sync.WaitGroup
	reader.Go(func() { w.read(bufio.NewReader(output)) })
	return w, func() {
		kill()
		reader.Wait()
		_ = child.Wait() // it says only that it was killed
	}, nil
}

func (w *watchers) read(output io.Reader) {
	for err := error(nil); err == nil; {
		var user, unread int
		var at int64
		_, err = fmt.Fscanln(output, &user, &unread, &at)
		w.mu.Lock()
		if err != nil {
			w.err = fmt.Errorf("read from the streams' process: %w", err)
		} else if w.unread[user] != unread {
			w.unread[user], w.changed[user] = unread, time.Unix(0, at)
		}
		w.mu.Unlock()
	}
}

// await waits until each stream shows exactly the count that is wanted, and returns when each came to.
func (w *watchers) await(ctx context.Context, want []int) (changed []time.Time, err error) {
	err = until(ctx, 50*time.Millisecond, func() (bool, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		changed = slices.Clone(w.changed)
		return slices.Equal(w.unread, want), w.err
	})
	return changed, err
}
