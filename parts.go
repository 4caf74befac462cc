package belfry

import (
	"maps"
	"reflect"
	"slices"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/internal/input"
)

// mergeParts makes one part of all that the application's modules bring.
func mergeParts(parts []catalog.Part, m *mistakes) catalog.Part {
	all := catalog.Part{Sources: make(map[string]catalog.SourceType)}
	for _, part := range parts {
		for _, name := range slices.Sorted(maps.Keys(part.Sources)) {
			_, taken := all.Sources[name]
			m.when(taken, "Parts: two parts claim the source type %q", name)
			m.when(input.Required("", name) != nil, "Parts: %q cannot name a source type", name)
			all.Sources[name] = part.Sources[name]
		}
		earlier := len(all.Catalog) // a key that one part repeats is a mistake, which the catalog reports
		for _, category := range part.Catalog {
			if i := slices.IndexFunc(all.Catalog[:earlier], func(c catalog.Category) bool { return c.Key == category.Key }); i >= 0 {
				mergeCategory(&all.Catalog[i], category, m)
			} else {
				all.Catalog = append(all.Catalog, category)
			}
		}
	}
	return all
}

// mergeCategory takes each setting from whichever part gives it, and the events of both.
func mergeCategory(into *catalog.Category, from catalog.Category, m *mistakes) {
	events := slices.Concat(into.Events, from.Events)
	into.Events, from.Events = nil, nil
	for field, kept := range reflect.ValueOf(into).Elem().Fields() {
		if given := reflect.ValueOf(from).FieldByIndex(field.Index); kept.IsZero() {
			kept.Set(given)
		} else {
			m.when(!given.IsZero() && !reflect.DeepEqual(kept.Interface(), given.Interface()),
				"Parts: two parts give the category %q different %s", from.Key, field.Name)
		}
	}
	into.Events = events
}
