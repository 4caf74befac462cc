package content

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/internal/locale"
)

// maxActions is what every medium can show for one item.
const maxActions = 5

// version is what a catalog says for one language and one reason, first as templates and then
// as stored text. A field that it leaves to another version has the zero value.
type version[T any] struct {
	// Both are empty in the default version, which comes first.
	Language string `json:"language,omitzero"`
	Reason   string `json:"reason,omitzero"`

	Title      T           `json:"title,omitzero"`
	Body       T           `json:"body,omitzero"`
	URL        T           `json:"url,omitzero"`
	SourceName T           `json:"sourceName,omitzero"`
	Actions    []action[T] `json:"actions,omitzero"`
}

type action[T any] struct {
	Key   string `json:"key"`
	Label T      `json:"label,omitzero"`
	URL   T      `json:"url,omitzero"`
}

// field is what a text is for.
type field struct {
	name  string
	limit int // in bytes; longer text is cut
	isURL bool
}

var (
	titleField      = field{name: "Title", limit: maxLineBytes}
	bodyField       = field{name: "Body", limit: maxBodyBytes}
	urlField        = field{name: "URL", limit: 2 * maxURLBytes, isURL: true}
	sourceNameField = field{name: "SourceName", limit: maxLineBytes}
	labelField      = field{name: "Label", limit: maxLabelBytes}
)

// convert changes each of a version's fields. With an action's, change is also given its key.
func convert[From, To any](v version[From], change func(from From, f field, actionKey string) To) version[To] {
	out := version[To]{
		Language: v.Language, Reason: v.Reason,
		Title: change(v.Title, titleField, ""), Body: change(v.Body, bodyField, ""),
		URL: change(v.URL, urlField, ""), SourceName: change(v.SourceName, sourceNameField, ""),
	}
	out.Actions = slices.Grow(out.Actions, len(v.Actions))
	for _, a := range v.Actions {
		out.Actions = append(out.Actions, action[To]{a.Key, change(a.Label, labelField, a.Key), change(a.URL, urlField, a.Key)})
	}
	return out
}

// Templates is one event type's templates.
type Templates struct {
	versions []version[*compiled]
	expose   []string
}

// Reasons returns the reasons that have texts of their own, in alphabetical order.
func (t Templates) Reasons() (reasons []string) {
	for _, v := range t.versions {
		if v.Reason != "" {
			reasons = append(reasons, v.Reason)
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// CompileTemplates parses an event type's templates, whose default language is base. It
// returns every mistake.
func CompileTemplates(t catalog.EventType, base language.Tag) (Templates, []error) {
	c := compiler{kind: t}
	c.addLanguage("", base, catalog.Text{Title: t.Title, Body: t.Body, URL: t.URL, SourceName: t.SourceName, Actions: t.Actions, ByReason: t.ByReason})
	badTags := locale.Each(t.Translations, func(tag language.Tag, text catalog.Text) { c.addLanguage(tag.String(), tag, text) })
	for i, key := range t.Expose {
		if key == "" || slices.Contains(t.Expose[:i], key) {
			c.mistakes = append(c.mistakes, fmt.Errorf("its Expose has the empty or repeated key %q", key))
		}
	}
	return Templates{versions: c.versions, expose: t.Expose}, append(c.mistakes, badTags...)
}

type compiler struct {
	kind     catalog.EventType
	versions []version[*compiled]
	mistakes []error
}

func (c *compiler) addLanguage(name string, tag language.Tag, text catalog.Text) {
	prefix := ""
	if name != "" {
		prefix = name + " "
	}
	c.add(prefix, tag, version[string]{Language: name}, text)
	for _, reason := range slices.Sorted(maps.Keys(text.ByReason)) {
		prefix := fmt.Sprintf("%sByReason[%q] ", prefix, reason)
		for _, err := range checkKey(reason, false) {
			c.mistakes = append(c.mistakes, fmt.Errorf("%sis for no reason: %w", prefix, err))
		}
		if len(text.ByReason[reason].ByReason) > 0 {
			c.mistakes = append(c.mistakes, fmt.Errorf("%shas a ByReason of its own", prefix))
		}
		c.add(prefix, tag, version[string]{Language: name, Reason: reason}, text.ByReason[reason])
	}
}

func (c *compiler) add(prefix string, tag language.Tag, v version[string], text catalog.Text) {
	v.Title, v.Body, v.URL, v.SourceName = text.Title, text.Body, text.URL, text.SourceName
	total := len(c.kind.Actions)
	for i, a := range text.Actions {
		v.Actions = append(v.Actions, action[string](a))
		errs := checkKey(a.Key, hasAction(text.Actions[:i], a.Key))
		switch isDefault := v.Language == "" && v.Reason == ""; {
		case v.Language != "" && !c.translates(a.Key, v.Reason):
			errs = append(errs, errors.New("the default language has no such action"))
		case v.Language != "", !isDefault && hasAction(c.kind.Actions, a.Key):
		case a.Label == "" || a.URL == "":
			errs = append(errs, errors.New("it needs a Label and a URL"))
		case !isDefault:
			total++
		}
		for _, err := range errs {
			c.mistakes = append(c.mistakes, fmt.Errorf("%saction %q: %w", prefix, a.Key, err))
		}
	}
	if total > maxActions && v.Language == "" && len(text.Actions) > 0 {
		c.mistakes = append(c.mistakes, fmt.Errorf("%sActions come to %d; there is room for %d", prefix, total, maxActions))
	}
	c.versions = append(c.versions, convert(v, func(source string, f field, actionKey string) *compiled {
		name := prefix + f.name
		if actionKey != "" {
			name = fmt.Sprintf("%saction %q %s", prefix, actionKey, f.name)
		}
		parsed, err := parse(name, source, tag, f, c.kind.Markdown && f == bodyField)
		if err != nil {
			c.mistakes = append(c.mistakes, err)
		}
		return parsed
	}))
}

// translates reports whether the default language has the action for this reason, or with none for any.
func (c *compiler) translates(key, reason string) bool {
	for other, text := range c.kind.ByReason {
		if (reason == "" || reason == other) && hasAction(text.Actions, key) {
			return true
		}
	}
	return hasAction(c.kind.Actions, key)
}

func hasAction(actions []catalog.Action, key string) bool {
	return slices.ContainsFunc(actions, func(a catalog.Action) bool { return a.Key == key })
}
