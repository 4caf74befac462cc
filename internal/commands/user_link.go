package commands

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

// LinkAction is what a visit to an unsubscribe link does to each of its categories. Nil only looks.
type LinkAction func(*policy.Settings, policy.Link, *content.Category)

// LinkState is how an unsubscribe link's categories stand. Its lists hold their names.
type LinkState struct {
	On, Off, LockedByTenant []string
	CanUndo                 bool
	// SwitchedOff is the user's switch for the whole channel, which no link can undo.
	SwitchedOff bool
}

// VisitLink works for the user in ctx. It is no command, since only a link may ask for it.
func (h *Handlers) VisitLink(ctx context.Context, conn host.DB, link policy.Link, action LinkAction) (state LinkState, err error) {
	principal, err := h.Authorize(ctx, contract.ScopePreferenceSelf)
	if err != nil {
		return state, err
	}
	// The catalog may have changed since the link was made.
	categories := slices.DeleteFunc(slices.Clone(h.Catalog.Categories), func(c *content.Category) bool {
		return !slices.Contains(link.Categories, c.Key) || !slices.Contains(c.Offered, link.Channel) || policy.Required(c, link.Channel)
	})
	var settings *policy.Settings
	changes := action != nil && len(categories) > 0
	if err := withQueries(ctx, conn, changes, func(q *db.Queries) (err error) {
		if !changes {
			settings, err = load.SettingsOf(ctx, q, principal.TenantID, principal.ActorID)
			return err
		}
		settings, err = changeSettings(ctx, caller{Queries: q, tenant: principal.TenantID, user: principal.ActorID}, func(s *policy.Settings, _ time.Time) error {
			for _, category := range categories {
				action(s, link, category)
			}
			return nil
		})
		return err
	}); err != nil {
		return state, err
	}

	l, err := h.readerLocale(ctx, "")
	state.SwitchedOff = !settings.SwitchedOn(link.Channel)
	for _, category := range categories {
		switch name, cell := locale.Pick(category.Labels, l).Name, settings.Cell(category, link.Channel); {
		case cell.LockedOn():
			state.LockedByTenant = append(state.LockedByTenant, name)
		case cell.Enabled:
			state.On = append(state.On, name)
		default:
			state.Off, state.CanUndo = append(state.Off, name), state.CanUndo || !cell.Locked && settings.CanUndo(link, category)
		}
	}
	return state, err
}
