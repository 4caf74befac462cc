package modeltest

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

// process is one instance of the application.
type process struct {
	*belfry.Module
	name  string
	older bool
	// senders is for each channel.
	senders int
}

func newRun(t *testing.T, seed uint64) *run {
	t.Helper()
	r := &run{t: t, seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), hidden: make(map[hiding]time.Time)}
	r.world = newWorld(&r.clock)
	r.service = newService(r.world)
	url := testdb.New(t).URL
	r.pool = testdb.Pool(t, url, func(c *pgxpool.Config) { c.MaxConns, c.ConnConfig.Tracer = 20, statementCounter{} })
	executors := testdb.Pool(t, url, func(c *pgxpool.Config) { c.MaxConns = 6 })
	r.current = r.start(executors, process{name: "the current process", senders: 4})
	r.narrow = r.start(executors, process{name: "the process with one sender", senders: 1})
	r.older = r.start(executors, process{name: "the older process", senders: 4, older: true})
	r.must(r.current.Migrate(t.Context()))
	r.readClock()
	t.Cleanup(func() {
		for _, tx := range r.open {
			_ = tx.Rollback(context.WithoutCancel(t.Context())) // only a failed run leaves one
		}
		r.goroutines.Wait()
	})
	r.focus = target{person{tenants[0], users[0]}, tasks[0]}
	for range 8 {
		r.changeRole()
		r.register()
	}
	return r
}

func (r *run) start(pool *pgxpool.Pool, p process) *process {
	types := map[string]catalog.SourceType{"role": {Members: r.world.members}}
	config := belfry.Config{
		MultiTenant: true, Parts: []catalog.Part{{Sources: types}}, Directory: contacts,
		Channels: map[string]channel.Adapter{}, Limits: map[string]channel.Limits{},
		BaseURL: "https://app.example.com/notifications", Secret: []byte("a secret that is for tests alone"),
		Logger: slog.New(slog.NewTextHandler(r.t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	if p.older {
		config.Access = r.world.access
	} else {
		types["task"] = catalog.SourceType{Readers: r.world.readers}
	}
	for _, name := range []string{email, push, chat} {
		if name != chat || !p.older {
			config.Channels[name], config.Limits[name] = r.service.adapter(&p), channel.Limits{Concurrency: p.senders}
		}
	}
	config.Channels[push] = pushAdapter{config.Channels[push]}
	for _, c := range categories {
		if !c.isNew || !p.older {
			config.Catalog = append(config.Catalog, c.entry(p.older))
		}
	}
	var err error
	p.Module, err = belfry.New(pool, config)
	r.must(err)
	return &p
}

func (w *world) readers(ctx context.Context, taskIDs, userIDs []string) (allowed []catalog.Reader, _ error) {
	principal, _ := host.PrincipalFrom(ctx)
	now := w.now()
	for i, task := range taskIDs {
		if !now.holds(person{principal.TenantID, userIDs[i]}, lockedOut, now.home(principal.TenantID, task)) {
			allowed = append(allowed, catalog.Reader{SourceID: task, UserID: userIDs[i]})
		}
	}
	return allowed, nil
}

// access is the short form of readers, which the older configuration has.
func (w *world) access(ctx context.Context, source contract.Source, userIDs []string) (allowed []string, _ error) {
	readers, err := w.readers(ctx, slices.Repeat([]string{source.ID}, len(userIDs)), userIDs)
	for _, reader := range readers {
		allowed = append(allowed, reader.UserID)
	}
	return allowed, err
}

func contacts(_ context.Context, userIDs []string) (map[string]channel.Contact, error) {
	found := make(map[string]channel.Contact)
	for _, id := range userIDs {
		found[id] = channel.Contact{Addresses: map[string]string{email: id}}
	}
	return found, nil
}

func (r *run) asUser(p person) context.Context {
	return host.WithPrincipal(r.t.Context(), host.Principal{TenantID: p.tenant, ActorID: p.user, Scopes: contract.UserScopes()})
}

func (r *run) asSystem(tenant string) context.Context {
	return host.WithPrincipal(r.t.Context(), host.Principal{TenantID: tenant, Scopes: []string{contract.ScopeIngest, contract.ScopeOperate, contract.ScopeTenantAdmin}})
}

// ask runs a command that must neither fail nor wait.
//
//nolint:revive // the run comes first, as a receiver would
func ask[In, Out any](r *run, ctx context.Context, command func(context.Context, host.DB, In) (Out, error), in In) Out {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out, err := command(ctx, r.pool, in)
	if err != nil {
		r.failf(isolation, "the call with %T%+[1]v failed: %v", in, err)
	}
	return out
}
