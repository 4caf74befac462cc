package sqltx

import (
	"cmp"
	"database/sql"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// rows is *sql.Rows as far as sqlc's code uses pgx.Rows. If the query failed, it has only err.
type rows struct {
	pgx.Rows // nil, as in wrapped
	rows     *sql.Rows
	types    *pgtype.Map
	err      error
}

func (r *rows) Next() bool { return r.err == nil && r.rows.Next() }

func (r *rows) Scan(dest ...any) error {
	targets := make([]any, len(dest))
	for i, d := range dest {
		targets[i] = r.target(d)
	}
	return r.rows.Scan(targets...)
}

// target gives database/sql a way to fill the arrays and UUIDs that it cannot.
func (r *rows) target(dest any) any {
	if id, ok := dest.(*pgtype.UUID); ok {
		return uuid{id}
	}
	if t := reflect.TypeOf(dest); t != nil && t.Kind() == reflect.Pointer && isArray(t.Elem()) {
		return r.types.SQLScanner(dest)
	}
	return dest
}

// uuid also scans text that comes as bytes, as it does from drivers other than pgx's.
type uuid struct{ *pgtype.UUID }

func (u uuid) Scan(src any) error {
	if text, ok := src.([]byte); ok {
		src = string(text)
	}
	return u.UUID.Scan(src)
}

func (r *rows) Close() {
	if r.rows != nil {
		r.err = cmp.Or(r.err, r.rows.Close(), r.rows.Err())
	}
}

func (r *rows) Err() error {
	if r.err != nil {
		return r.err
	}
	return r.rows.Err()
}

type row struct{ rows *rows }

func (r row) Scan(dest ...any) error {
	err := pgx.ErrNoRows
	if r.rows.Next() {
		err = r.rows.Scan(dest...)
	}
	r.rows.Close()
	return cmp.Or(r.rows.Err(), err)
}
