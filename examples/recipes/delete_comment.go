package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
)

func (a *App) deleteComment(ctx context.Context, tx pgx.Tx, taskID, commentID string) error {
	_, err := a.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "task", SourceID: taskID, Tag: "comment/" + commentID})
	return err
}
