package commands

import (
	"cmp"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
)

// pager pages one list by key. P is a position in it.
type pager[P any] struct {
	owner string
	limit int
	// after is where the page starts.
	after P
}

// openPage checks a page. list names what is listed, so that a cursor fits no
// other list, user or tenant. The first page starts after first.
func openPage[P any](c caller, list string, page contract.Page, first P) (pager[P], error) {
	p := pager[P]{owner: c.owns(list), limit: cmp.Or(page.Limit, contract.DefaultPageSize), after: first}
	switch {
	case p.limit < 0:
		return p, contract.Errorf(contract.CodeInvalidField, "limit", "must not be negative")
	case p.limit > contract.MaxPageSize:
		return p, contract.Errorf(contract.CodeLimitExceeded, "limit", "is %d; the limit is %d", p.limit, contract.MaxPageSize)
	}
	err := cursor.Decode(p.owner, "cursor", page.Cursor, &p.after)
	return p, err
}

// maxRows is one more than the page, which shows whether another follows.
func (p pager[P]) maxRows() int32 { return int32(p.limit) + 1 }

// cutPage returns the rows of the page, and the cursor of the next if there is one.
func cutPage[P, Row any](p pager[P], rows []Row, position func(Row) P) ([]Row, string) {
	if len(rows) <= p.limit {
		return rows, ""
	}
	return rows[:p.limit], cursor.Encode(p.owner, position(rows[p.limit-1]))
}

func (c caller) owns(thing string) string { return c.tenant + "\x00" + c.user + "\x00" + thing }
