// Package outline decides how much of a message a medium can show: it cleans
// users' text, groups a digest by source, and cuts until the result fits.
package outline

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/markup"
)

// Lengths, in runes.
const (
	nameLength  = 100 // of a source's name
	titleLength = 200 // of a title in a digest
	labelLength = 40  // of an action
	leastText   = 100 // of a single item, kept even at the cost of its link
)

// ErrNoItems refuses a message that has nothing to say.
var ErrNoItems = channel.Permanent(errors.New("the message has no items"))

// Outline is the part of a message that is shown. Its texts are clean but not escaped.
type Outline struct {
	Groups []Group
	// Total counts the message's items, and More those that are left out.
	Total, More int
	// Newest is the message's last item, which is always shown.
	Newest channel.Item
	// Formatted is the body of a single item that has Markdown, and otherwise nil.
	Formatted markup.Doc
}

// Group holds the items shown for one source, oldest first.
type Group struct {
	Name  string
	Items []channel.Item
	// More counts the source's items that are left out.
	More int
}

// Limits is the most that a medium shows, however much room it has.
type Limits struct {
	// Text bounds the title and body of a single item together, in runes.
	Text int
	// Items bounds the items of a digest, and Excerpt the runes of each body.
	Items, Excerpt int
}

// Fit returns what render makes of the fullest outline that it says fits. A
// single item loses the end of its text, and a digest loses items. Links go
// only when they alone leave no room. If no cut helps, none is made.
func Fit[T any](items []channel.Item, limits Limits, render func(Outline) (result T, fits bool)) (T, error) {
	if len(items) == 0 {
		var none T
		return none, ErrNoItems
	}
	least, most, shrink := leastText, limits.Text, single(items[0])
	if len(items) > 1 {
		least, most, shrink = 1, min(len(items), limits.Items), digest(items, limits.Excerpt)
	}
	whole, fits := render(shrink(most, true))
	if fits {
		return whole, nil
	}
	for _, links := range []bool{true, false} {
		over := least + sort.Search(most-least+1, func(i int) bool {
			_, fits := render(shrink(least+i, links))
			return !fits
		})
		if over > least {
			result, _ := render(shrink(over-1, links))
			return result, nil
		}
	}
	return whole, nil
}

// shrinker makes an outline that grows with size.
type shrinker func(size int, links bool) Outline

// single keeps size runes of the item's text, the title first.
func single(item channel.Item) shrinker {
	linked := markup.ParseHTML(item.HTML).MapLinks(Link).Map(func(out markup.Doc, n markup.Node) markup.Doc {
		if n.Kind == markup.Text {
			n.Value = withoutControls(n.Value)
		}
		return out.Add(n)
	})
	return func(size int, links bool) Outline {
		shown, body := clean(item, size, links), linked
		switch room := size - utf8.RuneCountInString(shown.Title); {
		case room <= 0:
			body = nil
		case body == nil:
			shown.Body = Cut(Text(item.Body), room)
		default:
			if !links {
				body = body.MapLinks(func(string) string { return "" })
			}
			body = body.Cut(room, Cut)
			shown.Body, shown.HTML = body.Plain(), body.HTML(nil)
		}
		return Outline{Total: 1, Newest: shown, Formatted: body, Groups: []Group{{Name: shown.SourceName, Items: []channel.Item{shown}}}}
	}
}

// digest keeps size items. Sources take turns to add their newest, so that a
// busy one does not crowd out the others.
func digest(items []channel.Item, excerpt int) shrinker {
	type source struct{ kind, id string }
	sourceOf := func(i int) source { return source{items[i].SourceType, items[i].SourceID} }

	counts := map[source]int{}
	turn := make([]int, len(items))
	ranked := make([]int, 0, len(items))
	for i := range slices.Backward(items) {
		turn[i] = counts[sourceOf(i)]
		counts[sourceOf(i)]++
		ranked = append(ranked, i)
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })

	return func(size int, links bool) Outline {
		outline := Outline{Total: len(items), More: len(items) - size}
		places := map[source]int{}
		for _, i := range slices.Sorted(slices.Values(ranked[:size])) {
			place, ok := places[sourceOf(i)]
			if !ok {
				place = len(outline.Groups)
				places[sourceOf(i)] = place
				outline.Groups = append(outline.Groups, Group{More: counts[sourceOf(i)]})
			}
			shown := clean(items[i], titleLength, links)
			shown.Body = Cut(Line(items[i].Body), excerpt)
			group := &outline.Groups[place]
			group.Name = cmp.Or(shown.SourceName, group.Name) // a renamed source goes by its last name
			group.Items = append(group.Items, shown)
			group.More--
			outline.Newest = shown
		}
		return outline
	}
}

// clean returns item without its body. The title is never empty, because chat
// services refuse an empty text.
func clean(item channel.Item, title int, links bool) channel.Item {
	item.SourceName = Cut(Line(item.SourceName), nameLength)
	item.Title = Cut(cmp.Or(Line(item.Title), Line(item.EventType), "…"), title)
	url, actions := item.URL, item.Actions
	item.Body, item.HTML, item.URL, item.Actions = "", "", "", nil
	if links {
		item.URL, item.Actions = Link(url), Actions(actions)
	}
	for i, a := range item.Actions {
		item.Actions[i].Label = Cut(a.Label, labelLength)
	}
	return item
}

// Actions returns those of all that have a label and a safe link.
func Actions(all []channel.Action) (safe []channel.Action) {
	for _, a := range all {
		if a.Label, a.URL = Line(a.Label), Link(a.URL); a.Label != "" && a.URL != "" {
			safe = append(safe, a)
		}
	}
	return safe
}

// Rest says how many items are left out, in no language. It is empty if none is.
func (o Outline) Rest() string {
	if o.More == 0 {
		return ""
	}
	return "… +" + strconv.Itoa(o.More)
}
