package interop

import (
	"slices"
	"testing"

	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestHostRunsOnPlainSQLWithoutMigrate(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	testdb.Exec(t, db.AdminURL, "DROP SCHEMA belfry")
	h := testhost.On(t, db, testdb.Pool(t, db.AdminURL))
	if h.Health(t.Context()) == nil {
		t.Fatal("the module is healthy with no schema")
	}

	shell{env: []string{"DATABASE_URL=" + db.AdminURL}}.run(t, "sh", "-c", codeBlocks(t, "interop.md", "sh")[0])

	h.Check(h.Health(t.Context()))
	h.Start()
	h.Log(testhost.Event("42", "Fix login", "bob"))
	h.Eventually("bob is told", func() bool { return slices.Equal(h.Titles("bob"), []string{"Fix login"}) })
}
