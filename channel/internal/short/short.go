// Package short turns a message into the few words that a push or a text can hold.
package short

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"
	"unicode/utf8"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// Lengths, in runes.
const (
	titleLength = 200
	bodyLength  = 1600 // the longest text message, and more than any phone shows of a push
	leastText   = 100  // kept even at the cost of the data, the actions and the link
)

// ErrNoRoom refuses a message that no cut makes fit.
var ErrNoRoom = channel.TooLarge(errors.New("the message does not fit, however it is cut"))

// Note is a message in short. Its texts are clean, but not escaped.
type Note struct {
	// Title is one line, and never empty. For a digest it is "12 new notifications", in the reader's language.
	Title string
	// Body may be empty. For a digest it is the title of the newest item.
	Body string
	// URL is the newest item's link, or empty.
	URL string
	// Key is 32 characters of base64url, and the same for notes that should replace each other
	// on a screen: those about one source. A note that is urgent, or about several sources or
	// none, has a key of its own, so only its repeats replace it.
	Key string
	// Actions and Data are those of a single item. A digest has none.
	Actions []channel.Action
	Data    map[string]any
	// Newest is the message's last item, as it was given. Use it for its ids.
	Newest channel.Item
	// Count is how many items the message has.
	Count int
}

// Of returns m in short. It fails only if m has no items.
func Of(m channel.Message) (Note, error) {
	if len(m.Items) == 0 {
		return Note{}, outline.ErrNoItems
	}
	newest := m.Items[len(m.Items)-1]
	n := Note{
		Title: outline.Cut(cmp.Or(outline.Line(newest.Title), outline.Line(newest.EventType), "…"), titleLength),
		URL:   outline.Link(newest.URL), Key: key(m, newest), Newest: newest, Count: len(m.Items),
	}
	if n.Count > 1 {
		n.Title, n.Body = outline.Summary(m.Locale)(n.Count), n.Title
	} else {
		n.Body, n.Actions, n.Data = outline.Cut(outline.Text(newest.Body), bodyLength), outline.Actions(newest.Actions), newest.Data
	}
	return n, nil
}

// key is a hash, because services limit its length and its characters, and can read it.
func key(m channel.Message, newest channel.Item) string {
	parts := []string{m.TenantID, m.UserID, newest.SourceType, newest.SourceID}
	if m.Urgent || newest.SourceID == "" || slices.ContainsFunc(m.Items, func(item channel.Item) bool {
		return item.SourceType != newest.SourceType || item.SourceID != newest.SourceID
	}) {
		parts = []string{m.ID}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return base64.RawURLEncoding.EncodeToString(sum[:24])
}

// Life returns for how many seconds a service should try to deliver m: at least one, and no longer than most.
func Life(m channel.Message, most time.Duration) int64 {
	return max(1, int64(min(cmp.Or(m.TimeToLive, most), most)/time.Second))
}

// Fit returns what render makes of the fullest note that it says fits. The end of the text goes
// first. If that is not enough, the data goes, then the actions, then the link, each of them whole.
func Fit[T any](n Note, render func(Note) (result T, fits bool)) (T, error) {
	for _, drop := range []func(){func() {}, func() { n.Data = nil }, func() { n.Actions = nil }, func() { n.URL = "" }} {
		drop()
		if result, fits := FitText(n, leastText, render); fits {
			return result, nil
		}
	}
	result, fits := FitText(n, 1, render)
	if !fits {
		return result, ErrNoRoom
	}
	return result, nil
}

// FitText is like [Fit], but cuts only the title and the body, and to no fewer than least runes together.
// It cuts between characters as a reader sees them, and ends what it cuts with an ellipsis.
func FitText[T any](n Note, least int, render func(Note) (result T, fits bool)) (T, bool) {
	whole, fits := render(n)
	most := utf8.RuneCountInString(n.Title) + utf8.RuneCountInString(n.Body)
	if fits || most <= least {
		return whole, fits
	}
	over := least + sort.Search(most-least, func(i int) bool {
		_, fits := render(n.cut(least + i))
		return !fits
	})
	return render(n.cut(max(over-1, least)))
}

// cut keeps size runes of the text, the title first.
func (n Note) cut(size int) Note {
	n.Title = outline.Cut(n.Title, size)
	if room := size - utf8.RuneCountInString(n.Title); room > 1 {
		n.Body = outline.Cut(n.Body, room)
	} else {
		n.Body = ""
	}
	return n
}
