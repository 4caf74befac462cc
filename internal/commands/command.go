// Package commands is what callers can ask of Belfry: one handler to a file,
// and the [Table] that lists them. The scope check, the transaction and tracing
// wrap every handler here, once.
package commands

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// MultiTenant is whether every caller must have a tenant, or none may.
type MultiTenant bool

// Handlers holds what the command handlers share.
type Handlers struct {
	Catalog     *content.Catalog
	Composer    content.Composer
	Host        *hostcall.Host
	Channels    hostcall.Channels
	MultiTenant MultiTenant
	Telemetry   *telemetry.Telemetry
	Wakeups     *queue.Wakeups
}

// Command is one row of the [Table].
type Command struct {
	Name, Scope string
	// Summary completes a sentence that starts with Name.
	Summary       string
	Input, Output reflect.Type
	// CallJSON runs the command on JSON, and returns its Output.
	CallJSON func(ctx context.Context, h *Handlers, conn host.DB, input []byte) (any, error)

	call any // a callFunc of Input and Output
}

type callFunc[In, Out any] func(context.Context, *Handlers, host.DB, In) (Out, error)

// caller is who a handler works for, and its way to the database.
type caller struct {
	*db.Queries
	tenant, user string
	// joined says that the queries run in the caller's own transaction.
	joined bool
	// conn is what the caller gave. A direct handler may begin a transaction on it.
	conn host.DB
}

func (c caller) as(userID string) caller {
	c.user = userID
	return c
}

func row[In, Out any](name, scope string, needsTx bool, handle func(*Handlers, context.Context, caller, In) (Out, error), summary string) Command {
	spanName := "belfry " + name
	call := func(ctx context.Context, h *Handlers, conn host.DB, in In) (out Out, err error) {
		ctx, span := h.Telemetry.Tracer.Start(ctx, spanName)
		defer func() { telemetry.End(span, CodeOf(err)) }()

		principal, err := h.Authorize(ctx, scope)
		if err != nil {
			return out, err
		}
		if conn == nil {
			return out, fmt.Errorf("belfry: %s: the transaction or pool is nil", name)
		}
		if err := withQueries(ctx, conn, needsTx, func(q *db.Queries) (err error) {
			_, joined := conn.(pgx.Tx)
			out, err = handle(h, ctx, caller{q, principal.TenantID, principal.ActorID, joined, conn}, in)
			return err
		}); err != nil {
			return *new(Out), explain(name, err)
		}
		return out, nil
	}
	return Command{
		Name: name, Scope: scope, Summary: summary, Input: reflect.TypeFor[In](), Output: reflect.TypeFor[Out](),
		call: callFunc[In, Out](call),
		CallJSON: func(ctx context.Context, h *Handlers, conn host.DB, body []byte) (any, error) {
			// Who may not call learns nothing of what their input lacks.
			if _, err := h.Authorize(ctx, scope); err != nil {
				return nil, err
			}
			var in In
			if err := input.DecodeJSON(body, &in); err != nil {
				return nil, err
			}
			return call(ctx, h, conn, in)
		},
	}
}

// Call runs the command of that name, whose types must be In and Out.
func Call[In, Out any](ctx context.Context, h *Handlers, name string, conn host.DB, in In) (Out, error) {
	for i := range Table {
		if Table[i].Name == name {
			return Table[i].call.(callFunc[In, Out])(ctx, h, conn, in)
		}
	}
	panic("belfry: no command is named " + name)
}

// Authorize returns the context's principal if it may use scope.
func (h *Handlers) Authorize(ctx context.Context, scope string) (host.Principal, error) {
	p, ok := host.PrincipalFrom(ctx)
	var err error
	switch {
	case !ok:
		err = contract.Errorf(contract.CodeUnauthenticated, "", "nobody is signed in: the request has no credentials that the host accepts, or the context has no principal")
	case !p.HasScope(scope):
		err = contract.Errorf(contract.CodeForbidden, "", "the caller lacks the scope %q", scope)
	case strings.HasSuffix(scope, "Self") && input.Required("", p.ActorID) != nil:
		err = contract.Errorf(contract.CodeUnauthenticated, "actorId", "the principal names no valid user")
	case bool(h.MultiTenant) && input.Required("", p.TenantID) != nil:
		err = contract.Errorf(contract.CodeInvalidTenant, "tenantId", "this host has many tenants, and the principal names no valid one; set it with host.WithPrincipal")
	case !bool(h.MultiTenant) && p.TenantID != "":
		err = contract.Errorf(contract.CodeInvalidTenant, "tenantId", "the principal names a tenant, but Belfry is set up for one: set MultiTenant, or multiTenant in belfry.yaml")
	}
	return p, err
}

// CodeOf returns the code of a refusal, INTERNAL for any other error, and "" for nil.
func CodeOf(err error) contract.Code {
	if err == nil {
		return ""
	}
	if refusal, ok := errors.AsType[*contract.Error](err); ok {
		return refusal.Code
	}
	return contract.CodeInternal
}

// explain keeps the cause, so that a host's retry loop still finds SQLSTATE 40001 or 40P01.
func explain(command string, err error) error {
	if CodeOf(err) != contract.CodeInternal {
		return err
	}
	return fmt.Errorf("belfry: %s: %w", command, queue.BlameSchema(err))
}
