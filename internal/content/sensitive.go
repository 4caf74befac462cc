package content

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/belfry/belfry/catalog"
)

// secretsExpire is the Expires of a Sensitive type that sets none.
const secretsExpire = time.Hour

// makeSensitive says all that Sensitive means for routing in the catalog's other words, so that no other rule is needed.
func (t *EventType) makeSensitive() (errs []error) {
	t.Audience, t.NotifyActor, t.Expires = catalog.HintedOnly, true, cmp.Or(t.Expires, secretsExpire)
	narrow := func(c *Category) *Category {
		if c == nil {
			return nil
		}
		own := *c
		own.Channels = slices.DeleteFunc(slices.Clone(c.Channels), func(name string) bool { return name == catalog.Inbox })
		if own.Required, own.Offered, own.OptIn, own.Timing = true, own.Channels, nil, nil; len(own.Channels) == 0 {
			errs = append(errs, fmt.Errorf("it is Sensitive, so the category %q needs an outside channel in its Channels", c.Key))
		}
		return &own
	}
	t.category = narrow(t.category)
	for reason, c := range t.byReason {
		t.byReason[reason] = narrow(c)
	}
	return errs
}

// ExpiresAt returns when an event of the type may no longer be sent, given its envelope's own time. Zero is never.
func (t *EventType) ExpiresAt(fellDue time.Time, ownOrNil *time.Time) time.Time {
	own := *cmp.Or(ownOrNil, new(time.Time))
	if byType := fellDue.Add(t.Expires); t.Expires > 0 && (own.IsZero() || byType.Before(own)) {
		return byType
	}
	return own
}

// SensitiveTypes returns the keys of the Sensitive types, in order.
func (r *Catalog) SensitiveTypes() []string {
	return slices.DeleteFunc(r.TypeKeys(), func(key string) bool { return !r.Type(key).Sensitive })
}
