package email

import (
	"cmp"
	htmltemplate "html/template"
	"strings"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
	"github.com/belfry/belfry/internal/locale"
)

const defaultColor = "#4f46e5"

// View is what a layout is executed with. It is already cut to size, and each
// of its URLs is http, https or empty.
type View struct {
	TenantID, Locale string
	// Dir is "ltr" or "rtl", by the locale. Start is the side on which a line starts: "left" or "right".
	Dir, Start string
	// Color is that of buttons, and TextColor that of their labels. Color and the logo are the tenant's, if it has them.
	Color, TextColor, LogoURL string
	// Sender is the tenant's name, or else the one in [Config.From], and Name the recipient's. Both may be empty.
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
type Item struct {
	channel.Item
	// Formatted is a Markdown body with inline styles. It is empty for a plain body, and in a digest.
	Formatted htmltemplate.HTML
	// TitleDir and BodyDir are for HTML's dir attribute.
	TitleDir, BodyDir string
}

// Lines returns the lines of the body, for a layout to join with <br>.
func (i Item) Lines() []string { return strings.Split(i.Body, "\n") }

func (a *Adapter) view(m channel.Message, words Strings, o outline.Outline) View {
	dir := locale.Of(m.Locale, language.English).Direction()
	color, textColor := m.Tenant.Colors()
	v := View{
		Dir: string(dir), Start: startOf(dir), Color: cmp.Or(color, defaultColor), TextColor: cmp.Or(textColor, "#ffffff"), LogoURL: outline.Link(m.Tenant.LogoURL),
		TenantID: m.TenantID, Locale: m.Locale, Sender: cmp.Or(outline.Line(m.Tenant.Name), a.from.Name), Name: outline.Line(m.Name),
		Subject: o.Newest.Title, Preheader: o.Newest.Body, Total: o.Total, More: o.More,
		InboxURL: outline.Link(a.inboxURL(m.Tenant)), UnsubscribeURL: outline.Link(m.UnsubscribeURL),
		Strings: words,
	}
	for _, group := range o.Groups {
		items := make([]Item, len(group.Items))
		for i, item := range group.Items {
			items[i] = Item{Item: item, Formatted: formatted(o.Formatted, dir), TitleDir: string(directionOf(item.Title, dir)), BodyDir: bodyDirection(item.Body, dir)}
		}
		v.Groups = append(v.Groups, Group{Name: group.Name, Items: items, More: group.More})
	}
	if v.Digest() {
		v.Subject, v.Preheader = words.Summary(o.Total), o.Newest.Title
		if len(v.Groups) == 1 && v.Groups[0].Name != "" {
			v.Subject = directionOf(v.Subject, dir).Isolate(locale.WithoutOverrides(v.Groups[0].Name)) + ": " + v.Subject
		}
	}
	v.Subject = outline.Cut(outline.Line(v.Subject), 200)
	v.Preheader = outline.Cut(outline.Line(v.Preheader), 140)
	return v
}

func (a *Adapter) inboxURL(t channel.Tenant) string {
	if a.config.InboxPath != "" && t.AppURL != "" {
		return strings.TrimRight(t.AppURL, "/") + "/" + strings.TrimLeft(a.config.InboxPath, "/")
	}
	return a.config.InboxURL
}
