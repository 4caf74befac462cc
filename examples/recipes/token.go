package recipes

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5"
)

// issueToken stores only a hash, and ends the subject's earlier token for that purpose.
func issueToken(ctx context.Context, tx pgx.Tx, purpose, subject, value string, life time.Duration) (string, error) {
	token := rand.Text()
	hash := sha256.Sum256([]byte(token))
	_, err := tx.Exec(ctx, `INSERT INTO token VALUES ($1, $2, $3, $4, $5, now() + $6) ON CONFLICT (tenant_id, purpose, subject)
		DO UPDATE SET value = $4, hash = $5, expires_at = now() + $6`, tenantOf(ctx), purpose, subject, value, hash[:], life)
	return token, err
}

// redeemToken works once. For a token that is wrong, used or too old, it returns pgx.ErrNoRows.
func redeemToken(ctx context.Context, tx pgx.Tx, purpose, token string) (subject, value string, err error) {
	hash := sha256.Sum256([]byte(token))
	err = tx.QueryRow(ctx, `DELETE FROM token WHERE tenant_id = $1 AND purpose = $2 AND hash = $3 AND expires_at > now()
		RETURNING subject, value`, tenantOf(ctx), purpose, hash[:]).Scan(&subject, &value)
	return subject, value, err
}
