package httpapi

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/httpapi/stream"
)

// These tests run a real server over a pipe, on synctest's clock, so minutes take no time.

// pipeListener accepts the connections that are sent to it.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

type pipedStream struct {
	body   io.Reader
	counts chan contract.Counts
	// closed is closed with the server's end of the connection.
	closed chan struct{}
}

// pipeStream opens a stream on a server whose own time-outs are a second.
func pipeStream(t *testing.T) pipedStream {
	t.Helper()
	s := pipedStream{counts: make(chan contract.Counts, 1), closed: make(chan struct{})}
	server := &http.Server{
		ReadTimeout: time.Second, WriteTimeout: time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = sendCounts(w, r, &stream.Watcher{Counts: s.counts}, nil)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				close(s.closed)
			}
		},
	}
	listener := make(pipeListener)
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	client, conn := net.Pipe()
	listener <- conn
	t.Cleanup(func() { server.Close() })

	if _, err := io.WriteString(client, "GET / HTTP/1.1\r\nHost: test\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(client), nil) //nolint:bodyclose // closing would read to the end
	if err != nil {
		t.Fatal(err)
	}
	s.body = response.Body
	return s
}

func TestStreamBeatsPastTheServersTimeoutsUntilItsLifeEnds(t *testing.T) {
	t.Parallel()
	lives := make(map[time.Duration]bool)
	for range 5 {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			lines, last := bufio.NewScanner(pipeStream(t).body), began
			for lines.Scan() {
				if strings.HasPrefix(lines.Text(), ":") {
					if silence := time.Since(last); silence != 15*time.Second {
						t.Fatalf("a heartbeat came after %v, want 15s", silence)
					}
					last = time.Now()
				}
			}
			life := time.Since(began)
			if lines.Err() != nil || life < 5*time.Minute || life > 10*time.Minute || time.Since(last) > 15*time.Second {
				t.Fatalf("the stream ended after %v with the error %v, %v after its last heartbeat", life, lines.Err(), time.Since(last))
			}
			lives[life] = true
		})
	}
	if len(lives) == 1 {
		t.Error("all streams last equally long, so their clients would return at once")
	}
}

func TestStreamDropsAClientThatDoesNotRead(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s, began := pipeStream(t), time.Now()
		s.counts <- contract.Counts{Unread: 1}
		<-s.closed
		if waited := time.Since(began); waited != 10*time.Second {
			t.Errorf("the client was dropped after %v, want 10s", waited)
		}
	})
}
