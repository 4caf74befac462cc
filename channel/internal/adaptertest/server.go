package adaptertest

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Reply is one scripted answer. The zero value is an empty 200.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Request is what a [Server] was sent.
type Request struct {
	*http.Request
	Body []byte
}

// Server stands in for a service, on loopback.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Serve answers with each of replies in turn, and then repeats the last.
func Serve(t *testing.T, replies ...Reply) *Server {
	t.Helper()
	s := new(Server)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		reply := replies[min(len(s.requests), len(replies)-1)]
		s.requests = append(s.requests, Request{r, body})
		s.mu.Unlock()

		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Body)
	}))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns what has arrived so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
