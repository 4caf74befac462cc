package email

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// View is what a layout is executed with. It is already cut to size, and each
// of its URLs is http, https or empty.
type View struct {
	TenantID, Locale string
	// Sender is the name in [Config.From], and Name the recipient's. Both may be empty.
	Sender, Name string
	Subject      string
	// Preheader is the text for a mail client to show beside the subject.
	Preheader string
	// Total counts the message's items, and More those that are left out.
	Total, More int
	// Groups has an entry for each source that is shown, and is never empty.
	Groups                   []Group
	InboxURL, UnsubscribeURL string
	Strings                  Strings
}

// Digest reports whether the message has several items.
func (v View) Digest() bool { return v.Total > 1 }

// Group is what a message shows of one source.
type Group struct {
	// Name may be empty.
	Name string
	// Items is oldest first, and never empty.
	Items []Item
	// More counts the source's items that are left out.
	More int
}

// Item is one event. In a digest, its body is an excerpt on one line.
type Item struct{ channel.Item }

// Lines returns the lines of the body, for a layout to join with <br>.
func (i Item) Lines() []string { return strings.Split(i.Body, "\n") }

// Strings are the fixed texts of the default layouts, in one language.
type Strings struct {
	// Open labels the link of a single item: "View details".
	Open string
	// OpenInbox labels the link to [Config.InboxURL]: "See all".
	OpenInbox string
	// Unsubscribe labels the link in the footer: "Unsubscribe from these emails".
	Unsubscribe string
	// Summary is the subject and heading of a digest: "12 new notifications".
	Summary func(total int) string
	// More counts what is left out for one source: "and 3 more".
	More func(n int) string
	// Omitted counts all that a digest leaves out: "30 more did not fit in this email."
	Omitted func(n int) string
}

func (s Strings) orEnglish() Strings {
	s.Open = cmp.Or(s.Open, "View details")
	s.OpenInbox = cmp.Or(s.OpenInbox, "See all")
	s.Unsubscribe = cmp.Or(s.Unsubscribe, "Unsubscribe from these emails")
	if s.Summary == nil {
		s.Summary = func(n int) string { return count(n) + " new notifications" }
	}
	if s.More == nil {
		s.More = func(n int) string { return "and " + count(n) + " more" }
	}
	if s.Omitted == nil {
		s.Omitted = func(n int) string { return count(n) + " more did not fit in this email." }
	}
	return s
}

// count writes n with a comma between thousands.
func count(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func (a *Adapter) view(m channel.Message, words Strings, o outline.Outline) View {
	v := View{
		TenantID: m.TenantID, Locale: m.Locale, Sender: a.from.Name, Name: outline.Line(m.Name),
		Subject: o.Newest.Title, Preheader: o.Newest.Body, Total: o.Total, More: o.More,
		InboxURL: outline.Link(a.config.InboxURL), UnsubscribeURL: outline.Link(m.UnsubscribeURL),
		Strings: words,
	}
	for _, group := range o.Groups {
		items := make([]Item, len(group.Items))
		for i, item := range group.Items {
			items[i] = Item{item}
		}
		v.Groups = append(v.Groups, Group{Name: group.Name, Items: items, More: group.More})
	}
	if v.Digest() {
		v.Subject, v.Preheader = words.Summary(o.Total), o.Newest.Title
		if len(v.Groups) == 1 && v.Groups[0].Name != "" {
			v.Subject = v.Groups[0].Name + ": " + v.Subject
		}
	}
	v.Subject = outline.Cut(outline.Line(v.Subject), 200)
	v.Preheader = outline.Cut(outline.Line(v.Preheader), 140)
	return v
}
