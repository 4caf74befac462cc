package server_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/belfry/belfry/cmd/belfry/internal/server"
)

func TestNoOriginIsTrustedByDefault(t *testing.T) {
	t.Parallel()
	request, response := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set("Origin", "https://app.example.com")
	server.New(http.NotFoundHandler(), nil, slog.Default()).Handler.ServeHTTP(response, request)
	if allowed := response.Header().Get("Access-Control-Allow-Origin"); allowed != "" {
		t.Errorf("allowed %q", allowed)
	}
}

func TestRunFinishesTheRequestInHand(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	shuttingDown, stopped := make(chan struct{}), make(chan error)
	s := server.New(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		interrupt()
		<-shuttingDown
		if r.Context().Err() == nil {
			_, _ = io.WriteString(w, "finished")
		}
	}), nil, slog.Default())
	s.RegisterOnShutdown(func() { close(shuttingDown) })
	go func() { stopped <- server.Run(ctx, s, listener) }()

	response, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "finished" {
		t.Errorf("the reply was %q", body)
	}
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
