package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/testkit/testpush"
)

// pushSink is a push service on loopback. It counts each device's pushes, and keeps a sample to decrypt afterwards.
type pushSink struct {
	*httptest.Server
	browser testpush.Browser
	// accepted has an outbox for the first device of every user, one for the second, and so on.
	accepted [devicesEach]*outbox
	sample   sync.Map // bodies, by path
}

// startPushSink expects the pushes of so many events. The caller must close it.
func startPushSink(events int) *pushSink {
	s, mux := &pushSink{browser: testpush.NewBrowser()}, http.NewServeMux()
	for device := range s.accepted {
		s.accepted[device] = newOutbox(everyday, events, 1, 0)
		mux.HandleFunc(fmt.Sprintf("POST /%d/{user}", device), func(w http.ResponseWriter, r *http.Request) {
			user := r.PathValue("user")
			body, _ := io.ReadAll(r.Body) // one that breaks off does not decrypt
			if strings.HasSuffix(user, "0") {
				s.sample.Store(r.URL.Path, body)
			}
			// The outbox keeps its faults, of which one is an empty title.
			_ = s.accepted[device].Send(r.Context(), channel.Message{
				UserID: user, Address: user + "@example.com", Items: []channel.Item{{Title: r.Header.Get("Authorization")}},
			})
			w.WriteHeader(http.StatusCreated)
		})
	}
	s.Server = httptest.NewServer(mux)
	return s
}

// seedDevices gives every contact their devices, on the one outside channel that the benchmark's catalog has.
func (s *pushSink) seedDevices(serverKey string) statement {
	address, _ := json.Marshal(s.browser.Subscribe(s.URL+"/%s/%s", serverKey)) // cannot fail: it holds strings
	return sql(`
		INSERT INTO belfry.device (tenant_id, user_id, channel, name, address, address_hash)
		SELECT '', c.user_id, 'email', '', address, sha256(address::bytea)
		FROM app.contact c, generate_series(0, $2 - 1) n, format($1::text, n, c.user_id) address`, string(address), devicesEach)
}

func (s *pushSink) wait(ctx context.Context) (err error) {
	for _, accepted := range s.accepted {
		err = errors.Join(err, accepted.wait(ctx))
	}
	return err
}

// check returns when the last push came, and fails if one was wrong.
func (s *pushSink) check() (last time.Time, err error) {
	for _, accepted := range s.accepted {
		_, ended, fault := accepted.span()
		if err = cmp.Or(err, fault); ended.After(last) {
			last = ended
		}
	}
	for path, body := range s.sample.Range {
		if text, fault := s.browser.Decrypt(body.([]byte)); fault != nil || !strings.Contains(text, "Fix the login form") {
			return last, errors.Join(fmt.Errorf("%s got %q", path, text), fault)
		}
	}
	return last, err
}
