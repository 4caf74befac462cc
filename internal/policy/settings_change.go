package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/locale"
)

// Apply changes s, at now, as in asks. After an error, s is half changed and must be dropped.
func (s *Settings) Apply(catalog *content.Catalog, in contract.SetPreferencesInput, now time.Time) error {
	if err := cmp.Or(
		input.Count("choices", len(in.Choices), contract.MaxBatchRows),
		input.Count("digests", len(in.Digests), contract.MaxBatchRows),
	); err != nil {
		return err
	}
	for i, choice := range in.Choices {
		if err := s.choose(catalog, choice); err != nil {
			return input.Item("choices", i, err)
		}
	}
	for i, digest := range in.Digests {
		if err := s.setCadence(catalog, digest, now); err != nil {
			return input.Item("digests", i, err)
		}
	}
	return cmp.Or(s.setZone(in.TimeZone, now), s.setQuietHours(in.QuietHours, in.QuietHoursEnabled), s.setPause(in.PausedUntil))
}

func invalid(field, format string, args ...any) error {
	return contract.Errorf(contract.CodeInvalidField, field, format, args...)
}

func (s *Settings) choose(catalog *content.Catalog, c contract.Choice) error {
	if err := cmp.Or(input.Required("category", c.Category), input.Required("channel", c.Channel)); err != nil {
		return err
	}
	offered := catalog.Channels()
	if c.Category != contract.AllCategories {
		category := catalog.Category(c.Category)
		if category == nil {
			return invalid("category", "%q is not a category", c.Category)
		}
		if !c.Enabled && Locked(category, c.Channel) {
			return invalid("enabled", "%q is required, and cannot be turned off", c.Category)
		}
		offered = category.Offered
	}
	if !slices.Contains(offered, c.Channel) {
		return invalid("channel", "%q is not one of %s", c.Channel, strings.Join(offered, ", "))
	}
	if s.Choices == nil {
		s.Choices = make(map[string]map[string]bool)
	}
	if s.Choices[c.Category] == nil {
		s.Choices[c.Category] = make(map[string]bool)
	}
	s.Choices[c.Category][c.Channel] = c.Enabled
	return nil
}

func (s *Settings) setCadence(catalog *content.Catalog, d contract.Digest, now time.Time) (err error) {
	if err := input.Required("category", d.Category); err != nil {
		return err
	}
	category := catalog.Category(d.Category)
	if category == nil {
		return invalid("category", "%q is not a category", d.Category)
	}
	cadence := s.CadenceOf(category)
	switch cadence.Frequency = cmp.Or(d.Frequency, cadence.Frequency); cadence.Frequency {
	case contract.FrequencyDefault:
	case contract.FrequencyImmediate, contract.FrequencyHourly, contract.FrequencyDaily, contract.FrequencyWeekly:
		if category.Required {
			return invalid("frequency", "%q is required, and keeps the catalog's timing", d.Category)
		}
	default:
		return invalid("frequency", "must be default, immediate, hourly, daily or weekly")
	}
	if d.At != "" {
		if cadence.At, err = parseTimeOfDay("at", d.At); err != nil {
			return err
		}
	}
	if d.Weekday != "" {
		if cadence.Weekday, err = parseWeekday("weekday", d.Weekday); err != nil {
			return err
		}
	}
	if cadence != s.CadenceOf(category) {
		cadence.Since = now.UTC()
	}
	if s.Cadences == nil {
		s.Cadences = make(map[string]Cadence)
	}
	s.Cadences[d.Category] = cadence
	return nil
}

// CadenceOf returns the user's cadence for a category, or the default one. A
// category that has become required has the default, whatever they once chose.
func (s *Settings) CadenceOf(category *content.Category) Cadence {
	if cadence, chosen := s.Cadences[category.Key]; chosen && !category.Required {
		return cadence
	}
	return Cadence{Frequency: contract.FrequencyDefault, At: 9 * 60, Weekday: time.Monday}
}

func (s *Settings) setZone(name string, now time.Time) error {
	if name = strings.TrimSpace(name); name == "" || name == s.TimeZone {
		return nil
	}
	if locale.Zone(name) == nil {
		return invalid("timeZone", `%.64q is not an IANA time zone, such as "Europe/Zurich"`, name)
	}
	s.TimeZone = name
	for key, cadence := range s.Cadences {
		cadence.Since = now.UTC()
		s.Cadences[key] = cadence
	}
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
