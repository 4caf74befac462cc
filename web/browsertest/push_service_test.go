//go:build browser

package browsertest

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/belfry/belfry/internal/testkit/testpush"
)

// pushService stands in for a browser's push service, with one subscription at most. See testdata/push.js.
type pushService struct {
	// received has the text of each push.
	received chan string
	// shown counts the notifications that the worker has shown.
	shown atomic.Int32

	mu           sync.Mutex
	browser      testpush.Browser
	subscription *testpush.Subscription
}

func newPushService(mux *http.ServeMux) *pushService {
	s := &pushService{received: make(chan string, 10)}
	mux.HandleFunc("/service/subscription", s.serveSubscription)
	mux.HandleFunc("POST /service/push/", s.servePush)
	mux.HandleFunc("POST /service/shown", func(http.ResponseWriter, *http.Request) { s.shown.Add(1) })
	return s
}

func (s *pushService) serveSubscription(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.Method == http.MethodDelete:
		s.subscription = nil
	case r.Method == http.MethodPut && s.subscription == nil:
		s.browser = testpush.NewBrowser()
		s.subscription = new(s.browser.Subscribe("http://"+r.Host+"/service/push/"+rand.Text(), r.URL.Query().Get("key")))
	}
	_ = json.NewEncoder(w).Encode(s.subscription)
}

func (s *pushService) servePush(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.subscription == nil || s.subscription.Endpoint != "http://"+r.Host+r.URL.Path {
		w.WriteHeader(http.StatusGone)
		return
	}
	body, _ := io.ReadAll(r.Body) // one that breaks off does not decrypt
	text, err := s.browser.Decrypt(body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.received <- text
	w.WriteHeader(http.StatusCreated)
}

// key returns the server's key that the browser has subscribed with, or "".
func (s *pushService) key() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.subscription == nil {
		return ""
	}
	return s.subscription.ServerKey
}

// expire ends the subscription, as a service may.
func (s *pushService) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscription = nil
}
