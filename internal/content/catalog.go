// Package content turns events into words: it compiles the host's catalog, renders
// its templates, and composes the message that an adapter is given.
package content

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/locale"
)

// Catalog does not change once it is built.
type Catalog struct {
	// Categories is in the catalog's order.
	Categories []*Category
	// Language is the language of the default templates.
	Language language.Tag

	types map[string]*EventType
}

// Category is a catalog's category with its defaults filled in.
type Category struct {
	catalog.Category
	// Offered is Channels, then OptIn.
	Offered []string
	// Immediate lists the channels that a digest skips unless it names them.
	Immediate []string
	// Labels is by language tag, with the default under "".
	Labels map[string]catalog.Label
}

// EventType is a catalog's event type with its templates compiled.
type EventType struct {
	catalog.EventType
	Templates Templates

	category *Category
	byReason map[string]*Category
}

// CategoryFor returns the category of those who get the event for reason.
func (t *EventType) CategoryFor(reason string) *Category {
	return cmp.Or(t.byReason[reason], t.category)
}

// Compile compiles a catalog, given the names of the channels that have an
// adapter, and of those among them that are immediate. Its error lists every mistake.
func Compile(c catalog.Catalog, channels []string, lang language.Tag, immediate ...string) (*Catalog, error) {
	r := &Catalog{Language: lang, types: make(map[string]*EventType)}
	var mistakes []error
	for _, source := range c {
		category, errs := r.compileCategory(source, channels)
		category.Immediate = immediate
		r.Categories = append(r.Categories, category)
		for _, err := range errs {
			mistakes = append(mistakes, fmt.Errorf("category %q: %w", source.Key, err))
		}
	}
	for _, category := range r.Categories {
		for _, source := range category.Events {
			eventType, errs := r.compileType(source, category)
			r.types[source.Key] = eventType
			for _, err := range errs {
				mistakes = append(mistakes, fmt.Errorf("event type %q: %w", source.Key, err))
			}
		}
	}
	return r, errors.Join(mistakes...)
}

// Category returns nil for an unknown key.
func (r *Catalog) Category(key string) *Category {
	for _, c := range r.Categories {
		if c.Key == key {
			return c
		}
	}
	return nil
}

// Type returns nil for an unknown key.
func (r *Catalog) Type(key string) *EventType { return r.types[key] }

// TypeKeys returns the key of every event type.
func (r *Catalog) TypeKeys() []string { return slices.Sorted(maps.Keys(r.types)) }

// Channels returns every channel that some category offers.
func (r *Catalog) Channels() []string {
	var names []string
	for _, c := range r.Categories {
		for _, name := range c.Offered {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// CategoriesOn returns the keys of the categories that offer a channel, and "", which is a destination's.
func (r *Catalog) CategoriesOn(channel string) []string {
	keys := []string{""}
	for _, c := range r.Categories {
		if slices.Contains(c.Offered, channel) {
			keys = append(keys, c.Key)
		}
	}
	return keys
}

func checkKey(key string, taken bool) (errs []error) {
	if refusal, ok := errors.AsType[*contract.Error](input.Required("", key)); ok {
		errs = append(errs, errors.New("Key "+refusal.Message))
	} else if taken {
		errs = append(errs, errors.New("the key is already taken"))
	}
	return errs
}

func (r *Catalog) compileCategory(c catalog.Category, channels []string) (*Category, []error) {
	errs := checkKey(c.Key, c.Key == contract.AllCategories || r.Category(c.Key) != nil)
	if len(c.Channels)+len(c.OptIn) == 0 {
		c.Channels = []string{catalog.Inbox}
	}
	offered := slices.Concat(c.Channels, c.OptIn)
	for i, name := range offered {
		if slices.Contains(offered[:i], name) {
			errs = append(errs, fmt.Errorf("channel %q is listed twice", name))
		} else if name != catalog.Inbox && !slices.Contains(channels, name) {
			errs = append(errs, fmt.Errorf("channel %q has no adapter in Config.Channels", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Timing)) {
		switch t := c.Timing[name]; {
		case name == catalog.Inbox || !slices.Contains(offered, name):
			errs = append(errs, fmt.Errorf("its Timing[%q] is not for one of its outside channels", name))
		case t.Delay < 0 || t.Window < 0:
			errs = append(errs, fmt.Errorf("its Timing[%q] has a negative Delay or Window", name))
		case t.UnlessRead && !slices.Contains(offered, catalog.Inbox):
			errs = append(errs, fmt.Errorf("its Timing[%q] has UnlessRead, but the category does not go to the inbox", name))
		}
	}

	own := map[string]catalog.Label{"": {Name: cmp.Or(c.Name, c.Key), Description: c.Description}}
	errs = append(errs, locale.Each(c.Translations, func(tag language.Tag, l catalog.Label) { own[tag.String()] = l })...)
	labels := locale.Inherit(own, r.Language, func(l, next catalog.Label) catalog.Label {
		return catalog.Label{Name: cmp.Or(l.Name, next.Name), Description: cmp.Or(l.Description, next.Description)}
	})
	return &Category{Category: c, Offered: offered, Labels: labels}, errs
}

func (r *Catalog) compileType(t catalog.EventType, category *Category) (*EventType, []error) {
	errs := checkKey(t.Key, r.types[t.Key] != nil)
	if strings.TrimSpace(t.Title) == "" {
		errs = append(errs, errors.New("it has no Title"))
	}
	if t.Audience < catalog.SourceReaders || t.Audience > catalog.HintedReaders {
		errs = append(errs, fmt.Errorf("its Audience, %d, is unknown", t.Audience))
	}
	byReason := make(map[string]*Category)
	for _, reason := range slices.Sorted(maps.Keys(t.CategoryByReason)) {
		key := t.CategoryByReason[reason]
		if byReason[reason] = r.Category(key); byReason[reason] == nil {
			errs = append(errs, fmt.Errorf("CategoryByReason[%q] names the unknown category %q", reason, key))
		}
	}
	templates, mistakes := CompileTemplates(t, r.Language)
	compiled := &EventType{EventType: t, Templates: templates, category: category, byReason: byReason}
	if t.Expires < 0 {
		errs = append(errs, errors.New("its Expires is negative"))
	}
	if t.Sensitive {
		errs = append(errs, compiled.makeSensitive()...)
	}
	return compiled, append(errs, mistakes...)
}
