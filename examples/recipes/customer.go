package recipes

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

// brand is Config.Tenant. What it leaves empty falls back on your own.
func (a *App) brand(ctx context.Context, tenantID string) (t belfry.Tenant, err error) {
	err = a.pool.QueryRow(ctx, `SELECT name, app_url, logo_url, color FROM customer WHERE id = $1`, tenantID).Scan(&t.Name, &t.AppURL, &t.LogoURL, &t.Color)
	if errors.Is(err, pgx.ErrNoRows) {
		return t, nil
	}
	return t, err
}

// slackToken is the Token of slack.Config. With no token the message fails, and can be replayed.
func (a *App) slackToken(ctx context.Context, tenantID, _ string) (token string, err error) {
	err = a.pool.QueryRow(ctx, `SELECT coalesce((SELECT slack_token FROM customer WHERE id = $1), '')`, tenantID).Scan(&token)
	return token, err
}

// routeToSlack is the Route of emitter.Config. It posts a project's news to the channels that its team has chosen.
func routeToSlack(ctx context.Context, tx pgx.Tx, event emitter.Event) ([]contract.Destination, error) {
	if event.Type != "task.assigned" && event.Type != "task.completed" {
		return nil, nil
	}
	rows, _ := tx.Query(ctx, `SELECT 'slack', channel_id FROM project_slack WHERE tenant_id = $1 AND project_id = $2`,
		tenantOf(ctx), event.Payload.Parents[0].ID)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[contract.Destination])
}
