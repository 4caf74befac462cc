package migrations_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// Logical replication copies no sequence. The tools that mend this find each one through the column that owns it.
func TestEventsFlowAfterOwnedSequencesAreSynced(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Notify("bob", "before")

	rows, _ := h.Pool.Query(t.Context(), `
		SELECT s.oid::regclass::text, coalesce(d.refobjid::regclass::text, ''), coalesce(quote_ident(a.attname), '')
		FROM pg_class s
		LEFT JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = s.oid AND d.deptype IN ('a', 'i')
		LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
		WHERE s.relkind = 'S' AND s.relnamespace = 'belfry'::regnamespace`) // CollectRows reports the error
	sequences, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Name, Table, Column string }])
	h.Check(err)
	for _, s := range sequences {
		testdb.Exec(t, h.DB.URL, "ALTER SEQUENCE "+s.Name+" RESTART")
		if s.Column == "" {
			t.Errorf("no column owns the sequence %s", s.Name)
			continue
		}
		testdb.Exec(t, h.DB.URL, fmt.Sprintf("SELECT setval('%s', max(%s)) FROM %s", s.Name, s.Column, s.Table))
	}

	moved := h.Process(4)
	moved.Notify("bob", "after")
	moved.RequireInbox("bob", "after", "before")
}
