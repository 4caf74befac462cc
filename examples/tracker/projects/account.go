package projects

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/mail"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/examples/tracker/check"
)

// The events of account mail.
const (
	Invited       = "project.invited"
	PasswordReset = "account.password_reset"
)

const resetLifetime = time.Hour

func accountCatalog() catalog.Catalog {
	return catalog.Catalog{{
		Key: "invitations", Name: "Invitations", Description: "Somebody asks you to join a project.",
		Channels: []string{"email"},
		Events: []catalog.EventType{{
			Key: Invited, Title: "{{.Actor.Name}} invites you to {{.Data.project}}", URL: "/projects/{{pathescape .SourceID}}",
			Audience: catalog.HintedOnly, // the project's followers need not hear of it
			Example:  map[string]any{"project": "Website"},
		}},
	}, {
		Key: "account", Name: "Your account", Description: "Links that you ask for, such as to reset your password.",
		Channels: []string{"email"}, Required: true,
		Events: []catalog.EventType{{
			Key: PasswordReset, Title: "Reset your password", Body: "The link works for an hour. If you did not ask for it, ignore this email.",
			URL: "/reset/{{.Data.token}}",
			// No follower, inbox or operator sees the token, and Belfry deletes it once it is sent.
			Sensitive: true, Expires: resetLifetime,
			Example: map[string]any{"token": "EXAMPLE"},
		}},
	}}
}

// Invite mails somebody who has no account, on behalf of an admin of the project.
func (m *Module) Invite(ctx context.Context, projectID, address string) error {
	project, err := m.administered(ctx, projectID)
	if err != nil {
		return err
	}
	guest, err := mail.ParseAddress(address)
	if err != nil || len(address) > 254 {
		return fmt.Errorf("%w: give one email address, such as kim@example.com", check.ErrInvalid)
	}
	me, _ := project.member(callerID(ctx))
	return pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		var id int64
		err := tx.QueryRow(ctx, `INSERT INTO tracker.invitations (project_id, email) VALUES ($1, $2) RETURNING id`, project.ID, guest.Address).Scan(&id)
		if err != nil {
			return err
		}
		_, err = m.notify.EmitNotificationEvent(ctx, tx, emitter.Event{
			Type: Invited, SourceType: "project", SourceID: project.ID,
			Payload: contract.NotificationEventPayload{
				Actor:      &contract.Actor{ID: me.ID, Name: me.Name},
				Guests:     []contract.Guest{{Channel: "email", Address: guest.Address}},
				Data:       map[string]any{"project": project.Name},
				Occurrence: strconv.FormatInt(id, 10), // inviting them again sends another email
			},
		})
		return err
	})
}

// RequestReset mails the caller a link to choose a new password. Their earlier links stop working.
func (m *Module) RequestReset(ctx context.Context) error {
	userID, token := callerID(ctx), rand.Text()
	return pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO tracker.resets VALUES ($1, $2, now() + $3)
			ON CONFLICT (user_id) DO UPDATE SET token_hash = excluded.token_hash, expires_at = excluded.expires_at`,
			userID, hash(token), resetLifetime)
		if err != nil {
			return err
		}
		// Replace stops an earlier email that is still waiting, whose link is dead now.
		_, err = m.notify.Replace(ctx, tx, emitter.Event{
			Type: PasswordReset, SourceType: "user", SourceID: userID,
			Payload: contract.NotificationEventPayload{
				Recipients: []contract.Recipient{{UserID: userID}}, Tag: "reset", Data: map[string]any{"token": token},
			},
		})
		return err
	})
}

// ResetOwner returns the name of the user whom a token that still works was sent to.
func (m *Module) ResetOwner(ctx context.Context, token string) (name string, err error) {
	err = m.pool.QueryRow(ctx, `
		SELECT u.name FROM tracker.resets r JOIN tracker.users u ON u.id = r.user_id
		WHERE r.token_hash = $1 AND r.expires_at > now()`, hash(token)).Scan(&name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = check.ErrNotFound
	}
	return name, err
}

func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}
