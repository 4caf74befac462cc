package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/locale"
)

// Apply changes s, at now, as in asks. After an error, s is half changed and must be dropped.
func (s *Settings) Apply(categories *content.Catalog, in contract.SetPreferencesInput, now time.Time) error {
	return cmp.Or(
		each("reset", in.Reset, func(c contract.Cell) error {
			s.Unsubscribed.remove(c.Category, c.Channel)
			return s.reset(categories, c)
		}),
		each("choices", in.Choices, func(c contract.Choice) error { return s.chooseUnlessLocked(categories, c) }),
		each("digests", in.Digests, func(d contract.Digest) error { return s.setCadence(categories, d, s, now) }),
		s.setZone(in.TimeZone, now), s.setQuietHours(in.QuietHours, in.QuietHoursEnabled), s.setPause(in.PausedUntil),
	)
}

// Apply is [Settings.Apply] for a tenant.
func (d *Defaults) Apply(categories *content.Catalog, in contract.SetDefaultsInput, now time.Time) error {
	return cmp.Or(
		each("reset", in.Reset, func(c contract.Cell) error {
			d.Locks.remove(c.Category, c.Channel)
			return d.reset(categories, c)
		}),
		each("choices", in.Choices, func(c contract.DefaultChoice) error { return d.chooseAndLock(categories, c) }),
		each("digests", in.Digests, func(c contract.Digest) error { return d.setCadence(categories, c, &Settings{Tenant: d}, now) }),
		d.setZone(in.TimeZone, now),
	)
}

// each applies the items of an input's list, up to the first that is refused.
func each[T any](field string, items []T, apply func(T) error) error {
	if err := input.Count(field, len(items), contract.MaxBatchRows); err != nil {
		return err
	}
	for i, item := range items {
		if err := apply(item); err != nil {
			return input.Item(field, i, err)
		}
	}
	return nil
}

func invalid(field, format string, args ...any) error {
	return contract.Errorf(contract.CodeInvalidField, field, format, args...)
}

// checkChoice returns the choice's category, which is nil for "*".
func checkChoice(categories *content.Catalog, c contract.Choice) (category *content.Category, _ error) {
	if err := cmp.Or(input.Required("category", c.Category), input.Required("channel", c.Channel)); err != nil {
		return nil, err
	}
	offered := categories.Channels()
	if c.Category != contract.AllCategories {
		if category = categories.Category(c.Category); category == nil {
			return nil, invalid("category", "%q is not a category", c.Category)
		}
		if !c.Enabled && Required(category, c.Channel) {
			return nil, invalid("enabled", "%q is required, and cannot be turned off", c.Category)
		}
		offered = category.Offered
	}
	if !slices.Contains(offered, c.Channel) {
		return nil, invalid("channel", "%q is not one of %s", c.Channel, strings.Join(offered, ", "))
	}
	return category, nil
}

func (l *Layer) reset(categories *content.Catalog, c contract.Cell) error {
	_, err := checkChoice(categories, contract.Choice{Category: c.Category, Channel: c.Channel, Enabled: true})
	if _, chosen := l.Choices[c.Category][c.Channel]; chosen {
		l.Choices.remove(c.Category, c.Channel)
		l.WasReset.set(c.Category, c.Channel, true)
	}
	return err
}

// chooseUnlessLocked takes a choice that agrees with a lock, and keeps the user's own for when the lock goes.
func (s *Settings) chooseUnlessLocked(categories *content.Catalog, c contract.Choice) error {
	category, err := checkChoice(categories, c)
	if err != nil {
		return err
	}
	if category != nil {
		if cell := s.Cell(category, c.Channel); cell.Locked && cell.Enabled != c.Enabled {
			return invalid("enabled", "an administrator has locked %q on %q", c.Category, c.Channel)
		} else if cell.Locked {
			return nil
		}
	}
	s.Choices.set(c.Category, c.Channel, c.Enabled)
	s.Unsubscribed.remove(c.Category, c.Channel)
	return nil
}

func (d *Defaults) chooseAndLock(categories *content.Catalog, c contract.DefaultChoice) error {
	category, err := checkChoice(categories, contract.Choice{Category: c.Category, Channel: c.Channel, Enabled: c.Enabled})
	if err != nil {
		return err
	}
	if category == nil && c.Enabled && c.Locked {
		return invalid("locked", `"*" can only be locked off; lock each category on by itself`)
	}
	d.Choices.set(c.Category, c.Channel, c.Enabled)
	if d.Locks.remove(c.Category, c.Channel); c.Locked {
		d.Locks.set(c.Category, c.Channel, true)
	}
	return nil
}

// setCadence takes what d leaves out from the cadence that is in force for reader.
func (l *Layer) setCadence(categories *content.Catalog, d contract.Digest, reader *Settings, now time.Time) (err error) {
	if err := cmp.Or(input.Required("category", d.Category), input.Optional("channel", d.Channel)); err != nil {
		return err
	}
	category := categories.Category(d.Category)
	if category == nil {
		return invalid("category", "%q is not a category", d.Category)
	}
	before := l.Cadences[d.Category]
	if d.Channel != "" {
		if d.Channel == catalog.Inbox || !slices.Contains(category.Offered, d.Channel) {
			return invalid("channel", "%q is not an outside channel of %q", d.Channel, d.Category)
		}
		before = l.ChannelCadences[d.Category][d.Channel]
	}
	cadence, err := reader.CadenceOf(category, d.Channel).changed(category, d)
	if err != nil {
		return err
	}
	if cadence.Since = before.Since; cadence != cmp.Or(before, defaultCadence) {
		cadence.Since = now.UTC()
	}
	if d.Channel != "" {
		l.ChannelCadences.set(d.Category, d.Channel, cadence)
		return nil
	}
	if l.Cadences == nil {
		l.Cadences = make(map[string]Cadence)
	}
	l.Cadences[d.Category] = cadence
	return nil
}

func (c Cadence) changed(category *content.Category, d contract.Digest) (_ Cadence, err error) {
	switch c.Frequency = cmp.Or(d.Frequency, c.Frequency); c.Frequency {
	case contract.FrequencyDefault:
	case contract.FrequencyImmediate, contract.FrequencyHourly, contract.FrequencyDaily, contract.FrequencyWeekly:
		if category.Required {
			return c, invalid("frequency", "%q is required, and keeps the catalog's timing", d.Category)
		}
	default:
		return c, invalid("frequency", "must be default, immediate, hourly, daily or weekly")
	}
	if d.At != "" {
		if c.At, err = parseTimeOfDay("at", d.At); err != nil {
			return c, err
		}
	}
	if d.Weekday != "" {
		c.Weekday, err = parseWeekday("weekday", d.Weekday)
	}
	return c, err
}

func (l *Layer) setZone(name string, now time.Time) error {
	if name = strings.TrimSpace(name); name == "" || name == l.TimeZone {
		return nil
	}
	if locale.Zone(name) == nil {
		return invalid("timeZone", `%.64q is not an IANA time zone, such as "Europe/Zurich"`, name)
	}
	l.TimeZone, l.ZoneSince = name, now.UTC()
	return nil
}

// setQuietHours changes the hours that are in force, or else those that last were.
func (s *Settings) setQuietHours(change *contract.QuietHours, enabled *bool) (err error) {
	if change == nil && enabled == nil {
		return nil
	}
	hours := [2]TimeOfDay{s.QuietFrom, s.QuietTo}
	if s.QuietFrom == s.QuietTo {
		hours = cmp.Or(s.LastQuiet, [2]TimeOfDay{22 * 60, 7 * 60})
	}
	ends := *cmp.Or(change, new(contract.QuietHours))
	if ends.From != "" {
		if hours[0], err = parseTimeOfDay("quietHours.from", ends.From); err != nil {
			return err
		}
	}
	if ends.To != "" {
		if hours[1], err = parseTimeOfDay("quietHours.to", ends.To); err != nil {
			return err
		}
	}
	if hours[0] == hours[1] {
		return invalid("quietHours", "starts when it ends; send {} for no quiet hours, or pause instead")
	}
	if on := cmp.Or(enabled, new(ends != contract.QuietHours{})); *on {
		s.QuietFrom, s.QuietTo, s.LastQuiet = hours[0], hours[1], [2]TimeOfDay{}
	} else {
		s.QuietFrom, s.QuietTo, s.LastQuiet = 0, 0, hours
	}
	return nil
}

func (s *Settings) setPause(until *string) (err error) {
	switch {
	case until == nil:
	case *until == "":
		s.PausedUntil = time.Time{}
	default:
		if s.PausedUntil, err = time.Parse(time.RFC3339, *until); err != nil {
			return invalid("pausedUntil", `must be a time with a zone, such as "2030-01-01T09:00:00Z"`)
		}
		s.PausedUntil = s.PausedUntil.UTC()
	}
	return input.Time("pausedUntil", s.PausedUntil)
}
