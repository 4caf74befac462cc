package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
)

// Settings is all that one user has chosen. It is stored as JSON. The zero
// value is a user who has chosen nothing.
type Settings struct {
	// Choices is by category, or "*", and then by channel.
	Choices map[string]map[string]bool `json:"choices,omitempty"`
	// Cadences is by category.
	Cadences    map[string]Cadence `json:"cadences,omitempty"`
	TimeZone    string             `json:"timeZone,omitzero"`
	QuietFrom   TimeOfDay          `json:"quietFrom,omitzero"`
	QuietTo     TimeOfDay          `json:"quietTo,omitzero"` // equal to QuietFrom for no quiet hours
	PausedUntil time.Time          `json:"pausedUntil,omitzero"`
	// LastQuiet is the start and end that quiet hours had when they were turned off.
	LastQuiet [2]TimeOfDay `json:"lastQuiet,omitzero"`
}

// Cadence is how often a user wants a category's messages.
type Cadence struct {
	Frequency contract.Frequency `json:"frequency"`
	At        TimeOfDay          `json:"at"`
	Weekday   time.Weekday       `json:"weekday"`
	// Since is when the user last changed it, or their zone. What was waiting then
	// leaves at the next of its times, not at once for one that had passed.
	Since time.Time `json:"since,omitzero"`
}

// DecodeSettings reverses [Settings.Encode].
func DecodeSettings(stored string) (*Settings, error) {
	var s Settings
	if err := json.Unmarshal([]byte(stored), &s); err != nil {
		return nil, fmt.Errorf("read stored preferences: %w", err)
	}
	return &s, nil
}

// Encode is how settings are stored.
func (s *Settings) Encode() string {
	stored, _ := json.Marshal(s) // cannot fail: Apply lets in only what the catalog names
	return string(stored)
}

// Blocks says why a category does not reach the user on a channel, or is empty
// if it does. Required decides first, then the user's switch for the channel,
// then their choice for the category, then the catalog.
func (s *Settings) Blocks(category *content.Category, channel string) contract.Code {
	_, chosen := s.Choices[category.Key][channel]
	switch {
	case Locked(category, channel):
		return ""
	case !slices.Contains(category.Offered, channel), !chosen && !s.Enabled(category, channel):
		return contract.CodeChannelOff
	case s.OptedOut(category.Key, channel):
		return contract.CodeOptedOut
	}
	return ""
}

// Enabled is the user's choice for a category on a channel, or else the catalog's default.
func (s *Settings) Enabled(category *content.Category, channel string) bool {
	if enabled, chosen := s.Choices[category.Key][channel]; chosen && !Locked(category, channel) {
		return enabled
	}
	return slices.Contains(category.Channels, channel)
}

// OptedOut reports whether the user has themselves turned a category off on a channel.
// It needs no catalog, so it means the same in every process.
func (s *Settings) OptedOut(category, channel string) bool {
	enabled, chosen := s.Choices[category][channel]
	return chosen && !enabled || !s.SwitchedOn(channel)
}

// SwitchedOn is the user's switch for a whole channel.
func (s *Settings) SwitchedOn(channel string) bool {
	enabled, chosen := s.Choices[contract.AllCategories][channel]
	return enabled || !chosen
}

// Locked reports whether no user can turn a category off on a channel.
func Locked(category *content.Category, channel string) bool {
	return category.Required && slices.Contains(category.Channels, channel)
}
