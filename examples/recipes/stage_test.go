package recipes

import (
	"context"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

var ada = contract.Actor{ID: "ada", Name: "Ada"}

// Acme's project "web" has Ada, Bob and Cleo, and its project "pay" has Ada and Dan. Eve is another customer's.
const fixture = `
	CREATE TABLE member (project_id text, account_id text);
	CREATE TABLE task (id text, project_id text);
	INSERT INTO account SELECT lower(name), tenant, name, lower(name) || '@example.com'
	FROM (VALUES ('Ada', 'acme'), ('Bob', 'acme'), ('Cleo', 'acme'), ('Dan', 'acme'), ('Eve', 'other')) a (name, tenant);
	INSERT INTO member VALUES ('web', 'ada'), ('web', 'bob'), ('web', 'cleo'), ('pay', 'ada'), ('pay', 'dan');
	INSERT INTO task VALUES ('1', 'web')`

// stage is the application on a harness, as Acme sees it.
type stage struct {
	*belfrytest.Harness
	*App
	t    *testing.T
	task Task
}

func newStage(t *testing.T) *stage {
	t.Helper()
	s := newApp(t)
	s.Harness = belfrytest.New(t, s.pool, s.config()).Tenant("acme")
	s.module, s.notify = s.Module, emitter.New(s.Module, emitter.Config{})
	return s
}

func newApp(t *testing.T) *stage {
	t.Helper()
	s := &stage{App: &App{pool: testdb.Pool(t, testdb.New(t).AdminURL)}, t: t, task: Task{ID: "1", ProjectID: "web", Title: "Fix login", AssigneeID: "bob"}}
	s.exec(read(t, "schema.sql") + fixture)
	return s
}

func (s *stage) config() belfry.Config {
	return belfry.Config{
		Parts: s.parts(map[string]catalog.SourceType{"task": {Readers: s.taskReaders}}), MultiTenant: true,
		Directory: s.directory, Channels: map[string]channel.Adapter{"email": nil}, AppURL: "https://app.example.com",
	}
}

func (s *stage) taskReaders(ctx context.Context, taskIDs, userIDs []string) ([]catalog.Reader, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, account_id FROM unnest($1::text[], $2::text[]) q (id, account_id)
		JOIN task USING (id) JOIN member USING (project_id, account_id)`, taskIDs, userIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[catalog.Reader])
}

func (s *stage) directory(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
	found := make(map[string]channel.Contact)
	var id, name, address string
	rows, _ := s.pool.Query(ctx, `SELECT id, name, email FROM account WHERE id = ANY ($1)`, userIDs)
	_, err := pgx.ForEachRow(rows, []any{&id, &name, &address}, func() error {
		found[id] = channel.Contact{Name: name, Addresses: map[string]string{"email": address}}
		return nil
	})
	return found, err
}

// commit runs a recipe in a transaction of Acme's. Nothing is dispatched until the test looks.
func (s *stage) commit(recipe func(context.Context, pgx.Tx) error) {
	s.t.Helper()
	s.must(s.try("acme", recipe))
}

func (s *stage) try(tenant string, recipe func(context.Context, pgx.Tx) error) error {
	ctx := host.WithPrincipal(s.t.Context(), host.Principal{TenantID: tenant})
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return recipe(ctx, tx) })
}

func (s *stage) exec(sql string) {
	s.t.Helper()
	_, err := s.pool.Exec(s.t.Context(), sql)
	s.must(err)
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// adaComments uses the text as the comment's id too.
func (s *stage) adaComments(text string, mentioned ...string) {
	s.t.Helper()
	s.commit(func(ctx context.Context, tx pgx.Tx) error {
		return s.comment(ctx, tx, ada, s.task, text, text, mentioned...)
	})
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
