package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"

	"github.com/belfry/belfry/host"
)

// The two ways to call a command.
const throughGo, throughHTTP = "Go", "HTTP"

var transports = []string{throughGo, throughHTTP}

// serve puts Belfry's handler behind a stand-in for the application's authentication. The caller must close it.
func serve(s *site) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who := r.URL.Query()
		s.module().Handler().ServeHTTP(w, r.WithContext(as(r.Context(), who.Get("tenant"), who.Get("user"))))
	}))
}

// caller calls commands by name, as the principal of a context.
type caller struct {
	site      *site
	server    *httptest.Server
	transport string
}

// call returns the seconds that a command took. Making its input is not counted.
func (c caller) call(ctx context.Context, command string, input any) (took float64, err error) {
	body, err := json.Marshal(input)
	if err != nil {
		return 0, err
	}
	if c.transport == throughGo {
		took, err = c.callMethod(ctx, command, body)
	} else {
		took, err = timed(func() error { return c.post(ctx, command, body) })
	}
	if err != nil {
		return 0, fmt.Errorf("%s through %s: %w", command, c.transport, err)
	}
	return took, nil
}

// callMethod calls the typed method of the command's name, so that no JSON is timed.
func (c caller) callMethod(ctx context.Context, command string, body []byte) (float64, error) {
	method := reflect.ValueOf(c.site.module()).MethodByName(strings.ToUpper(command[:1]) + command[1:])
	input := reflect.New(method.Type().In(2))
	if err := json.Unmarshal(body, input.Interface()); err != nil {
		return 0, err
	}
	return timed(func() error {
		out := method.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(c.site.pool), input.Elem()})
		err, _ := reflect.TypeAssert[error](out[1])
		return err
	})
}

func (c caller) post(ctx context.Context, command string, body []byte) error {
	who, _ := host.PrincipalFrom(ctx)
	address := fmt.Sprintf("%s/v1/%s?tenant=%s&user=%s", c.server.URL, command, who.TenantID, who.ActorID)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.server.Client().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		problem, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s", response.Status, problem)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// growth is how much larger the second of two sizes is.
const growth = 10

// inProportion allows for noise, and for indexes that grow deeper. A square would show as 100.
var inProportion = atMost(1.5 * growth)
