package content

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/locale"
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
	Sensitive   bool
	// ExpiresAt is nil for an event that may be sent however late.
	ExpiresAt *time.Time
	// ErasedAddresses are destinations that name an erased user, and must not get it.
	ErasedAddresses []string
	// ErasedGuests are guests who have been erased. Their unsent messages still go, and are made from ForErasedGuests.
	ErasedGuests    []string
	ForErasedGuests *Event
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
	Site
}

// On returns the same composer on another site.
func (c Composer) On(site Site) Composer { return Composer{c.Catalog, site} }

// InboxReader returns a reader of the application's own pages. An empty zone is UTC.
func (c Composer) InboxReader(l locale.Locale, zone string) Reader {
	return Reader{Locale: l, Zone: locale.Zone(zone), Link: c.InApp}
}

// Compose sorts items, oldest first, and puts them into a message that has its recipient, in their language.
// An empty zone is UTC.
func (c Composer) Compose(m channel.Message, zone string, items []Item) channel.Message {
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(a.HappenedAt.Compare(b.HappenedAt), cmp.Compare(a.ID, b.ID)) })
	reader := Reader{Locale: locale.Of(m.Locale, c.Catalog.Language), Zone: locale.Zone(zone), Link: c.Absolute}
	m.Locale, m.Tenant = cmp.Or(m.Locale, c.Catalog.Language.String()), c.Tenant
	m.Items = make([]channel.Item, len(items))
	for i, item := range items {
		text := item.Texts.For(reader, item.Reason)
		m.Items[i] = channel.Item{
			EventID: strconv.FormatInt(item.ID, 10), EventType: item.Type, SourceType: item.Sources[0].Type, SourceID: item.Sources[0].ID,
			SourceName: text.SourceName, Title: text.Title, Body: text.Body, URL: text.URL, HTML: text.Formatted.HTML(nil), Actions: text.Actions,
			Actor: item.Actor, Data: decodeData(item.Texts.Data), Category: item.Category, Reason: item.Reason, CreatedAt: item.HappenedAt,
		}
	}
	return m
}

// decodeData gives each message a copy, which its adapter may change.
func decodeData(exposed []byte) (data map[string]any) {
	if exposed != nil {
		dec := json.NewDecoder(bytes.NewReader(exposed))
		dec.UseNumber()
		_ = dec.Decode(&data) // it was checked when the texts were decoded
	}
	return data
}
