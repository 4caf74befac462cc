package recipes

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

var approvals = catalog.Catalog{{
	Key: "approvals", Name: "Approvals", Channels: []string{catalog.Inbox, "email"},
	Events: []catalog.EventType{{
		Key: "approval.asked", Title: "{{.Actor.Name}} asks for approval of {{.Data.title}}", URL: "/tasks/{{pathescape .SourceID}}",
		ByReason: map[string]catalog.Text{"manager": {Title: "Nobody has decided on {{.Data.title}}"}},
		Audience: catalog.HintedReaders, // following a task does not make one an approver
	}},
}}

func (a *App) askApproval(ctx context.Context, tx pgx.Tx, me contract.Actor, task Task) error {
	ask := func(role string, notBefore time.Time) error {
		event := taskEvent("approval.asked", &me, task)
		event.NotBefore, event.Payload.Tag = notBefore, "approval/"+role
		event.Payload.Groups = []contract.RecipientGroup{{SourceType: "role", SourceID: role, Reason: role}}
		_, err := a.notify.Replace(ctx, tx, event) // takes back an earlier request to this role
		return err
	}
	if err := ask("approver", time.Time{}); err != nil {
		return err
	}
	return ask("manager", time.Now().Add(48*time.Hour))
}

func (a *App) endApproval(ctx context.Context, tx pgx.Tx, taskID string) error {
	_, err := a.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "task", SourceID: taskID, EventType: "approval.asked"})
	return err
}

// roleMembers is the Members of the source type "role". An empty page ends it.
func (a *App) roleMembers(ctx context.Context, role, cursor string) (userIDs []string, next string, err error) {
	err = a.pool.QueryRow(ctx, `SELECT array_agg(id), coalesce(max(id), '') FROM (
		SELECT id FROM account JOIN account_role ON account_id = id
		WHERE tenant_id = $1 AND role = $2 AND id > $3 ORDER BY id LIMIT 1000) page`, tenantOf(ctx), role, cursor).Scan(&userIDs, &next)
	return userIDs, next, err
}
