package modeltest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/host"
)

const maxOpen = 3

// transaction is a caller's. The model sees nothing of it until it commits.
type transaction struct {
	pgx.Tx
	name, tenant string
	process      *process
	began        time.Time
	// leftOpen is set if it outlasts the step that began it.
	leftOpen bool

	events  []*event
	effects []effect
	// projects holds those in which it has followed, cancelled or retracted. Another caller may have to wait there.
	projects []string
	hasStop  bool
	// wrote says which of the users' rows it has written or ended.
	wrote []func(row) bool
	// raced holds the users' calls that met it at one of those rows. Either may count as the later.
	raced []*userCall
}

// row is what one of a user's calls writes: a subscription or, with no source, their preferences.
type row struct {
	person
	source string
}

func matches(filters []func(row) bool, x row) bool {
	return slices.ContainsFunc(filters, func(match func(row) bool) bool { return match(x) })
}

func (r *run) hasOpen() bool { return len(r.open) > 0 }

func (r *run) hasOpenStop() bool {
	return slices.ContainsFunc(r.open, func(tx *transaction) bool { return tx.hasStop })
}

// inTransaction does a caller's work in the given projects. Callers may wait for
// each other, so work joins the open transaction that it could conflict with.
func (r *run) inTransaction(tenant string, within []string, work func(*transaction)) {
	var own, rivals []*transaction
	for _, tx := range r.open {
		if tx.tenant != tenant {
			continue
		}
		if own = append(own, tx); slices.ContainsFunc(within, func(p string) bool { return slices.Contains(tx.projects, p) }) {
			rivals = append(rivals, tx)
		}
	}
	var tx *transaction
	switch {
	case len(rivals) > 1:
		return
	case len(rivals) == 1:
		tx = rivals[0]
	case len(own) > 0 && r.chance(40):
		tx = pick(r, own...)
	default:
		tx = r.begin(tenant)
		tx.leftOpen = len(r.open) <= maxOpen && r.chance(15+30*len(within))
	}
	tx.projects = append(tx.projects, within...)
	work(tx)
	if !tx.leftOpen {
		r.end(tx, true)
	}
}

func (r *run) begin(tenant string) *transaction {
	begun, err := r.pool.Begin(r.t.Context())
	r.must(err)
	tx := &transaction{Tx: begun, name: fmt.Sprint("tx", len(r.history)), tenant: tenant, began: r.clock.now(), process: pick(r, r.current, r.current, r.older)}
	r.open = append(r.open, tx)
	return tx
}

// callIn runs a command in a caller's transaction, and counts its statements.
func callIn[In, Out any](r *run, tx *transaction, command func(context.Context, host.DB, In) (Out, error), in In) (out Out, statements int) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(context.WithValue(r.asSystem(tx.tenant), statementCounter{}, &statements), patience)
	defer cancel()
	out, err := command(ctx, tx.Tx, in)
	if err != nil {
		r.failf(callers, "in %s, the call with %T%+[2]v failed: %v", tx.name, in, err)
	}
	return out, statements
}

func (r *run) endTransaction() { r.end(pick(r, r.open...), r.chance(75)) }

func (r *run) end(tx *transaction, commit bool) {
	r.open = slices.DeleteFunc(r.open, func(other *transaction) bool { return other == tx })
	if !commit {
		r.must(tx.Rollback(r.t.Context()))
		r.logf("%s rolls back", tx.name)
		r.resumeUsers()
		return
	}
	if err := tx.Commit(r.t.Context()); err != nil {
		r.failf(callers, "%s cannot commit: %v", tx.name, err)
	}
	r.world.change(tx.effects...)
	r.logf("%s commits", tx.name)
	r.resumeUsers()
	r.adopt(tx.raced)
}

// statementCounter counts into the *int that a context holds under it.
type statementCounter struct{}

func (c statementCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	if count, ok := ctx.Value(c).(*int); ok {
		*count++
	}
	return ctx
}

func (statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
