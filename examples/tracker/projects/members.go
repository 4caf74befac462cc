package projects

import (
	"context"
	"fmt"

	"github.com/belfry/belfry/examples/tracker/check"
)

// RemoveMember takes somebody out of a project of the caller's, who must be an admin.
//
// It makes no call to Belfry. From the commit, the part's Readers refuses them, so
// their inbox shows nothing of the project and the mail that waits for them is dropped.
func (m *Module) RemoveMember(ctx context.Context, projectID, userID string) error {
	project, err := m.administered(ctx, projectID)
	if err != nil {
		return err
	}
	if !project.Has(userID) || userID == callerID(ctx) {
		return fmt.Errorf("%w: you can remove only another member", check.ErrInvalid)
	}
	_, err = m.pool.Exec(ctx, `DELETE FROM tracker.members WHERE project_id = $1 AND user_id = $2`, project.ID, userID)
	return err
}

// AddMember puts somebody into a project of the caller's, who must be an admin.
func (m *Module) AddMember(ctx context.Context, projectID, userID string) error {
	project, err := m.administered(ctx, projectID)
	if err != nil {
		return err
	}
	if err := check.Text("user", userID, 40); err != nil {
		return err
	}
	if _, err := (People{m.pool}).user(ctx, userID); err != nil {
		return err
	}
	_, err = m.pool.Exec(ctx, `INSERT INTO tracker.members VALUES ($1, $2) ON CONFLICT DO NOTHING`, project.ID, userID)
	return err
}

func (m *Module) administered(ctx context.Context, projectID string) (Project, error) {
	me, err := People{m.pool}.user(ctx, callerID(ctx))
	if err != nil {
		return Project{}, err
	}
	if !me.IsAdmin {
		return Project{}, check.ErrNotFound
	}
	return readProject(ctx, m.pool, projectID)
}
