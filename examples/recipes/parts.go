package recipes

import (
	"github.com/belfry/belfry/catalog"
)

// parts takes the source types of your own records, with their Readers. Categories with one key become one.
func (a *App) parts(records map[string]catalog.SourceType) []catalog.Part {
	return []catalog.Part{
		{Catalog: assignments, Sources: records},
		{Catalog: approvals, Sources: map[string]catalog.SourceType{"role": {Members: a.roleMembers}}},
		{Catalog: announcements, Sources: map[string]catalog.SourceType{"everybody": {Members: a.everybody}}},
		{Catalog: reminders},
		{Catalog: completions},
		{Catalog: moves},
		{Catalog: removals},
		{Catalog: resets},
		{Catalog: invitations},
		{Catalog: addressChanges},
		{Catalog: goodbyes},
	}
}
