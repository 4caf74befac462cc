package host

import (
	"context"
	"fmt"
	"net/http"
	"regexp"

	"golang.org/x/sync/errgroup"
)

// App runs a set of modules as one application.
type App struct {
	modules []Module
}

var moduleName = regexp.MustCompile(`^[\w-]+$`)

// New checks that the modules' names are distinct and can stand in a path. It
// starts nothing.
func New(modules ...Module) (*App, error) {
	seen := make(map[string]bool)
	for _, m := range modules {
		switch name := m.Name(); {
		case !moduleName.MatchString(name):
			return nil, fmt.Errorf("host: module name %q must be letters, digits, - and _", name)
		case seen[name]:
			return nil, fmt.Errorf("host: two modules are named %q", name)
		default:
			seen[name] = true
		}
	}
	return &App{modules: modules}, nil
}

// Migrate migrates each module, in the order given to [New].
func (a *App) Migrate(ctx context.Context) error {
	for _, m := range a.modules {
		if err := m.Migrate(ctx); err != nil {
			return fmt.Errorf("migrate %s: %w", m.Name(), err)
		}
	}
	return nil
}

// Run runs the executors of every module, as [Run] does.
func (a *App) Run(ctx context.Context) error {
	var executors []Executor
	for _, m := range a.modules {
		executors = append(executors, m.Executors()...)
	}
	return Run(ctx, executors...)
}

// Handler serves each module below "/<name>/".
func (a *App) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, m := range a.modules {
		if h := m.Handler(); h != nil {
			prefix := "/" + m.Name()
			mux.Handle(prefix+"/", http.StripPrefix(prefix, h))
		}
	}
	return mux
}

// Run runs executors until ctx ends or one of them fails, and returns once
// all of them have.
func Run(ctx context.Context, executors ...Executor) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, e := range executors {
		group.Go(func() error {
			if err := e.Run(ctx); err != nil {
				return fmt.Errorf("%s: %w", e.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}
