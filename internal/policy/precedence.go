package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
)

// Cell is whether a category reaches a user on a channel, and who decides it.
type Cell struct {
	// Enabled leaves the user's switch for the whole channel out of account. Effective does not.
	Enabled, Effective bool
	Locked             bool
	Source             contract.SettingSource
}

// LockedOn reports whether the user cannot stop it.
func (c Cell) LockedOn() bool { return c.Locked && c.Enabled }

var noDefaults Defaults

func (s *Settings) tenant() *Defaults { return cmp.Or(s.Tenant, &noDefaults) }

// Cell is the order of precedence: Required, the tenant's lock, the user's switch
// for the channel, their choice, the tenant's default, and the catalog.
func (s *Settings) Cell(category *content.Category, channel string) Cell {
	if Required(category, channel) {
		return Cell{Enabled: true, Effective: true, Locked: true, Source: contract.FromCatalog}
	}
	byTenant, tenantHasSet, locked := s.tenant().choice(category.Key, channel)
	byUser, userHasChosen := s.Choices[category.Key][channel]
	var c Cell
	switch {
	case locked:
		return Cell{Enabled: byTenant, Effective: byTenant, Locked: true, Source: contract.FromTenant}
	case userHasChosen:
		c = Cell{Enabled: byUser, Source: contract.FromUser}
	case tenantHasSet:
		c = Cell{Enabled: byTenant, Source: contract.FromTenant}
	default:
		c = Cell{Enabled: slices.Contains(category.Channels, channel), Source: contract.FromCatalog}
	}
	if s.SwitchedOn(channel) {
		c.Effective = c.Enabled
	} else {
		c.Source = contract.FromUser
	}
	return c
}

// choice has the order of a user's: a lock, the switch for the channel, and then the category's own.
func (d *Defaults) choice(category, channel string) (enabled, set, locked bool) {
	if !d.Locks[category][channel] && !d.SwitchedOn(channel) {
		category = contract.AllCategories
	}
	enabled, set = d.Choices[category][channel]
	return enabled, set, d.Locks[category][channel]
}

// SwitchedOn is the switch for a whole channel.
func (l *Layer) SwitchedOn(channel string) bool {
	enabled, chosen := l.Choices[contract.AllCategories][channel]
	return enabled || !chosen
}

// Required reports whether nobody can turn a category off on a channel.
func Required(category *content.Category, channel string) bool {
	return category.Required && slices.Contains(category.Channels, channel)
}

// Blocks says why a category does not reach the user on a channel, or is empty if it does.
func (s *Settings) Blocks(category *content.Category, channel string) contract.Code {
	if !slices.Contains(category.Offered, channel) {
		return contract.CodeChannelOff
	}
	cell := s.Cell(category, channel)
	if _, chosen := s.Choices[category.Key][channel]; !chosen && !cell.Enabled && !slices.Contains(category.Channels, channel) {
		return contract.CodeChannelOff // nobody has asked for it
	}
	return cell.refusal()
}

// Stops is Blocks for a delivery that dispatch has let through. The catalog's default stops it only if a
// choice has been reset, since dispatch may have had a newer catalog than this process.
func (s *Settings) Stops(category *content.Category, channel string) contract.Code {
	cell := s.Cell(category, channel)
	if cell.Source == contract.FromCatalog && !s.WasReset[category.Key][channel] && !s.tenant().WasReset[category.Key][channel] {
		return ""
	}
	return cell.refusal()
}

func (c Cell) refusal() contract.Code {
	switch {
	case c.Effective:
		return ""
	case c.Source == contract.FromUser:
		return contract.CodeOptedOut
	case c.Source == contract.FromTenant:
		return contract.CodeOffForTenant
	}
	return contract.CodeChannelOff
}

// Zone names the user's time zone, or else their tenant's. Empty is UTC.
func (s *Settings) Zone() string { return cmp.Or(s.TimeZone, s.tenant().TimeZone) }

// CadenceInForce is a cadence, and where it comes from.
type CadenceInForce struct {
	Cadence
	Source contract.SettingSource
	// Channel is empty unless the digest names one.
	Channel string
}

var defaultCadence = Cadence{Frequency: contract.FrequencyDefault, At: 9 * 60, Weekday: time.Monday}

// CadenceOf returns the user's cadence, or else the tenant's. For each, one that names the channel comes before one
// that names none, which an immediate channel skips. A required category has the default, whatever was once chosen.
func (s *Settings) CadenceOf(category *content.Category, channel string) CadenceInForce {
	none := CadenceInForce{Cadence: defaultCadence, Source: contract.FromCatalog}
	if category.Required {
		return none
	}
	tenant, since := s.tenant(), s.ZoneSince
	if s.TimeZone == "" {
		since = tenant.ZoneSince
	}
	for _, c := range [...]CadenceInForce{
		{s.ChannelCadences[category.Key][channel], contract.FromUser, channel},
		{s.Cadences[category.Key], contract.FromUser, ""},
		{tenant.ChannelCadences[category.Key][channel], contract.FromTenant, channel},
		{tenant.Cadences[category.Key], contract.FromTenant, ""},
	} {
		if c.Frequency == "" || c.Channel == "" && slices.Contains(category.Immediate, channel) {
			continue
		}
		if since = later(since, c.Since); c.Frequency != contract.FrequencyDefault {
			c.Since = since
			return c
		}
		if none.Cadence == defaultCadence { // its time and day are kept for the next digest
			none.At, none.Weekday = c.At, c.Weekday
		}
	}
	return none
}
