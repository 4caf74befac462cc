package commands

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

const (
	// A hidden source is asked about again after recheckAfter: firstRechecks in one list, and more if any has come back.
	recheckAfter                = time.Hour
	firstRechecks, moreRechecks = 50, 1000
	// maxHidden bounds the items that one statement hides.
	maxHidden = 5000
)

// visibility is what one call has learnt of what its user may read now.
type visibility struct {
	*Handlers
	caller
	answers map[contract.Source]bool
	// incomplete says that the host has failed on a source.
	incomplete bool
}

func (h *Handlers) visibilityFor(c caller) *visibility {
	return &visibility{Handlers: h, caller: c, answers: make(map[contract.Source]bool)}
}

// ask puts to the host those of sources that have no answer yet.
func (v *visibility) ask(ctx context.Context, sources []contract.Source) {
	seen := make(map[contract.Source]bool, len(sources))
	sources = slices.DeleteFunc(slices.Clone(sources), func(source contract.Source) bool {
		_, answered := v.answers[source]
		repeated := seen[source]
		seen[source] = true
		return answered || repeated
	})
	if len(sources) == 0 {
		return
	}
	answers, err := v.Host.MayRead(ctx, v.tenant, v.user, sources)
	maps.Copy(v.answers, answers)
	if len(answers) < len(sources) {
		v.incomplete = true
		v.Telemetry.Log.WarnContext(ctx, "cannot check what a user may read", "tenant", v.tenant, "code", contract.CodeAccessFailed, "error", err)
	}
}

// check asks about the sources that these events' audiences name.
func (v *visibility) check(ctx context.Context, events map[int64]*content.Event) {
	var sources []contract.Source
	for _, event := range events {
		if source, checked := policy.SourceToCheck(event.Audience, event.Sources); checked {
			sources = append(sources, source)
		}
	}
	v.ask(ctx, sources)
}

// allows is false of an event that is gone, or whose source has no answer.
func (v *visibility) allows(event *content.Event) bool {
	if event == nil {
		return false
	}
	source, checked := policy.SourceToCheck(event.Audience, event.Sources)
	return !checked || v.answers[source]
}

// refused returns the source of an event that the host has said no to.
func (v *visibility) refused(event *content.Event) (contract.Source, bool) {
	source, checked := policy.SourceToCheck(event.Audience, event.Sources)
	allowed, answered := v.answers[source]
	return source, checked && answered && !allowed
}

// hide takes out of the inbox, and so out of its counts, the refused items about these events' sources.
// It reports whether there were any. In a caller's transaction it does nothing, since that may be read-only or long.
func (v *visibility) hide(ctx context.Context, events map[int64]*content.Event) (bool, error) {
	var keys []int64
	for _, event := range events {
		if _, refused := v.refused(event); refused {
			keys = append(keys, policy.SourceKey(event.Sources[0]))
		}
	}
	if len(keys) == 0 || v.joined {
		return false, nil
	}
	ids, err := v.ListItemsOfSources(ctx, db.ListItemsOfSourcesParams{TenantID: v.tenant, UserID: v.user, SourceKeys: keys, MaxRows: maxHidden})
	if err != nil {
		return false, err
	}
	others, err := load.EventsOf(v.tenant, ids...).WithoutTexts().Contents(ctx, v.Queries)
	if err != nil {
		return false, err
	}
	all := maps.Clone(events)
	maps.Copy(all, others)
	hide := db.HideItemsParams{TenantID: v.tenant, UserID: v.user, Withheld: int16(policy.Withheld)}
	for id, event := range all {
		if source, refused := v.refused(event); refused {
			hide.EventIDs, hide.SourceTypes, hide.SourceIDs = append(hide.EventIDs, id), append(hide.SourceTypes, source.Type), append(hide.SourceIDs, source.ID)
		}
	}
	hidden, err := v.HideItems(ctx, hide)
	if err != nil || hidden == 0 {
		return false, err
	}
	return true, v.AnnounceInboxes(ctx, queue.Announcement(v.tenant, v.user))
}

// recheck asks again about sources that have been hidden for a while, and brings back the items of those that
// the user has regained, in the state that they had. So one bad answer from the host destroys nothing.
func (v *visibility) recheck(ctx context.Context) error {
	incomplete := v.incomplete
	defer func() { v.incomplete = incomplete }() // what is hidden is not missing from a list
	for _, limit := range []int32{firstRechecks, moreRechecks} {
		rows, err := v.TakeHiddenSources(ctx, db.TakeHiddenSourcesParams{TenantID: v.tenant, UserID: v.user, AfterSeconds: recheckAfter.Seconds(), MaxRows: limit})
		if err != nil {
			return err
		}
		sources := make([]contract.Source, len(rows))
		var moved []int64
		for i, row := range rows {
			sources[i], moved = contract.Source{Type: row.SourceType, ID: row.SourceID}, append(moved, row.MovedEvents...)
		}
		v.ask(ctx, sources)
		if err := v.recheckMoved(ctx, moved[:min(len(moved), moreRechecks)]); err != nil {
			return err
		}
		show := db.ShowItemsParams{TenantID: v.tenant, UserID: v.user}
		for _, source := range sources {
			if v.answers[source] {
				show.SourceTypes, show.SourceIDs = append(show.SourceTypes, source.Type), append(show.SourceIDs, source.ID)
			}
		}
		if len(show.SourceIDs) == 0 {
			return nil
		}
		if err := cmp.Or(v.ShowItems(ctx, show), v.AnnounceInboxes(ctx, queue.Announcement(v.tenant, v.user))); err != nil {
			return err
		}
	}
	return nil
}

// recheckMoved brings back the items that were hidden for a parent, and whose records are now in one that the user may read.
func (v *visibility) recheckMoved(ctx context.Context, ids []int64) error {
	events, err := load.EventsOf(v.tenant, ids...).WithoutTexts().Contents(ctx, v.Queries)
	if err != nil {
		return err
	}
	v.check(ctx, events)
	if ids = slices.DeleteFunc(ids, func(id int64) bool { return !v.allows(events[id]) }); len(ids) == 0 {
		return nil
	}
	show := db.ShowMovedItemsParams{TenantID: v.tenant, UserID: v.user, EventIDs: ids}
	return cmp.Or(v.ShowMovedItems(ctx, show), v.AnnounceInboxes(ctx, queue.Announcement(v.tenant, v.user)))
}
