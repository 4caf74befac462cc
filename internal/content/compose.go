package content

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// Event is a dispatched event, as the inbox and every message share it.
type Event struct {
	ID   int64
	Type string
	// Sources is its own, then its parents.
	Sources     []contract.Source
	HappenedAt  time.Time
	Audience    catalog.Audience
	Actor       contract.Actor
	Texts       Texts
	TraceParent string
	// ErasedAddresses are destinations that name an erased user, and must not get it.
	ErasedAddresses []string
	// Err says why its stored form cannot be decoded.
	Err error
}

// Item is an event as one recipient gets it.
type Item struct {
	*Event
	// Category and Reason are empty for a destination.
	Category, Reason string
}

// Composer makes the messages that adapters send and preview.
type Composer struct {
	Catalog *Catalog
	BaseURL *url.URL // nil if the host has none
}

// Compose sorts items, oldest first, and puts them into a message that has its recipient, in their language.
func (c Composer) Compose(m channel.Message, items []Item) channel.Message {
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(a.HappenedAt.Compare(b.HappenedAt), cmp.Compare(a.ID, b.ID)) })
	locale := LocaleOf(m.Locale, c.Catalog.Language)
	m.Locale = cmp.Or(m.Locale, c.Catalog.Language.String())
	m.Items = make([]channel.Item, len(items))
	for i, item := range items {
		text := Pick(item.Texts, locale)
		m.Items[i] = channel.Item{
			EventID: strconv.FormatInt(item.ID, 10), EventType: item.Type, SourceType: item.Sources[0].Type, SourceID: item.Sources[0].ID,
			SourceName: text.SourceName, Title: text.Title, Body: text.Body, URL: c.absolute(text.URL),
			Category: item.Category, Reason: item.Reason, CreatedAt: item.HappenedAt,
		}
	}
	return m
}

// absolute returns "" for a link that would lead nowhere from outside the application.
func (c Composer) absolute(link string) string {
	u, err := url.Parse(link)
	if err != nil || link == "" {
		return ""
	}
	if c.BaseURL != nil {
		u = c.BaseURL.ResolveReference(u)
	}
	if u.Scheme == "" || u.Host == "" {
		return ""
	}
	return u.String()
}
