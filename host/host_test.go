package host_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/belfry/belfry/host"
)

// module is a [host.Module] made of plain values.
type module struct {
	name      string
	migrate   func() error
	executors []host.Executor
	handler   http.Handler
}

func (m module) Name() string                  { return m.name }
func (m module) Migrate(context.Context) error { return m.migrate() }
func (module) Commands() []host.Command        { return nil }
func (m module) Executors() []host.Executor    { return m.executors }
func (m module) Handler() http.Handler         { return m.handler }

func newApp(t *testing.T, modules ...host.Module) *host.App {
	t.Helper()
	app, err := host.New(modules...)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func TestNewRefusesANameThatIsTakenOrUnfitForAPath(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tasks", "", "a/b", "{id}", "GET x", "x\n"} {
		if _, err := host.New(module{name: "tasks"}, module{name: name}); !strings.Contains(fmt.Sprint(err), strconv.Quote(name)) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestMigrateGoesInOrderAndStopsAtAFailure(t *testing.T) {
	t.Parallel()
	var ran []string
	step := func(name string, err error) module {
		return module{name: name, migrate: func() error { ran = append(ran, name); return err }}
	}
	failure := errors.New("no room")
	err := newApp(t, step("z", nil), step("b", failure), step("a", nil)).Migrate(t.Context())
	if !errors.Is(err, failure) || err.Error() != "migrate b: no room" || !slices.Equal(ran, []string{"z", "b"}) {
		t.Fatalf("ran %v, and got %v", ran, err)
	}
}

func TestRunWaitsForEveryExecutor(t *testing.T) {
	t.Parallel()
	for want, other := range map[string]func(context.Context) error{
		"<nil>":          func(ctx context.Context) error { <-ctx.Done(); return nil },
		"other: crashed": func(context.Context) error { return errors.New("crashed") },
	} {
		synctest.Test(t, func(t *testing.T) {
			var drained bool
			slow := host.Executor{Name: "slow", Run: func(ctx context.Context) error {
				<-ctx.Done()
				time.Sleep(time.Second)
				drained = true
				return nil
			}}
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			err := newApp(t, module{name: "a", executors: []host.Executor{slow}}, module{name: "b", executors: []host.Executor{{Name: "other", Run: other}}}).Run(ctx)
			if stoppedEarly := ctx.Err() == nil; fmt.Sprint(err) != want || !drained || stoppedEarly != (err != nil) {
				t.Errorf("got %v, drained %t, stopped early %t; want %s", err, drained, stoppedEarly, want)
			}
		})
	}
}

func TestHandlerMountsEachModuleUnderItsName(t *testing.T) {
	t.Parallel()
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, r.URL.Path) })
	handler := newApp(t, module{name: "tasks", handler: echo}, module{name: "silent"}).Handler()
	for path, want := range map[string]string{"/tasks/v1/list": "/v1/list\n", "/tasksx/": "404 page not found\n", "/silent/": "404 page not found\n"} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
		if got := response.Body.String(); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
}

func TestAContextCarriesItsPrincipal(t *testing.T) {
	t.Parallel()
	if _, ok := host.PrincipalFrom(t.Context()); ok {
		t.Error("a bare context has a principal")
	}
	p, ok := host.PrincipalFrom(host.WithPrincipal(t.Context(), host.Principal{ActorID: "bob", Scopes: []string{"read"}}))
	if !ok || p.ActorID != "bob" || !p.HasScope("read") || p.HasScope("write") {
		t.Errorf("got %+v, %t", p, ok)
	}
}
